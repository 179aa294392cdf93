package dev.skep.bench.faults;

import dev.skep.cli.Skep;
import dev.skep.cli.output.Console;
import dev.skep.core.concurrent.Pause;
import dev.skep.jobs.Interruption;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts and stops one script as its owner would, with {@code skep run}. The command runs in this process. */
final class Owner {
    private static final Logger LOG = LoggerFactory.getLogger(Owner.class);
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final Pattern ERROR = Pattern.compile("error\\[(\\w+)].*", Pattern.DOTALL);

    /** Failures that may pass are Flink's to get over, so that the command exits only for a cause that needs a person. */
    private static final String SETTINGS = """
            SET 'parallelism.default' = '2';
            SET 'execution.checkpointing.interval' = '500ms';
            SET 'execution.checkpointing.min-pause' = '200ms';
            SET 'restart-strategy.type' = 'fixed-delay';
            SET 'restart-strategy.fixed-delay.attempts' = '1000000';
            """;

    /** An exit with status 1. */
    record Stop(String code, String message) {}

    /** The job neither went on nor stopped. */
    static final class Stalled extends RuntimeException {
        Stalled(String what) {
            super(what);
        }
    }

    private record Command(CompletableFuture<Integer> status, StringWriter err, Interruption interruption) {}

    private final Path script;
    private final List<String> options;
    private @Nullable Command command;

    Owner(Path script, FlinkCluster flink, String metastore) {
        this.script = script;
        this.options = List.of(
                "--home=" + script.resolveSibling("home"), "--target=" + flink.address(), "--metastore=" + metastore);
    }

    /** Saves the script and runs it. */
    void run(String statements, String... more) {
        try {
            Files.writeString(script, SETTINGS + statements);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        List<String> arguments = new ArrayList<>(List.of("run", script.toString()));
        arguments.addAll(options);
        arguments.addAll(List.of(more));
        StringWriter err = new StringWriter();
        Console console = new Console(
                InputStream.nullInputStream(),
                Writer.nullWriter(),
                new PrintWriter(err),
                false,
                script.toAbsolutePath().resolveSibling(""),
                Map.of(),
                new Interruption());
        CompletableFuture<Integer> status = CompletableFuture.supplyAsync(
                () -> Skep.run(console, arguments.toArray(String[]::new)), task -> new Thread(task).start());
        command = new Command(
                status.whenComplete((exit, failure) -> LOG.info("skep run exited with {}:\n{}", exit, err, failure)),
                err,
                console.interruption());
    }

    /** Waits until the rows have arrived, or the command has exited. */
    Optional<Stop> await(BooleanSupplier arrived) {
        Command running = current();
        Instant deadline = Instant.now().plus(PATIENCE);
        while (!running.status.isDone()) {
            if (arrived.getAsBoolean()) {
                return Optional.empty();
            }
            if (Instant.now().isAfter(deadline)) {
                throw new Stalled("the job neither caught up nor stopped in " + PATIENCE.toSeconds() + " s");
            }
            Pause.of(Duration.ofMillis(200));
        }
        Matcher error = ERROR.matcher(running.err.toString());
        if (running.status.join() != 1 || !error.find()) {
            throw new Stalled("the command exited with " + running.status.join() + ": " + running.err);
        }
        return Optional.of(new Stop(error.group(1), error.group()));
    }

    /** As Ctrl-C does. Returns all that the command has printed. */
    String stop() {
        Command running = current();
        FaultRun.until("the command to listen", () -> running.status.isDone() || running.interruption.request());
        FaultRun.until("the job to stop", running.status::isDone);
        if (running.status.join() != 0) {
            throw new Stalled("the job did not stop with a savepoint: " + running.err);
        }
        return running.err.toString();
    }

    /** Ends whatever is left, without a judgement. */
    void leave() {
        if (command != null && command.interruption.request()) {
            FaultRun.until("the job to stop", command.status::isDone);
        }
    }

    private Command current() {
        if (command == null) {
            throw new IllegalStateException("The script has not been run");
        }
        return command;
    }
}
