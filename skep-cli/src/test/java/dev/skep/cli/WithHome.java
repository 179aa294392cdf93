package dev.skep.cli;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** Tests that share one home, whose services stay up until the last of them has run. */
abstract class WithHome {
    static final String LAUNCHER = Invocation.ROOT.resolve("skep").toString();
    static final Path HOME = Path.of("target", "homes", "a home " + unique()).toAbsolutePath();
    static final Map<String, String> ENVIRONMENT = Map.of("SKEP_HOME", HOME.toString());

    private static boolean up;

    /** The working directory of the test's commands. */
    @TempDir
    Path directory;

    /** A name for the test's table, topic and run. */
    final String name = "t" + unique();

    @BeforeAll
    static void holdServices() {
        if (!up) {
            up = true;
            Runtime.getRuntime()
                    .addShutdownHook(new Thread(() -> Invocation.process(Invocation.ROOT, ENVIRONMENT, LAUNCHER, "down")
                            .status()));
            Invocation.process(Invocation.ROOT, ENVIRONMENT, LAUNCHER, "up").succeeds();
        }
    }

    private static String unique() {
        return UUID.randomUUID().toString().substring(0, 8);
    }

    Invocation skep(String... arguments) {
        return Invocation.inProcess(directory, ENVIRONMENT, arguments);
    }

    Invocation launch(String... arguments) {
        return Invocation.process(directory, ENVIRONMENT, LAUNCHER, arguments);
    }

    /** Runs statements in which ${t} is the test's name, and returns the rows as TSV. */
    List<String> sql(String statements) {
        return skep("sql", "--format", "tsv", "--no-header", "--var", "t=" + name, "-e", statements)
                .lines();
    }

    /** Writes the test's script, in which ${t} is its name, and returns the file's name. */
    String script(String text) throws IOException {
        Files.writeString(directory.resolve(name + ".sql"), text.replace("${t}", name));
        return name + ".sql";
    }

    /** Waits until the test's table, which has no partitions, has had this many commits. */
    void awaitCommits(int count) {
        await().atMost(Invocation.PATIENCE).until(() -> commits() >= count);
    }

    long commits() throws IOException {
        Path table = HOME.resolve("warehouse").resolve(name);
        try (var children = Files.isDirectory(table) ? Files.list(table) : Stream.<Path>empty()) {
            return children.filter(child -> child.getFileName().toString().startsWith("delta_"))
                    .count();
        }
    }

    String broker() {
        return addressOf("kafka");
    }

    String addressOf(String service) {
        return skep("status", "--format", "tsv").lines().stream()
                .filter(row -> row.startsWith(service))
                .findFirst()
                .orElseThrow()
                .replaceAll(".*(127\\.0\\.0\\.1:\\d+).*", "$1");
    }

    /** One of the server's: token, or read-token. */
    static String token(String file) throws IOException {
        return Files.readString(HOME.resolve("services/monitor").resolve(file)).strip();
    }

    Path flinkTokenFile() {
        return HOME.resolve("services/flink/tmp/token-" + addressOf("flink").replaceFirst(".*:", ""));
    }

    /** The embedded Flink's REST API. */
    Http flink() throws IOException {
        return new Http("http://" + addressOf("flink"), Files.readString(flinkTokenFile()));
    }

    void killFlink() {
        String line = skep("status", "--format", "tsv").lines().stream()
                .filter(row -> row.startsWith("flink\trunning"))
                .findFirst()
                .orElseThrow();
        ProcessHandle flink = ProcessHandle.of(Long.parseLong(line.substring(line.lastIndexOf('\t') + 1)))
                .orElseThrow();
        flink.destroyForcibly();
        await().until(() -> skep("status", "--format", "tsv").succeeds().out().contains("flink\tstopped"));
    }
}
