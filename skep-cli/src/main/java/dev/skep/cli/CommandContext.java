package dev.skep.cli;

import dev.skep.cli.output.Console;
import dev.skep.cli.output.Printer;
import dev.skep.jobs.Secrets;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.RunStore;
import dev.skep.jobs.run.UnattendedJobs;
import dev.skep.local.Home;
import dev.skep.local.Service;
import dev.skep.local.Services;
import dev.skep.ops.history.HistoryDatabase;
import dev.skep.sql.config.Environment;
import dev.skep.sql.config.EnvironmentOptions;
import dev.skep.sql.config.ProjectFile;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.config.Workspace;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;

/** One command's use of a home. Closing it lets go of the embedded services. */
final class CommandContext implements AutoCloseable {
    private final Home home;
    private final Workspace workspace;
    private final Console console;
    private final Printer printer;
    private final Services services;

    CommandContext(Home home, Optional<ProjectFile> project, Console console, Printer printer) {
        // The logging configuration reads this, when the first class that logs is loaded.
        System.setProperty("skep.logs", home.logs().toString());
        this.home = home;
        Environment environment = project.map(ProjectFile::environment).orElse(Environment.NONE);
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

        this.services = new Services(home, console::progress);
        this.workspace = new Workspace(
                        RunStore.inHome(home.runs()),
                        environment,
                        console.workingDirectory(),
                        console.environment(),
                        services,
                        this::launchServer)
                .withSharedRuns(console::progress);
    }

    private void launchServer() {
        var unused = new BackgroundServer(this).launch();
    }

    Workspace workspace() {
        return workspace;
    }

    EnvironmentOptions options() {
        return new EnvironmentOptions(workspace);
    }

    /** Each Hive has its own. */
    HistoryDatabase history(SessionConfig config) {
        Map<String, String> hive = new TreeMap<>(options().hive(config));
        return new HistoryDatabase(home.history(
                hive.isEmpty()
                        ? "embedded"
                        : UUID.nameUUIDFromBytes(hive.toString().getBytes(StandardCharsets.UTF_8))
                                .toString()));
    }

    Home home() {
        return home;
    }

    Console console() {
        return console;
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

        try (Clusters clusters = Clusters.embedded(services)) {
            action.accept(new UnattendedJobs(workspace.runs(), clusters, console));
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
