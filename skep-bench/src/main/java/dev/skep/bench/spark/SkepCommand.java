package dev.skep.bench.spark;

import dev.skep.cli.Skep;
import dev.skep.cli.output.Console;
import dev.skep.jobs.Interruption;
import dev.skep.testing.TestHive;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The skep command on a test Hive, with an embedded Flink that stays up between its statements. */
final class SkepCommand implements AutoCloseable {
    /** The error is empty if the command succeeded. */
    record Reply(List<String> rows, String error) {
        /** Whether Skep said what it does not support, as opposed to breaking on it. */
        boolean isRefusal() {
            return Stream.of("UNSUPPORTED_", "VALUE_DOES_NOT_FIT").anyMatch(code -> error.startsWith("error[" + code));
        }

        String shortError() {
            return "%.300s"
                    .formatted(String.join(
                            " ", error.lines().limit(2).map(String::strip).toList()));
        }
    }

    private final TestHive hive;
    private final Path home;

    SkepCommand(TestHive hive, Path home) {
        this.hive = hive;
        this.home = home;
        String error = run("up").error();
        if (!error.isEmpty()) {
            throw new IllegalStateException(error);
        }
    }

    Reply sql(String statements) {
        return run(
                "sql",
                "--hive-conf-dir=" + hive.confDir(),
                "--dialect=hive",
                "--format=json",
                "-Dtable.local-time-zone=" + TestHive.ZONE,
                "-e",
                statements);
    }

    private Reply run(String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        Map<String, String> environment = Map.of("SKEP_HOME", home.toString());
        int status = Skep.run(
                new Console(
                        InputStream.nullInputStream(),
                        out,
                        new PrintWriter(err),
                        false,
                        Path.of("").toAbsolutePath(),
                        environment,
                        new Interruption()),
                arguments);
        String said = err.toString();
        return status == 0
                ? new Reply(Rows.of(out.toString().lines().filter(line -> line.startsWith("{"))), "")
                : new Reply(List.of(), said.substring(Math.max(0, said.indexOf("error["))) + "\nExit status " + status);
    }

    @Override
    public void close() {
        run("down");
    }
}
