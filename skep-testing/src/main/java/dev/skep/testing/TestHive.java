package dev.skep.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A real metastore and HiveServer2 on loopback, with a warehouse in a temporary directory. A private instance
 * ends with this JVM, however that ends, and a shared one with the {@link TestRun}. The logs are in {@code
 * target/hive-logs} of the module that started the servers.
 */
public final class TestHive implements AutoCloseable {
    /** Where HiveServer2 runs. It is not UTC, so that a value that depends on a zone shows. */
    public static final String ZONE = "Asia/Shanghai";

    private static final Map<HiveRelease, TestHive> SHARED = new ConcurrentHashMap<>();

    /** Keeps the leases reachable, and so their locks held. */
    private static final List<HiveLease> LEASES = new CopyOnWriteArrayList<>();

    private static final List<String> LEAN = List.of("-D" + LeanTez.PROPERTY + "=true");
    private static final String DATABASE_PREFIX = "test_";

    private final boolean temporary;
    private final HiveSite site;
    private final Path confDir;
    private final ServerProcess metastore;
    private final ServerProcess hiveServer;
    private final HiveSessions sessions;
    private final AtomicInteger databases = new AtomicInteger();

    /** The instance that all test classes share, started on first use. Keep to a {@link #newDatabase}. */
    public static TestHive of(HiveRelease release) {
        return SHARED.computeIfAbsent(release, TestHive::share);
    }

    private static TestHive share(HiveRelease release) {
        // An object store ends with the JVM that started it, and a Hive on it has to end too.
        Optional<TestRun> run = TestS3.isWantedEverywhere() ? Optional.empty() : TestRun.current();
        if (run.isEmpty()) {
            return start(release, Map.of());
        }
        try {
            HiveLease lease = HiveLease.take(run.get(), release);
            LEASES.add(lease);
            HiveAddress address =
                    lease.running().isPresent() ? lease.running().get() : HiveAddress.free(lease.directory());
            List<String> lifetime = List.of(
                    "-D" + ServerMain.RUN_PROPERTY + "=" + run.get().process().pid(),
                    "-D" + ServerMain.ROOT_PROPERTY + "=" + lease.directory());
            TestHive hive = new TestHive(
                    release,
                    LeanTez.SHORT_WAITS,
                    LEAN,
                    lease.directory(),
                    false,
                    address,
                    new Surroundings(Optional.empty(), Map.of(), Map.of(), lifetime, List.of()));
            Runtime.getRuntime().addShutdownHook(new Thread(hive::reportReruns));
            if (lease.running().isPresent()) {
                hive.takeOver();
            } else {
                lease.publish(address);
                hive.launch();
            }
            return hive;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Goes on from the last database of the JVMs before. It aborts their transactions, which hold off the cleaner. */
    private void takeOver() {
        databases.set(query("SHOW DATABASES").stream()
                .filter(name -> name.matches(DATABASE_PREFIX + "\\d+"))
                .mapToInt(name -> Integer.parseInt(name.substring(DATABASE_PREFIX.length())))
                .max()
                .orElse(0));
        List<String> open = query("SHOW TRANSACTIONS").stream()
                .filter(row -> row.matches("(?i)\\d+\tOPEN\t.*"))
                .map(row -> row.substring(0, row.indexOf('\t')))
                .toList();
        if (!open.isEmpty()) {
            execute("ABORT TRANSACTIONS " + String.join(" ", open));
        }
        dropTablesWithUnfinishedCompactions();
    }

    /** The doctor would report them. A table takes its compactions with it. */
    private void dropTablesWithUnfinishedCompactions() {
        query("SHOW COMPACTIONS").stream()
                .map(row -> List.of(row.split("\t", -1)))
                .filter(cells -> cells.get(0).matches("\\d+") && !cells.contains("succeeded"))
                .map(cells -> "DROP TABLE IF EXISTS `%s`.`%s`".formatted(cells.get(1), cells.get(2)))
                .distinct()
                .forEach(this::execute);
    }

    /** Starts a private instance, which the caller closes. The settings go into every hive-site.xml. */
    public static TestHive start(HiveRelease release, Map<String, String> settings) {
        Map<String, String> all = new HashMap<>(LeanTez.SHORT_WAITS);
        all.putAll(settings);
        return start(release, all, LEAN);
    }

    /** The options are for HiveServer2's JVM, and override those that make it start quickly. */
    public static TestHive start(HiveRelease release, Map<String, String> settings, List<String> options) {
        return start(release, settings, options, null);
    }

    /** With a directory, the warehouse and the metastore's database stay there for the next instance. */
    public static TestHive start(
            HiveRelease release, Map<String, String> settings, List<String> options, @Nullable Path kept) {
        return start(
                release,
                settings,
                options,
                kept,
                TestS3.isWantedEverywhere() ? TestS3.get().surroundings() : Surroundings.NONE);
    }

    public static TestHive start(HiveRelease release, Map<String, String> settings, Surroundings around) {
        return start(release, settings, List.of(), null, around);
    }

    private static TestHive start(
            HiveRelease release,
            Map<String, String> settings,
            List<String> options,
            @Nullable Path kept,
            Surroundings around) {
        TestHive hive;
        try {
            Path root = (kept == null
                            ? Files.createTempDirectory("skep-" + release + "-")
                            : Files.createDirectories(kept))
                    .toRealPath();
            hive = new TestHive(release, settings, options, root, kept == null, HiveAddress.free(root), around);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Runtime.getRuntime().addShutdownHook(new Thread(hive::stop));
        hive.launch();
        return hive;
    }

    private void launch() {
        try {
            metastore.launch();
            hiveServer.launch();
            metastore.awaitListening();
            hiveServer.awaitListening();
        } catch (RuntimeException e) {
            stop();
            throw e;
        }
    }

    private TestHive(
            HiveRelease release,
            Map<String, String> settings,
            List<String> options,
            Path root,
            boolean temporary,
            HiveAddress address,
            Surroundings around)
            throws IOException {
        this.temporary = temporary;
        Path logs = address.logs();
        site = new HiveSite(
                release, root, address.metastorePort(), address.hiveServerPort(), address.derbyPort(), around);
        confDir = site.write("conf", site.client(), settings);

        List<String> metastoreOptions = new ArrayList<>(List.of(
                "-Xmx1g",
                "-Dderby.system.durability=test",
                // Dropping a table can deadlock with the cleaner. Hive tries again, once Derby has noticed.
                "-Dderby.locks.deadlockTimeout=1"));
        if (around.usesDerby()) {
            metastoreOptions.add("-D" + ServerMain.DATABASE_PROPERTY + "=" + site.database());
        }
        if (around.usesDerby() && release == HiveRelease.HIVE_4_0) {
            metastoreOptions.addAll(List.of(
                    "-Dderby.drda.startNetworkServer=true",
                    "-Dderby.drda.host=127.0.0.1",
                    "-Dderby.drda.portNumber=" + site.derbyPort()));
        }
        metastore = new ServerProcess(
                release,
                site.write("metastore", site.metastore(), settings),
                logs.resolve("metastore.log"),
                site.metastorePort(),
                metastoreOptions,
                around,
                "org.apache.hadoop.hive.metastore.HiveMetaStore",
                "-p",
                String.valueOf(site.metastorePort()));
        Path hiveServerLog = logs.resolve("hiveserver2.log");
        hiveServer = new ServerProcess(
                release,
                site.write("hiveserver2", site.hiveServer(), settings),
                hiveServerLog,
                site.hiveServerPort(),
                Stream.concat(Stream.of("-Xmx2g", "-Duser.timezone=" + ZONE), options.stream())
                        .toList(),
                around,
                "org.apache.hive.service.server.HiveServer2");
        sessions = new HiveSessions(release, site.hiveServerPort(), hiveServerLog);
    }

    public HiveRelease release() {
        return site.release();
    }

    public String metastoreUri() {
        return site.metastoreUri();
    }

    public int hiveServerPort() {
        return site.hiveServerPort();
    }

    /** What a client needs of Hadoop's settings to reach the warehouse. */
    public Map<String, String> hadoopSettings() {
        return site.around().hadoop();
    }

    /** Where the managed tables of the default database are. */
    public Path warehouse() {
        return site.root().resolve("warehouse");
    }

    /** A directory that holds a client's hive-site.xml. */
    public Path confDir() {
        return confDir;
    }

    /** Creates an empty database that no other test uses, and returns its name. */
    public String newDatabase() {
        String name = DATABASE_PREFIX + databases.incrementAndGet();
        execute("CREATE DATABASE " + name);
        return name;
    }

    /**
     * For a test that reads what is being compacted: a statement that trips over Hive's own cleaner in this database or table is run
     * again. How often that happened is printed at the end.
     */
    public void excuseCleanerRacesIn(String name) {
        sessions.excuseCleanerRacesIn(name);
    }

    /** Runs the statements in one session. A SET or USE among them lasts until the call returns. */
    public void execute(String... statements) {
        sessions.run(statements);
    }

    /**
     * Like {@link #execute}, and returns the rows of the last statement: columns joined by tabs, and
     * {@code NULL} for null.
     */
    public List<String> query(String... statements) {
        return sessions.run(statements);
    }

    /** Like {@link #query}, on a HiveServer2 4.0 that listens on this port of the loopback address. */
    public static List<String> queryAt(int port, String... statements) throws IOException {
        return new HiveSessions(HiveRelease.HIVE_4_0, port, null).run(statements);
    }

    /** Like {@link #query}, with the columns' types. */
    public Answer answer(String... statements) {
        return sessions.answer(statements);
    }

    /** Like {@link #query}, with the cells apart, and the names of the columns as a first row. */
    public List<List<@Nullable String>> headerAndRows(String... statements) {
        return sessions.answer(true, statements).rows();
    }

    /** Kills the metastore of a private instance, as {@code kill -9} does. What it committed stays. */
    public void killMetastore() {
        requirePrivate();
        metastore.kill();
    }

    /** Starts a killed metastore on its old port, and waits for it. */
    public void startMetastore() {
        metastore.launch();
        metastore.awaitListening();
    }

    /** Stops a private instance and deletes its warehouse. */
    @Override
    public void close() {
        requirePrivate();
        stop();
    }

    @Override
    public String toString() {
        return release().name();
    }

    private void requirePrivate() {
        if (SHARED.containsValue(this)) {
            throw new IllegalStateException("Other tests need this Hive. Use TestHive.start for one of your own.");
        }
    }

    private void reportReruns() {
        if (sessions.reruns() > 0) {
            System.err.printf(
                    "%s: %d statements were run again after a race with Hive's cleaner%n", this, sessions.reruns());
        }
    }

    private synchronized void stop() {
        reportReruns();
        hiveServer.kill();
        metastore.kill();
        if (temporary) {
            deleteAll(site.root());
        }
    }

    static void deleteAll(Path root) {
        if (Files.exists(root)) {
            try (Stream<Path> files = Files.walk(root)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
