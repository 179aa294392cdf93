package dev.skep.bench.answers;

import com.fasterxml.jackson.databind.JsonNode;
import dev.skep.cli.Skep;
import dev.skep.cli.output.Console;
import dev.skep.jobs.Interruption;
import dev.skep.testing.TestHive;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The skep command in this process, with a home and embedded services of its own. */
final class EmbeddedSkep implements AutoCloseable {
    /** Rows, or a complaint. */
    record Result(List<List<JsonNode>> rows, String failure) {}

    private final Path home;
    private final List<String> metastoreOptions;

    EmbeddedSkep(Path directory) {
        this(directory.resolve("home"), List.of());
    }

    private EmbeddedSkep(Path home, List<String> metastoreOptions) {
        this.home = home;
        this.metastoreOptions = metastoreOptions;
    }

    /** The same home and Flink, with that Hive's metastore in place of the embedded one. */
    EmbeddedSkep on(TestHive hive) {
        return new EmbeddedSkep(home, List.of("--hive-conf-dir", hive.confDir().toString()));
    }

    void up() {
        command(List.of("up"));
    }

    void createEmpty(String database) {
        sql("DROP DATABASE IF EXISTS " + database + " CASCADE;\nCREATE DATABASE " + database);
    }

    /** Has Skep fill the database. */
    void load(SampleDatabase database) {
        createEmpty(database.sqlName());
        sql("USE " + database.sqlName() + ";\n" + database.script());
    }

    /** The last statement gives the answer. */
    Result ask(String database, List<String> statements) {
        try {
            String rows = sql("USE " + database + ";\n" + String.join("\n;\n", statements));
            return new Result(rows.lines().map(Cells::ofRow).toList(), "");
        } catch (IllegalStateException e) {
            return new Result(List.of(), String.valueOf(e.getMessage()));
        }
    }

    private String sql(String script) {
        List<String> arguments = new ArrayList<>(List.of("sql", "--dialect", "hive", "--format", "json"));
        arguments.addAll(metastoreOptions);
        arguments.addAll(List.of("-D", "table.local-time-zone=" + TestHive.ZONE, "-e", script));
        return command(arguments);
    }

    private String command(List<String> arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        Interruption interruption = new Interruption();
        CompletableFuture.delayedExecutor(Engines.PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .execute(interruption::request);
        Console console = new Console(
                InputStream.nullInputStream(),
                out,
                new PrintWriter(err),
                false,
                Path.of("").toAbsolutePath(),
                Map.of("SKEP_HOME", home.toString()),
                interruption);
        int exitCode = Skep.run(console, arguments.toArray(String[]::new));
        if (exitCode != 0) {
            String complaint =
                    err.toString().substring(Math.max(0, err.toString().indexOf("error[")));
            throw new IllegalStateException(complaint.isEmpty() ? "skep exited with " + exitCode : complaint);
        }
        return out.toString();
    }

    @Override
    public void close() {
        command(List.of("down"));
    }
}
