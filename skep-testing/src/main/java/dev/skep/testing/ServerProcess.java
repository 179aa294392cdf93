package dev.skep.testing;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One Hive server in a child JVM, which can be killed and started again. */
final class ServerProcess {
    private static final Duration START_TIMEOUT = Duration.ofMinutes(5);
    private static final List<String> OPENED_PACKAGES = List.of(
            "java.base/java.io",
            "java.base/java.lang",
            "java.base/java.lang.reflect",
            "java.base/java.net",
            "java.base/java.nio",
            "java.base/java.text",
            "java.base/java.time",
            "java.base/java.util",
            "java.base/java.util.concurrent",
            "java.base/java.util.concurrent.atomic",
            "java.base/java.util.regex",
            "java.sql/java.sql");

    private final ProcessBuilder builder;
    private final Path log;
    private final int port;
    private @Nullable Process process;

    /** The directory holds the server's hive-site.xml, and takes its temporary files. */
    ServerProcess(
            HiveRelease release,
            Path directory,
            Path log,
            int port,
            List<String> options,
            Surroundings around,
            String... main)
            throws IOException {
        this.log = log;
        this.port = port;
        Path logging = directory.resolve("log4j2.properties");
        if (Files.notExists(logging)) {
            try (InputStream in = Objects.requireNonNull(getClass().getResourceAsStream("server-log4j2.properties"))) {
                Files.copy(in, logging);
            }
        }
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                // Without the optimizing compiler the default is 48 MB, in which methods are compiled again and again.
                "-XX:ReservedCodeCacheSize=240m",
                // Most of a server's short life goes into loading classes.
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:-BytecodeVerificationRemote",
                "-Xms256m",
                "-Dfile.encoding=UTF-8",
                "-Djava.net.preferIPv4Stack=true",
                "-Djava.io.tmpdir=" + Files.createDirectories(directory.resolve("tmp")),
                "-Dlog4j.configurationFile=" + logging,
                "-Dhive.log4j.file=" + logging));
        OPENED_PACKAGES.forEach(name -> command.add("--add-opens=" + name + "=ALL-UNNAMED"));
        command.addAll(options);
        command.addAll(around.javaOptions());
        command.addAll(List.of(ServerMain.class.getName(), release.name()));
        command.addAll(List.of(main));

        builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        // A developer's own Hive must not configure this one.
        builder.environment().keySet().removeIf(name -> name.matches("(HIVE|HADOOP|METASTORE|TEZ)_.*"));
        builder.environment()
                .put(
                        "CLASSPATH",
                        String.join(File.pathSeparator, directory.toString(), kit(), release.classPath())
                                + around.jars().stream()
                                        .map(jar -> File.pathSeparator + jar)
                                        .collect(Collectors.joining()));
    }

    synchronized void launch() {
        if (process != null && process.isAlive()) {
            throw new IllegalStateException("The server is already running; its log is " + log);
        }
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    synchronized void awaitListening() {
        Instant deadline = Instant.now().plus(START_TIMEOUT);
        while (!Ports.isListening(port)) {
            if (process == null || !process.isAlive() || Instant.now().isAfter(deadline)) {
                throw new IllegalStateException("A Hive server did not start; its log is " + log);
            }
            LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
        }
    }

    synchronized void kill() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    static String kit() throws IOException {
        try {
            return Path.of(ServerMain.class
                            .getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toURI())
                    .toString();
        } catch (URISyntaxException e) {
            throw new IOException(e);
        }
    }
}
