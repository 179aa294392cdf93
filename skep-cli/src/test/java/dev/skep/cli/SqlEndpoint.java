package dev.skep.cli;

import dev.skep.testing.Answer;
import dev.skep.testing.HiveJdbc;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** A skep serve on a home of its own and on a real Hive, as Hive's clients see it. */
record SqlEndpoint(Invocation command, String url) implements AutoCloseable {
    static final String TOKEN = "the-token-that-writes-0123456789abcdef";
    static final String READ_TOKEN = "the-token-that-reads-0123456789abcdef";

    static SqlEndpoint start(TestHive hive, Map<String, String> variables, String... options) {
        Map<String, String> environment = new HashMap<>(variables);
        environment.putAll(Map.of(
                "SKEP_HOME",
                Path.of("target", "homes", "sql-" + UUID.randomUUID())
                        .toAbsolutePath()
                        .toString(),
                "SKEP_TOKEN",
                TOKEN,
                "SKEP_READ_TOKEN",
                READ_TOKEN));
        Path directory = Path.of("target");
        String[] arguments = Stream.concat(
                        Stream.of(
                                "serve",
                                "--port",
                                "0",
                                "--hive-conf-dir",
                                hive.confDir().toString()),
                        Stream.of(options))
                .toArray(String[]::new);
        Invocation command = Invocation.process(directory, environment, WithHome.LAUNCHER, arguments)
                .awaitProgress("Open that address");
        return new SqlEndpoint(
                command,
                Invocation.inProcess(directory, environment, "status", "--format", "tsv").lines().stream()
                        .filter(row -> row.startsWith("sql\trunning\t"))
                        .map(row -> row.split("\t", -1)[2])
                        .findFirst()
                        .orElseThrow());
    }

    int port() {
        return Integer.parseInt(url.replaceFirst(".*:(\\d+)/.*", "$1"));
    }

    /** @param path the database, and any parameters after it */
    Connection connect(HiveRelease driver, String path, String token) throws SQLException {
        return HiveJdbc.connect(driver, url.replace("/default", "/" + path), token);
    }

    Connection connect(String path) throws SQLException {
        return connect(HiveRelease.HIVE_4_0, path, TOKEN);
    }

    /** Runs the statements, and returns the rows of the last. */
    static List<String> rows(Connection connection, String... statements) throws SQLException {
        List<String> rows = List.of();
        for (String sql : statements) {
            try (Statement statement = connection.createStatement()) {
                rows = statement.execute(sql)
                        ? Answer.of(statement.getResultSet()).lines()
                        : List.of();
            }
        }
        return rows;
    }

    @Override
    public void close() {
        command.interrupt().succeeds();
    }
}
