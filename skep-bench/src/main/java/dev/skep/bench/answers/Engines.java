package dev.skep.bench.answers;

import com.fasterxml.jackson.databind.JsonNode;
import dev.skep.cli.Skep;
import dev.skep.cli.output.Console;
import dev.skep.jobs.Interruption;
import dev.skep.testing.Answer;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A HiveServer2, and the skep command on the same metastore. */
final class Engines implements AutoCloseable {
    /** Each has an answer, or a complaint. */
    record Both(Answer hive, String hiveFailure, List<List<JsonNode>> skep, String skepFailure) {}

    /** How long an engine may take over one statement. */
    static final Duration PATIENCE = Duration.ofMinutes(5);

    private final Oracle oracle;
    private final Path home;

    Engines(HiveRelease release, Path directory, Path kept, Oracle.Tables tables) throws IOException {
        this.home = directory.resolve("home");
        CompletableFuture<String> up = CompletableFuture.supplyAsync(() -> skep("up"));
        this.oracle = new Oracle(release, kept, tables);
        up.join();
    }

    Oracle oracle() {
        return oracle;
    }

    /** Has Hive fill the database with a script. */
    void load(String database, String script) throws IOException {
        String text = Answers.resource(script);
        oracle.load(
                database,
                text,
                () -> oracle.hive()
                        .execute(Answers.statements("USE " + database + ";\n" + text)
                                .toArray(String[]::new)));
    }

    /** The last statement gives the answer. */
    Both ask(String hivesDatabase, String skepsDatabase, List<String> statements) {
        CompletableFuture<Oracle.Reply> fromHive =
                CompletableFuture.supplyAsync(() -> oracle.ask(hivesDatabase, statements));
        List<List<JsonNode>> rows = List.of();
        String failure = "";
        try {
            rows = run(skepsDatabase, statements).lines().map(Cells::ofRow).toList();
        } catch (IllegalStateException e) {
            failure = String.valueOf(e.getMessage());
        }
        return new Both(fromHive.join().answer(), fromHive.join().failure(), rows, failure);
    }

    private String run(String database, List<String> statements) {
        return skep(
                "sql",
                "--hive-conf-dir",
                oracle.hive().confDir().toString(),
                "--dialect",
                "hive",
                "--format",
                "json",
                "-D",
                "table.local-time-zone=" + TestHive.ZONE,
                "-e",
                "USE " + database + ";\n" + String.join("\n;\n", statements));
    }

    private String skep(String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        Interruption interruption = new Interruption();
        CompletableFuture.delayedExecutor(PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .execute(interruption::request);
        Console console = new Console(
                InputStream.nullInputStream(),
                out,
                new PrintWriter(err),
                false,
                Path.of("").toAbsolutePath(),
                Map.of("SKEP_HOME", home.toString()),
                interruption);
        if (Skep.run(console, arguments) != 0) {
            throw new IllegalStateException(
                    err.toString().substring(Math.max(0, err.toString().indexOf("error["))));
        }
        return out.toString();
    }

    @Override
    public void close() {
        try (oracle) {
            skep("down");
        }
    }
}
