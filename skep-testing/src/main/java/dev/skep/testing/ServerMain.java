package dev.skep.testing;

import dev.skep.tez.SeparateQueries;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.derby.tools.ij;

/** The entry point of a Hive server's process. Arguments: the release, Hive's main class, and its arguments. */
final class ServerMain {
    /** Names the Derby database that this process owns, if it is the metastore. */
    static final String DATABASE_PROPERTY = "skep.test.database";

    /** The process id of the {@link TestRun}, if the server outlives the JVM that starts it. */
    static final String RUN_PROPERTY = "skep.test.run";

    /** The directory to delete when that run has ended. */
    static final String ROOT_PROPERTY = "skep.test.root";

    private ServerMain() {}

    public static void main(String[] args) {
        endWithTheTests();
        try {
            HiveRelease release = HiveRelease.valueOf(args[0]);
            if (release == HiveRelease.HIVE_3_1) {
                Hive3Patches.apply();
            }
            SeparateQueries.apply();
            if (Boolean.getBoolean(LeanTez.PROPERTY)) {
                LeanTez.apply();
            }
            String database = System.getProperty(DATABASE_PROPERTY);
            if (database != null && Files.notExists(Path.of(database))) {
                createSchema(release, database);
            }
            Object serverArguments = Arrays.copyOfRange(args, 2, args.length);
            Class.forName(args[1]).getMethod("main", String[].class).invoke(null, serverArguments);
        } catch (Exception | LinkageError e) {
            e.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    static void endWithTheTests() {
        Long run = Long.getLong(RUN_PROPERTY);
        Thread watcher = new Thread(
                run == null ? ServerMain::haltWhenTheTestsEnd : () -> haltWhenTheRunEnds(run), "parent-watcher");
        watcher.setDaemon(true);
        watcher.start();
    }

    /** The test JVM holds the other end of standard input, and the system closes it however that JVM dies. */
    private static void haltWhenTheTestsEnd() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }

    private static void haltWhenTheRunEnds(long pid) {
        // For Ctrl-C, which reaches the servers too.
        Runtime.getRuntime().addShutdownHook(new Thread(ServerMain::deleteRoot));
        Optional<ProcessHandle> run = ProcessHandle.of(pid);
        while (run.filter(ProcessHandle::isAlive).isPresent()) {
            LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
        }
        deleteRoot();
        Runtime.getRuntime().halt(0);
    }

    /** The metastore deletes the files, once HiveServer2 has had the time to halt. */
    private static void deleteRoot() {
        if (System.getProperty(DATABASE_PROPERTY) != null) {
            LockSupport.parkNanos(Duration.ofMillis(500).toNanos());
            deleteWhatCanBe(new File(System.getProperty(ROOT_PROPERTY)));
        }
    }

    /** Derby is still running, so a file may come or go meanwhile. */
    private static void deleteWhatCanBe(File file) {
        if (!Files.isSymbolicLink(file.toPath())) {
            Stream.ofNullable(file.listFiles()).flatMap(Stream::of).forEach(ServerMain::deleteWhatCanBe);
        }
        file.delete();
    }

    private static void createSchema(HiveRelease release, String database) throws IOException, SQLException {
        try (InputStream script = release.resource("schema.sql");
                Connection connection = DriverManager.getConnection("jdbc:derby:" + database + ";create=true")) {
            int failures = ij.runScript(connection, script, "UTF-8", System.out, "UTF-8");
            if (failures != 0) {
                throw new SQLException(failures + " statements of the schema script failed");
            }
        }
    }
}
