package dev.skep.local;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;

/** Hive's metastore on Derby. Both are called by reflection: their jars are only in the service's process. */
final class MetastoreServer implements EmbeddedServer {
    // Relative to the working directory, since a JDBC address cannot hold every path.
    private static final String DATABASE = "derby";
    private static final String DRAFT = "derby-draft";
    private static final String SHUT_DOWN_CLEANLY = "08006";

    private final HomeLayout home;

    MetastoreServer(HomeLayout home) {
        this.home = home;
    }

    @Override
    public void run(int port) throws IOException, SQLException, ReflectiveOperationException {
        if (Files.notExists(Path.of(DATABASE))) {
            createDatabase();
        }
        // Hive lets system properties override its configuration files.
        settings().forEach(System::setProperty);
        // Hive tries again once Derby has noticed a deadlock, which would take 20 s.
        System.setProperty("derby.locks.deadlockTimeout", "1");
        Object arguments = new String[] {"-p", String.valueOf(port)};
        Class.forName("org.apache.hadoop.hive.metastore.HiveMetaStore")
                .getMethod("main", String[].class)
                .invoke(null, arguments);
    }

    @Override
    public void stop() {
        shutDown(DATABASE);
    }

    private Map<String, String> settings() throws IOException {
        return Map.ofEntries(
                Map.entry("javax.jdo.option.ConnectionURL", "jdbc:derby:" + DATABASE),
                Map.entry("hive.metastore.thrift.bind.host", Service.HOST),
                Map.entry("hive.metastore.server.min.threads", "4"),
                Map.entry("hive.metastore.hmshandler.proxy", "dev.skep.derby.OrderedLocking"),
                Map.entry("hive.metastore.warehouse.dir", "file:" + warehouseThatHiveCanRead(home)),
                Map.entry("hive.metastore.warehouse.external.dir", "file:" + home.external()),
                Map.entry("hive.metastore.event.db.notification.api.auth", "false"),
                Map.entry("hive.metastore.housekeeping.threads.on", "true"),
                Map.entry("hive.compactor.cleaner.on", "true"),
                // That part of the cleaner also removes what a compaction has replaced, and waits for no query.
                Map.entry("metastore.compactor.clean.aborts.using.cleaner", "false"),
                // The embedded HiveServer2's setting, for which the doctor asks here.
                Map.entry("hive.fetch.task.conversion", "none"),
                // It would queue compactions for a HiveServer2 that is not there.
                Map.entry("hive.compactor.initiator.on", "false"));
    }

    /**
     * Hive 4.0 reads a transactional table as empty if any directory above it is hidden, as the default
     * home is. It exempts paths that name its temporary space, so it gets a link with such a name.
     */
    static Path warehouseThatHiveCanRead(HomeLayout home) throws IOException {
        String path = home.warehouse().toString();
        if (!path.contains("/.") && !path.contains("/_")) {
            return home.warehouse();
        }
        Path link = home.services().resolve("warehouse_tmp_space.db");
        if (!Files.isSymbolicLink(link)) {
            Files.createSymbolicLink(link, home.services().relativize(home.warehouse()));
        }
        return link;
    }

    private static void createDatabase() throws IOException, SQLException, ReflectiveOperationException {
        DurableFiles.deleteTree(Path.of(DRAFT));
        try (InputStream script = ServiceLauncher.resource("metastore/schema.sql");
                Connection connection = DriverManager.getConnection("jdbc:derby:" + DRAFT + ";create=true")) {
            connection.setAutoCommit(false);
            Object failures = Class.forName("org.apache.derby.tools.ij")
                    .getMethod(
                            "runScript",
                            Connection.class,
                            InputStream.class,
                            String.class,
                            OutputStream.class,
                            String.class)
                    .invoke(null, connection, script, "UTF-8", OutputStream.nullOutputStream(), "UTF-8");
            connection.commit();
            if (!failures.equals(0)) {
                throw new SQLException(failures + " statements of Hive's schema script failed");
            }
        }
        shutDown(DRAFT);
        DurableFiles.publish(Path.of(DRAFT), Path.of(DATABASE));
    }

    private static void shutDown(String database) {
        try {
            DriverManager.getConnection("jdbc:derby:" + database + ";shutdown=true")
                    .close();
        } catch (SQLException e) {
            // Derby reports success with an exception, too.
            if (!SHUT_DOWN_CLEANLY.equals(e.getSQLState())) {
                throw new IllegalStateException(e);
            }
        }
    }
}
