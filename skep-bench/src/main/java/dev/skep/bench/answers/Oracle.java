package dev.skep.bench.answers;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.skep.testing.Answer;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.LeanTez;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** A HiveServer2 whose tables and answers stay in a directory, so that another run there has only Skep to ask. */
final class Oracle implements AutoCloseable {
    /** An answer, or a complaint. */
    record Reply(Answer answer, String failure) {}

    /** Fills a database. */
    @FunctionalInterface
    interface Loader {
        void run() throws IOException;
    }

    /** What Hive is tuned for. */
    enum Tables {
        SMALL,
        LARGE
    }

    /** Small buffers, and no second attempt. None changes a plan. */
    private static final Map<String, String> FOR_SMALL_TABLES = Map.of(
            "tez.runtime.io.sort.mb", "12",
            "tez.runtime.unordered.output.buffer.size-mb", "4",
            "hive.mapjoin.optimized.hashtable.wbsize", "65536",
            "tez.am.task.max.failed.attempts", "1",
            "hive.compactor.cleaner.run.interval", "60s");

    private static final ObjectMapper JSON = new ObjectMapper();

    private final TestHive hive;
    private final Path memory;

    Oracle(HiveRelease release, Path directory, Tables tables) throws IOException {
        this.memory = Files.createDirectories(directory.resolve(release + "-answers"));
        Map<String, String> settings = new HashMap<>(Map.of(
                "hive.compactor.initiator.on", "false",
                "hive.compactor.worker.threads", "0",
                "hive.stats.column.autogather", "false",
                "hive.strict.checks.type.safety", "false",
                "hive.strict.checks.cartesian.product", "false",
                "hive.strict.timestamp.conversion", "false",
                "hive.query.timeout.seconds", Engines.PATIENCE.toSeconds() + "s",
                "hive.tez.container.size", "1024",
                "tez.runtime.io.sort.mb", "64"));
        if (tables == Tables.SMALL) {
            settings.putAll(FOR_SMALL_TABLES);
            settings.putAll(LeanTez.SHORT_WAITS);
            // A query that fails is not run once more.
            settings.put(
                    "hive.query.reexecution.strategies",
                    release == HiveRelease.HIVE_4_0 ? "recompile_without_cbo" : "");
        }
        this.hive = TestHive.start(
                release,
                settings,
                tables == Tables.SMALL
                        ? List.of("-Xmx4g", "-Xms1g", "-D" + LeanTez.PROPERTY + "=true", "-Dskep.test.log-level=WARN")
                        : List.of("-Xmx6g", "-XX:TieredStopAtLevel=4"),
                directory.resolve(release.name()));
    }

    TestHive hive() {
        return hive;
    }

    /** Has Hive fill the database. */
    void load(SampleDatabase database) throws IOException {
        List<String> statements = Answers.statements("USE " + database.sqlName() + ";\n" + database.script());
        load(database.sqlName(), database.script(), () -> hive.execute(statements.toArray(String[]::new)));
    }

    /** Makes the database, unless it was made from the same recipe. */
    void load(String database, String recipe, Loader loader) throws IOException {
        Path directory = memory.resolve(database);
        Path done = directory.resolve("recipe");
        if (!Files.exists(done) || !Files.readString(done).equals(recipe)) {
            FileUtils.deleteDirectory(directory.toFile());
            hive.execute("DROP DATABASE IF EXISTS " + database + " CASCADE", "CREATE DATABASE " + database);
            loader.run();
            Files.createDirectories(directory);
            Files.writeString(done, recipe);
        }
    }

    /** The last statement gives the answer, which is remembered if the database is one that was loaded. */
    Reply ask(String database, List<String> statements) {
        Path file = memory.resolve(database)
                .resolve(UUID.nameUUIDFromBytes(statements.toString().getBytes(StandardCharsets.UTF_8)) + ".json");
        try {
            if (Files.exists(file)) {
                return JSON.readValue(file.toFile(), Reply.class);
            }
            Reply reply = run(database, statements);
            if (Files.exists(memory.resolve(database))) {
                // A run that is cut off must not leave half an answer.
                Path draft = Files.createTempFile(memory, "answer", ".tmp");
                JSON.writeValue(draft.toFile(), reply);
                Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            }
            return reply;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** One at a time, since Hive's tasks share static state by the name of their vertex when Tez runs in one JVM. */
    private synchronized Reply run(String database, List<String> statements) {
        try {
            return new Reply(
                    hive.answer(Stream.concat(Stream.of("USE " + database), statements.stream())
                            .toArray(String[]::new)),
                    "");
        } catch (IllegalStateException e) {
            // Throws if the server has gone, which is no verdict on the statement.
            hive.execute("USE default");
            return new Reply(new Answer(List.of(), List.of()), String.valueOf(e.getMessage()));
        }
    }

    @Override
    public void close() {
        hive.close();
    }
}
