package dev.skep.pack.deploy;

import static org.awaitility.Awaitility.await;

import dev.skep.jobs.JavaOptions;
import dev.skep.pack.Program;
import dev.skep.pack.Unpacked;
import dev.skep.testing.Daemon;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.Ports;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The distribution in {@code FLINK_HOME} on loopback: a JobManager and two TaskManagers of one slot each, so that a
 * job of two tasks spans both. It gets the connector jars, and an older Hadoop with all of its libraries.
 */
final class TestFlink implements AutoCloseable {
    static final Path HOME = Path.of(Objects.requireNonNull(System.getenv("FLINK_HOME"), "FLINK_HOME"));

    final List<Daemon> processes = new ArrayList<>();
    private final Path directory;
    private final Map<String, String> environment;
    private final Map<String, String> jobManagerOptions;
    private final Map<String, String> options = new TreeMap<>();
    private final int[] ports = Ports.free(3);

    TestFlink(Path directory, Map<String, String> environment, Map<String, String> jobManagerOptions)
            throws IOException {
        this.directory = directory;
        this.environment = environment;
        this.jobManagerOptions = jobManagerOptions;
        for (String key : List.of(
                "jobmanager.rpc.address",
                "jobmanager.bind-host",
                "taskmanager.host",
                "taskmanager.bind-host",
                "rest.address",
                "rest.bind-address",
                "sql-gateway.endpoint.rest.address",
                "sql-gateway.endpoint.rest.bind-address")) {
            options.put(key, "127.0.0.1");
        }
        options.putAll(Map.of(
                "rest.port", String.valueOf(ports[0]),
                "jobmanager.rpc.port", String.valueOf(ports[1]),
                "sql-gateway.endpoint.rest.port", String.valueOf(ports[2]),
                "taskmanager.numberOfTaskSlots", "1",
                "io.tmp.dirs", directory.toString()));
        // What the distribution's scripts would work out from the size of the process.
        options.put("taskmanager.cpu.cores", "1");
        Map.of(
                        "task.heap.size",
                        512,
                        "task.off-heap.size",
                        0,
                        "framework.heap.size",
                        128,
                        "framework.off-heap.size",
                        128,
                        "managed.size",
                        256,
                        "network.min",
                        128,
                        "network.max",
                        128,
                        "jvm-metaspace.size",
                        256,
                        "jvm-overhead.min",
                        192,
                        "jvm-overhead.max",
                        192)
                .forEach((key, megabytes) -> options.put("taskmanager.memory." + key, megabytes + "m"));

        startAll();
    }

    private void startAll() throws IOException {
        start(
                "jobmanager",
                jobManagerOptions,
                "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint");
        start("taskmanager-1", Map.of(), "org.apache.flink.runtime.taskexecutor.TaskManagerRunner");
        start("taskmanager-2", Map.of(), "org.apache.flink.runtime.taskexecutor.TaskManagerRunner");
        processes
                .subList(1, 3)
                .forEach(worker ->
                        worker.await(() -> worker.log().contains("Successful registration at resource manager")));
    }

    /** Starts it again at the same address, after {@link #close} has killed it. It knows no job then. */
    void startEmpty() throws IOException {
        processes.clear();
        startAll();
    }

    String address() {
        return "http://127.0.0.1:" + ports[0];
    }

    private Daemon start(String name, Map<String, String> own, String main) throws IOException {
        Path conf = configure(name, own);
        ProcessBuilder builder =
                new ProcessBuilder(java(List.of(main, "--configDir", conf.toString()))).directory(directory.toFile());
        builder.environment().putAll(environment);
        builder.environment().put("CLASSPATH", classPath(List.of()));
        Daemon daemon = new Daemon(name, builder);
        processes.add(daemon);
        return daemon;
    }

    private Path configure(String name, Map<String, String> own) throws IOException {
        Path conf = Files.createDirectories(directory.resolve(name));
        Files.write(
                conf.resolve("config.yaml"),
                Stream.concat(options.entrySet().stream(), own.entrySet().stream())
                        .map(option -> option.getKey() + ": " + option.getValue())
                        .toList());
        return conf;
    }

    private static List<String> java(List<String> arguments) {
        List<String> line = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Dlog4j2.level=info",
                "-Djava.net.preferIPv4Stack=true"));
        line.addAll(JavaOptions.OPEN_MODULES);
        line.addAll(arguments);
        return line;
    }

    private static String classPath(List<Path> more) throws IOException {
        List<Path> jars = new ArrayList<>(Unpacked.jarsIn(HOME.resolve("lib")));
        jars.addAll(Unpacked.jarsIn(Unpacked.ROOT.resolve("connectors")));
        jars.addAll(Unpacked.jarsIn(Unpacked.ROOT.resolve("connectors/kafka")));
        jars.addAll(Unpacked.jarsIn(Unpacked.ROOT.resolve("connectors/mysql-cdc")));
        jars.addAll(more);
        Stream.of(HiveRelease.HIVE_4_0.classPath().split(File.pathSeparator, -1))
                .map(Path::of)
                .filter(jar -> !jar.getFileName()
                        .toString()
                        .matches("(hive|tez|orc|parquet|log4j|slf4j|calcite|avatica|janino|commons-compiler|antlr4).*"))
                .forEach(jars::add);
        return jars.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    }

    /** This packaging of the distribution lacks the gateway's jar, so that is the archive's copy. */
    private static List<Path> sqlJars() throws IOException {
        return Stream.concat(Unpacked.jarsIn(HOME.resolve("opt")).stream(), Unpacked.classPath().stream())
                .filter(jar -> jar.getFileName().toString().matches("flink-(sql|python)-.*"))
                .toList();
    }

    /** Runs a main class as the distribution's scripts run a client. */
    Program client(String... arguments) throws IOException {
        Map<String, String> all = new HashMap<>(environment);
        all.put("CLASSPATH", classPath(sqlJars()));
        all.put(
                "FLINK_CONF_DIR",
                configure("client", Map.of("execution.target", "remote")).toString());
        return Program.start(directory, all, java(List.of(arguments)));
    }

    /** Returns its address. It ends with this JVM. */
    String startGateway() throws IOException {
        Program gateway = client("org.apache.flink.table.gateway.SqlGateway");
        await().atMost(Program.PATIENCE)
                .until(() -> Ports.isListening(ports[2]) || !gateway.process().isAlive());
        return "http://127.0.0.1:" + ports[2];
    }

    @Override
    public void close() {
        processes.forEach(Daemon::close);
    }
}
