package dev.skep.cli;

import dev.skep.cli.output.Console;
import dev.skep.cli.output.Printer;
import dev.skep.jobs.Caller;
import dev.skep.jobs.Secrets;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.UnattendedJobs;
import dev.skep.local.Home;
import dev.skep.local.Service;
import dev.skep.local.Services;
import dev.skep.ops.history.HistoryDatabase;
import dev.skep.sql.config.Environment;
import dev.skep.sql.config.ProjectFile;
import dev.skep.sql.result.ResultReceiver;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.flink.configuration.Configuration;

/** One command's use of a home. Closing it lets go of the embedded services. */
final class Workspace implements AutoCloseable {
    private final Home home;
    private final Environment environment;
    private final Console console;
    private final Printer printer;
    private final Services services;
    private final Caller caller;
    private final ResultReceiver results;

    Workspace(Home home, Optional<ProjectFile> project, Console console, Printer printer) {
        // The logging configuration reads this, when the first class that logs is loaded.
        System.setProperty("skep.logs", home.logs().toString());
        this.home = home;
        this.environment = project.map(ProjectFile::environment).orElse(Environment.NONE);
        // An error can quote one that only an earlier command has used.
        environment
                .secrets()
                .values()
                .forEach(variable -> console.variable(variable).ifPresent(Secrets::remember));
        if (!environment.secrets().isEmpty()) {
            home.keepRunsPrivate();
        }
        this.console = console;
        this.printer = printer;
        this.caller = console;
        this.results = printer;
        this.services = new Services(home, console::progress);
    }

    private Workspace(Workspace whole, Caller caller, ResultReceiver results) {
        this.home = whole.home;
        this.environment = whole.environment;
        this.services = whole.services;
        this.console = whole.console;
        this.printer = whole.printer;
        this.caller = caller;
        this.results = results;
    }

    /** For one of several things that a command does at once. It is not to be closed. */
    Workspace with(Caller own, ResultReceiver output) {
        return new Workspace(this, own, output);
    }

    Site site() {
        return new Site(environment, console);
    }

    /** Each Hive has its own. */
    HistoryDatabase history(SessionOptions options) {
        Map<String, String> hive = new TreeMap<>(site().hive(options));
        return new HistoryDatabase(home.history(
                hive.isEmpty()
                        ? "embedded"
                        : UUID.nameUUIDFromBytes(hive.toString().getBytes(StandardCharsets.UTF_8))
                                .toString()));
    }

    Home home() {
        return home;
    }

    Environment environment() {
        return environment;
    }

    /** For a command that only asks about jobs. */
    Clusters clusters() {
        return site().clusters(services);
    }

    Console console() {
        return console;
    }

    Caller caller() {
        return caller;
    }

    ResultReceiver results() {
        return results;
    }

    Printer printer() {
        return printer;
    }

    Services services() {
        return services;
    }

    /** Stops with savepoints the jobs that would otherwise die with the embedded Flink. */
    void down() {
        services.down(() -> withUnattendedJobs(jobs -> {
            jobs.stopThoseOfRuns();
            if (services.endsWithThisCommand(Service.FLINK)) {
                jobs.stopAllOthers();
            }
        }));
    }

    private void withUnattendedJobs(Consumer<UnattendedJobs> action) {
        // The embedded Flink needs neither the environment's login nor its secrets.
        try (Clusters clusters = new Clusters(services, new Configuration())) {
            action.accept(new UnattendedJobs(home.runs(), clusters, console));
        }
    }

    @Override
    public void close() {
        try (services) {
            // A job may have been detached after 'skep down' came, or have lost its own command.
            if (services.endsWithThisCommand(Service.FLINK)) {
                withUnattendedJobs(UnattendedJobs::stopThoseOfRuns);
            }
        }
    }
}
