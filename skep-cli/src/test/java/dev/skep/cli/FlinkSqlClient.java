package dev.skep.cli;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Flink's own SQL Client as a process, with none of Skep's classes and with the settings of a Flink installation. */
record FlinkSqlClient(Path directory, String address, String token) {
    private static final Path JAR =
            Path.of("target", "sql-client", "flink-sql-client.jar").toAbsolutePath();

    private static final String CONFIG = """
            env.java.opts.all: --add-opens=java.base/java.util=ALL-UNNAMED
            jobmanager: {bind-host: localhost, rpc: {address: localhost, port: 6123}, memory.process.size: 1600m}
            taskmanager: {host: localhost, numberOfTaskSlots: 1, memory.process.size: 1728m}
            rest: {address: localhost, bind-address: localhost}
            parallelism.default: 1
            sql-client.execution.result-mode: tableau
            """;

    /** The client stops at the script's first error. */
    Invocation run(String script, String... options) throws IOException {
        Path file = Files.writeString(Files.createTempFile(directory, "script", ".sql"), script);
        Files.writeString(directory.resolve("config.yaml"), CONFIG);
        List<String> line = new ArrayList<>(List.of(
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dfile.encoding=UTF-8",
                "-Duser.home=" + directory,
                "org.apache.flink.table.client.SqlClient",
                "gateway",
                "--endpoint",
                address,
                "--file",
                file.toString()));
        line.addAll(List.of(options));
        return Invocation.process(
                directory,
                Map.of(
                        "CLASSPATH", classPath(),
                        "FLINK_CONF_DIR", directory.toString(),
                        "FLINK_REST_CLIENT_HEADERS", "Authorization:Bearer " + token),
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                line.toArray(String[]::new));
    }

    private static String classPath() {
        return Stream.concat(
                        Stream.of(JAR.toString()),
                        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                                .filter(entry -> entry.endsWith(".jar")
                                        && !new File(entry).getName().matches("(skep|jline)-.*")))
                .collect(Collectors.joining(File.pathSeparator));
    }

    /** The lines of the tables that it has printed, with a comma between the cells. */
    static List<String> rows(Invocation client) {
        return client.out()
                .lines()
                .filter(line -> line.startsWith("|"))
                .map(line -> line.replaceAll("^\\|\\s*|\\s*\\|\\s*$", "").replaceAll("\\s*\\|\\s*", ","))
                .toList();
    }
}
