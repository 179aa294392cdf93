package dev.skep.bench.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skep.testing.HiveRelease;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;

/** A new home under {@code skep up --hiveserver2}, with a table of 10,000 rows in ten groups. */
final class UpHome implements AutoCloseable {
    private static final int ROWS = 10_000;
    private static final int GROUPS = 10;

    private final Path directory = Files.createTempDirectory("skep-server-bench");
    private final Map<String, List<String>> status = new HashMap<>();
    private final String driverPath = HiveRelease.HIVE_4_0.classPath();
    private final ClassLoader driver;

    UpHome() throws IOException {
        List<URL> jars = new ArrayList<>();
        for (String jar : driverPath.split(File.pathSeparator, -1)) {
            jars.add(Path.of(jar).toUri().toURL());
        }
        driver = new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    }

    void start() throws IOException, InterruptedException {
        for (String row : skep("up", "--hiveserver2", "--format=tsv", "--no-header")) {
            List<String> cells = List.of(row.split("\t", -1));
            status.put(cells.get(0), cells);
        }
        Files.write(
                directory.resolve("numbers.csv"),
                IntStream.range(0, ROWS)
                        .mapToObj(n -> "g" + n % GROUPS + "," + n)
                        .toList());
        sql("""
CREATE TABLE typed (k STRING, n INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' STORED AS TEXTFILE;
LOAD DATA LOCAL INPATH 'numbers.csv' INTO TABLE typed;
CREATE TABLE numbers (k STRING, n INT) STORED AS ORC TBLPROPERTIES ('transactional' = 'true');
INSERT INTO numbers SELECT * FROM typed""", "--dialect=hive");
    }

    /** Each bound gives another text and another answer, so that no cache of results can help. */
    static String query(int bound) {
        return "SELECT k, count(*), sum(n) FROM numbers WHERE n >= " + bound + " GROUP BY k";
    }

    static void check(int bound, List<String> rows) {
        List<String> right = IntStream.range(0, GROUPS)
                .mapToObj(group -> {
                    IntSummaryStatistics own = IntStream.range(bound, ROWS)
                            .filter(n -> n % GROUPS == group)
                            .summaryStatistics();
                    return "g" + group + "\t" + own.getCount() + "\t" + own.getSum();
                })
                .toList();
        if (!rows.stream().sorted().toList().equals(right)) {
            throw new IllegalStateException(query(bound) + " gave " + rows + " where " + right + " is right");
        }
    }

    List<String> sql(String statements, String... options) throws IOException, InterruptedException {
        return skep(Stream.concat(Stream.of("sql", "--format=tsv", "--no-header", "-e", statements), Stream.of(options))
                .toArray(String[]::new));
    }

    Connection connect(String service) throws ReflectiveOperationException, SQLException, IOException {
        Thread.currentThread().setContextClassLoader(driver);
        return JdbcClient.connect(driver, address(service), token());
    }

    /** In a JVM with the options that make Skep's own command start quickly. */
    List<String> newJdbcClient(String service, String query) throws IOException, InterruptedException {
        return run(List.of(
                        tool("java"),
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        Path.of("skep-bench/target/skep-bench.jar").toAbsolutePath() + File.pathSeparator + driverPath,
                        JdbcClient.class.getName(),
                        address(service),
                        token(),
                        query))
                .stream()
                .filter(line -> line.matches("g\\d\t.*"))
                .toList();
    }

    /** Megabytes of heap and of metaspace that the service's process uses, after a full collection. */
    double[] memory(String service) throws IOException, InterruptedException {
        String process = Objects.requireNonNull(status.get(service)).get(3);
        run(List.of(tool("jcmd"), process, "GC.run"));
        List<String> table = run(List.of(tool("jstat"), "-gc", process));
        List<String> names = List.of(StringUtils.split(table.get(0)));
        String[] values = StringUtils.split(table.get(1));
        return Stream.of("OU", "MU")
                .mapToDouble(name -> Double.parseDouble(values[names.indexOf(name)]) / 1024)
                .toArray();
    }

    private String address(String service) {
        return Objects.requireNonNull(status.get(service)).get(2);
    }

    private String token() throws IOException {
        return Files.readString(directory.resolve(".skep/services/monitor/token"));
    }

    private static String tool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    private List<String> skep(String... arguments) throws IOException, InterruptedException {
        return run(Stream.concat(Stream.of(Path.of("skep").toAbsolutePath().toString()), Stream.of(arguments))
                .toList());
    }

    private List<String> run(List<String> command) throws IOException, InterruptedException {
        Path errors = Files.createTempFile(directory, "errors", "");
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(directory.toFile()).redirectError(errors.toFile());
        builder.environment().keySet().removeAll(List.of("CLASSPATH", "SKEP_HOME", "SKEP_TOKEN", "HIVE_CONF_DIR"));
        Process process = builder.start();
        List<String> lines = process.inputReader(UTF_8).lines().toList();
        if (process.waitFor() != 0) {
            throw new IOException(command.get(0) + " failed: " + Files.readString(errors));
        }
        Files.delete(errors);
        return lines;
    }

    @Override
    public void close() throws IOException {
        try {
            skep("down");
            FileUtils.deleteDirectory(directory.toFile());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
