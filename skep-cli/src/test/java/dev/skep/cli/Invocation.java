package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.skep.cli.output.Console;
import dev.skep.jobs.Interruption;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** One skep command that a test has started, in this process or through the launcher. */
final class Invocation {
    static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    static final Duration PATIENCE = Duration.ofMinutes(3);

    private static final Executor NEW_THREAD = task -> new Thread(task).start();

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();
    private final Interruption interruption = new Interruption();
    private CompletableFuture<Integer> status;
    private Process process;

    private Invocation() {}

    static Invocation inProcess(Path directory, Map<String, String> environment, String... arguments) {
        Invocation command = new Invocation();
        Console console = new Console(
                InputStream.nullInputStream(),
                command.out,
                new PrintWriter(command.err),
                false,
                directory,
                environment,
                command.interruption);
        command.status = CompletableFuture.supplyAsync(() -> Skep.run(console, arguments), NEW_THREAD);
        return command;
    }

    static Invocation process(Path directory, Map<String, String> environment, String program, String... arguments) {
        List<String> line = new ArrayList<>(List.of(program));
        line.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(line).directory(directory.toFile());
        builder.environment().remove("HIVE_CONF_DIR");
        builder.environment().putAll(environment);
        Invocation command = new Invocation();
        try {
            command.process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        command.status = CompletableFuture.allOf(
                        copy(command.process.inputReader(StandardCharsets.UTF_8), command.out),
                        copy(command.process.errorReader(StandardCharsets.UTF_8), command.err))
                .thenCombine(command.process.onExit(), (copied, ended) -> ended.exitValue());
        return command;
    }

    private static CompletableFuture<Void> copy(BufferedReader from, StringWriter to) {
        return CompletableFuture.runAsync(() -> from.lines().forEach(line -> to.write(line + "\n")), NEW_THREAD)
                // Killing the process closes its streams.
                .exceptionally(closed -> null);
    }

    int status() {
        return status.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
    }

    boolean isRunning() {
        return !status.isDone();
    }

    Invocation succeeds() {
        assertThat(status()).as(this::err).isZero();
        return this;
    }

    /** Returns the report of the error. */
    String fails() {
        assertThat(status()).as(this::err).isEqualTo(1);
        assertThat(err()).contains("error[").doesNotContain("\tat ");
        return err().substring(err().indexOf("error["));
    }

    Invocation awaitProgress(String text) {
        await().atMost(PATIENCE).until(() -> err().contains(text) || status.isDone());
        assertThat(err()).contains(text);
        return this;
    }

    /** The id of the job that the command started last. */
    String job() {
        String marker = "started as job ";
        int start = awaitProgress(marker).err().lastIndexOf(marker) + marker.length();
        return err().substring(start, start + 32);
    }

    /** As Ctrl-C does. */
    Invocation interrupt() {
        assertThat(process != null ? process.toHandle().destroy() : interruption.request())
                .as(this::err)
                .isTrue();
        return this;
    }

    void kill() {
        process.destroyForcibly().onExit().join();
    }

    String out() {
        return out.toString();
    }

    List<String> lines() {
        return succeeds().out().lines().toList();
    }

    String err() {
        return err.toString();
    }
}
