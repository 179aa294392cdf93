package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.skep.core.concurrent.Pause;
import dev.skep.testing.TestMysql;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The kinds of transaction that a binlog can hold, and what can happen to the binlog and its server. */
@EnabledIf(value = "dev.skep.testing.TestMysql#isInstalled", disabledReason = "MYSQL_HOME is not set")
class MysqlBinlogIT {
    private static final String COLUMNS = "id INT, v STRING, PRIMARY KEY (id) NOT ENFORCED";
    private static final String ALL = "SELECT id, v FROM o";
    private static final String[] GTIDS = {"--gtid-mode=ON", "--enforce-gtid-consistency=ON"};

    private static MysqlJob table(TestMysql mysql) {
        return new MysqlJob(mysql, "CREATE TABLE o (id INT PRIMARY KEY, v TEXT)", "INSERT INTO o VALUES (1, 'a')");
    }

    private static MysqlJob running(TestMysql mysql) {
        MysqlJob job = table(mysql).start(COLUMNS).awaitEqualTo(ALL);
        return changed(job);
    }

    private static MysqlJob changed(MysqlJob job) {
        job.sql("UPDATE o SET v = UUID() WHERE id = 1");
        return job.awaitEqualTo(ALL);
    }

    private static boolean isMysql8(TestMysql mysql) {
        return !mysql.run("SELECT VERSION()").get(0).startsWith("5.");
    }

    private static List<String> endOfBinlog(TestMysql mysql) {
        List<String> files = mysql.run("SHOW BINARY LOGS");
        return List.of(files.get(files.size() - 1).split("\t", -1));
    }

    static void purge(TestMysql mysql) {
        mysql.run("FLUSH BINARY LOGS");
        // MySQL keeps a file that a reader, even one that has just left, still has open.
        await().atMost(Duration.ofSeconds(30))
                .until(() ->
                        mysql.run("PURGE BINARY LOGS TO '" + endOfBinlog(mysql).get(0) + "'", "SHOW BINARY LOGS")
                                        .size()
                                == 1);
    }

    @Test
    void compressedTransactionsAreRead() {
        Assumptions.assumeTrue(isMysql8(TestMysql.get()));
        try (MysqlJob job = running(TestMysql.get())) {
            job.sql(
                    "SET binlog_transaction_compression = ON",
                    "BEGIN",
                    "INSERT INTO o VALUES (2, REPEAT('b', 9000)), (3, 'c')",
                    "UPDATE o SET v = REPEAT('d', 900) WHERE id <> 2",
                    "COMMIT",
                    "DELETE FROM o WHERE id = 2");
            assertThat(job.sql("SHOW BINLOG EVENTS IN '"
                            + endOfBinlog(TestMysql.get()).get(0) + "'"))
                    .anyMatch(event -> event.contains("Transaction_payload"));
            job.awaitEqualTo(ALL);
        }
    }

    @Test
    void rowsThatWereLoggedAndThenRolledBackNeverArrive() {
        try (MysqlJob job = running(TestMysql.get())) {
            // With a write to such a table in a transaction, MySQL logs what a savepoint undoes.
            job.sql("CREATE TABLE plain (n INT) ENGINE MyISAM");
            job.sql(
                    "BEGIN",
                    "INSERT INTO o VALUES (2, 'kept')",
                    "SAVEPOINT here",
                    "INSERT INTO o VALUES (3, 'undone')",
                    "INSERT INTO plain VALUES (1)",
                    "ROLLBACK TO HERE",
                    "INSERT INTO o VALUES (4, 'kept')",
                    "COMMIT");
            job.sql(
                    "XA START 'no'",
                    "INSERT INTO o VALUES (5, 'undone')",
                    "XA END 'no'",
                    "XA PREPARE 'no'",
                    "XA ROLLBACK 'no'");
            job.sql("XA START 'one'", "INSERT INTO o VALUES (6, 'kept')", "XA END 'one'", "XA COMMIT 'one' ONE PHASE");
            job.sql("XA START 'late'", "INSERT INTO o VALUES (7, 'late')", "XA END 'late'", "XA PREPARE 'late'");
            job.sql("FLUSH BINARY LOGS");
            changed(job).stop().sql("XA COMMIT 'late'");
            assertThat(job.resume().awaitEqualTo(ALL).rows()).hasSize(5);
        }
    }

    @Test
    @Tag("long")
    void aLargeTransactionIsResumedInItsMiddle() {
        try (MysqlJob job = table(TestMysql.get()).slowedBy(Duration.ofNanos(100_000))) {
            changed(job.start(COLUMNS).awaitEqualTo(ALL));
            job.sql(Stream.of(
                            Stream.of("BEGIN"),
                            IntStream.range(0, 15)
                                    .mapToObj(
                                            i -> "INSERT INTO o SELECT id + " + (1 << i) + ", REPEAT('x', 400) FROM o"),
                            Stream.of("COMMIT"))
                    .flatMap(part -> part)
                    .toArray(String[]::new));
            job.waiting().until(() -> job.count() > 1);
            assertThat(job.stop().rows().size()).isLessThan(1 << 15);
            job.slowedBy(Duration.ZERO).resume().awaitEqualTo(ALL);
        }
    }

    @Test
    @Tag("long")
    void aPartialUpdateOfJsonStopsTheJob() {
        Assumptions.assumeTrue(isMysql8(TestMysql.get()));
        try (MysqlJob job = new MysqlJob(
                TestMysql.get(),
                "CREATE TABLE o (id INT PRIMARY KEY, v JSON)",
                "INSERT INTO o VALUES (1, JSON_OBJECT('a', 1, 'b', REPEAT('x', 99)))")) {
            job.start(COLUMNS).awaitEqualTo(ALL);
            job.sql("SET binlog_row_value_options = 'PARTIAL_JSON'", "UPDATE o SET v = JSON_SET(v, '$.a', 2)");
            assertThat(job.awaitStop()).startsWith("error[UNSUPPORTED_SOURCE]").contains("binlog_row_value_options");
            job.startOver().awaitEqualTo(ALL);
        }
    }

    @Test
    @Tag("long")
    void aJobCanStartAtAnyPointOfTheBinlog() {
        try (TestMysql mysql = TestMysql.with();
                MysqlJob job = table(mysql)) {
            job.sql("ALTER TABLE o ADD x INT FIRST");
            Pause.of(Duration.ofMillis(1100));
            long time = System.currentTimeMillis();
            List<String> end = endOfBinlog(mysql);
            job.sql("INSERT INTO o (id, v) VALUES (2, 'b')");

            job.with("scan.startup.mode", "earliest-offset")
                    .start(COLUMNS)
                    .awaitRows("1\ta", "2\tb")
                    .close();
            job.with("scan.startup.mode", "timestamp").with("scan.startup.timestamp-millis", Long.toString(time));
            job.resume().awaitRows("2\tb").close();
            job.with("scan.startup.mode", "specific-offset")
                    .with("scan.startup.specific-offset.file", end.get(0))
                    .with("scan.startup.specific-offset.pos", end.get(1));
            job.resume().awaitRows("2\tb").close();

            job.sql("ALTER TABLE o DROP x");
            assertThat(job.resume().awaitStop()).contains("not the columns that it had then");

            job.with("scan.startup.mode", "latest-offset").resume().waiting().until(() -> {
                job.sql("INSERT INTO o SELECT MAX(id) + 1, 'new' FROM o");
                return !job.rows().isEmpty();
            });
            assertThat(job.rows()).allMatch(row -> row.endsWith("new"));
        }
    }

    @Test
    void aPurgedBinlogStopsTheJob() {
        TestMysql mysql = TestMysql.get();
        try (MysqlJob job = running(mysql).stop()) {
            job.sql("INSERT INTO o VALUES (2, 'lost')");
            purge(mysql);
            assertThat(job.resume().awaitStop())
                    .startsWith("error[RECORDS_LOST]")
                    .contains("--fresh");
            changed(job.startOver().awaitEqualTo(ALL));
        }
    }

    @ParameterizedTest
    @Tag("long")
    @ValueSource(booleans = {false, true})
    void restartsAreRiddenOutButAnotherHistoryStopsTheJob(boolean gtids) {
        List<String> options = new ArrayList<>(List.of("--innodb-flush-log-at-trx-commit=1"));
        options.addAll(gtids ? List.of(GTIDS) : List.of());
        try (TestMysql mysql = TestMysql.with(options.toArray(String[]::new));
                MysqlJob job = running(mysql)) {
            mysql.restart();
            changed(job);
            mysql.kill();
            mysql.start();
            changed(job).stop().sql("DELETE FROM o");
            purge(mysql);
            assertThat(job.resume().awaitStop()).startsWith("error[RECORDS_LOST]");

            // The new file gets the old one's name, and grows longer than it.
            String reset = isMysql8(mysql) ? "RESET BINARY LOGS AND GTIDS" : "RESET MASTER";
            job.sql(reset, "INSERT INTO o VALUES (1, 'a')");
            changed(job.startOver().awaitEqualTo(ALL)).stop();
            Pause.of(Duration.ofMillis(1100));
            job.sql(reset, "UPDATE o SET v = 'b'", "UPDATE o SET v = 'c'", "UPDATE o SET v = REPEAT('x', 9000)");
            assertThat(job.resume().awaitStop()).startsWith("error[SOURCE_REPLACED]");

            changed(job.startOver().awaitEqualTo(ALL));
            mysql.replace();
            assertThat(job.awaitStop()).startsWith("error[SOURCE_REPLACED]");
        }
    }

    @Test
    @Tag("long")
    void withGtidsAJobFollowsAFailoverAndNeedsNoFileThatItHasRead() {
        try (TestMysql source = TestMysql.with(GTIDS);
                TestMysql replica = TestMysql.with(GTIDS[0], GTIDS[1], "--server-id=2", "--log-slave-updates");
                MysqlJob job = running(source).stop()) {
            replicate(source, replica);
            purge(source);
            job.resume();
            changed(job).stop().sql("INSERT INTO o VALUES (2, 'unread')");
            awaitReplica(source, replica);

            job.with("port", Integer.toString(replica.port())).resume().awaitEqualTo(ALL);
            replica.runIn(job.database, "DELETE FROM o WHERE id = 1");
            job.awaitRows("2\tunread").stop().resume();
            replica.runIn(job.database, "INSERT INTO o VALUES (3, 'c')");
            job.awaitRows("2\tunread", "3\tc");
        }
    }

    @Test
    @Tag("long")
    void theFirstTransactionAfterAFailoverIsResumedInItsMiddle() {
        try (TestMysql source = TestMysql.with(GTIDS);
                TestMysql replica = TestMysql.with(GTIDS[0], GTIDS[1], "--server-id=2", "--log-slave-updates");
                MysqlJob job = running(source).stop()) {
            job.sql("INSERT INTO o WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 180)"
                    + " SELECT a.n * 1000 + b.n, REPEAT('x', 400) FROM c a, c b");
            replicate(source, replica);
            job.with("port", Integer.toString(replica.port())).slowedBy(Duration.ofNanos(100_000));
            job.resume().waiting().until(() -> job.count() > 1);
            assertThat(job.stop().count()).isLessThan(180 * 180);
            job.sql("INSERT INTO o VALUES (2, 'last')");
            job.slowedBy(Duration.ZERO).resume().awaitEqualTo(ALL);
        }
    }

    @ParameterizedTest
    @Tag("long")
    @ValueSource(booleans = {false, true})
    void aSnapshotWaitsForACommitThatIsOnlyInTheBinlog(boolean gtids) {
        try (TestMysql mysql = gtids ? TestMysql.with(GTIDS) : TestMysql.with();
                MysqlJob job = table(mysql)) {
            mysql.run(
                    "INSTALL PLUGIN rpl_semi_sync_master SONAME 'semisync_master.so'",
                    "SET GLOBAL rpl_semi_sync_master_timeout = 600000, GLOBAL rpl_semi_sync_master_enabled = ON");
            List<String> before = endOfBinlog(mysql);
            CompletableFuture<?> commit = CompletableFuture.runAsync(() -> job.sql("UPDATE o SET v = 'late'"));
            await().until(() -> !endOfBinlog(mysql).equals(before));
            job.start(COLUMNS);
            Pause.of(Duration.ofSeconds(6));
            assertThat(job.sql(ALL)).containsExactly("1\ta");
            assertThat(job.rows()).isEmpty();

            mysql.run("SET GLOBAL rpl_semi_sync_master_enabled = OFF");
            commit.join();
            job.awaitRows("1\tlate");
        }
    }

    @Test
    @Tag("long")
    void aSnapshotEndsThoughSomeCommitIsAlwaysUnderWay() {
        try (TestMysql mysql = TestMysql.with("--sync-binlog=1");
                MysqlJob job = table(mysql)) {
            job.sql("CREATE TABLE busy (n INT)", "SET GLOBAL binlog_group_commit_sync_delay = 200000");
            AtomicBoolean writing = new AtomicBoolean(true);
            String[] inserts =
                    Collections.nCopies(20, "INSERT INTO busy VALUES (1)").toArray(String[]::new);
            List<CompletableFuture<Void>> writers = IntStream.range(0, 6)
                    .mapToObj(i -> CompletableFuture.runAsync(
                            () -> {
                                while (writing.get()) {
                                    job.sql(inserts);
                                }
                            },
                            task -> new Thread(task).start()))
                    .toList();
            try {
                job.start(COLUMNS).awaitEqualTo(ALL);
            } finally {
                writing.set(false);
            }
            writers.forEach(CompletableFuture::join);
        }
    }

    @Test
    @Tag("long")
    void anUpdateOfAColumnThatOnlyTheDeclaredKeyHasIsADeleteAndAnInsert() {
        try (MysqlJob job = table(TestMysql.get()).with("scan.read-changelog-as-append-only.enabled", "true")) {
            job.start(
                    "id INT, v STRING, kind STRING METADATA FROM 'row_kind' VIRTUAL, PRIMARY KEY (id, v) NOT ENFORCED");
            job.awaitRows("1\ta\t+I").sql("UPDATE o SET v = 'b'");
            job.awaitRows("1\ta\t+I", "1\ta\t-D", "1\tb\t+I");
        }
    }

    private static void replicate(TestMysql source, TestMysql replica) {
        String change = "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = %d, SOURCE_USER = '%s',"
                        .formatted(source.port(), TestMysql.USER)
                + " SOURCE_PASSWORD = '" + TestMysql.PASSWORD + "', SOURCE_AUTO_POSITION = 1";
        if (isMysql8(replica)) {
            replica.run(change + ", GET_SOURCE_PUBLIC_KEY = 1", "START REPLICA");
        } else {
            replica.run(change.replace("REPLICATION SOURCE", "MASTER").replace("SOURCE", "MASTER"), "START SLAVE");
        }
        awaitReplica(source, replica);
    }

    private static void awaitReplica(TestMysql source, TestMysql replica) {
        assertThat(replica.run("SELECT WAIT_FOR_EXECUTED_GTID_SET('"
                        + source.run("SELECT @@global.gtid_executed").get(0) + "', 30)"))
                .containsExactly("0");
    }

    @Test
    @Tag("long")
    void settingsThatLoseChangesAreRefusedAndTheOthersWork() {
        try (TestMysql mysql = TestMysql.with(
                        "--binlog-checksum=NONE",
                        "--binlog-rows-query-log-events",
                        "--loose-binlog-row-metadata=FULL");
                MysqlJob job = running(mysql).stop()) {
            for (String setting : List.of("binlog_format = 'MIXED'", "binlog_row_image = 'MINIMAL'")) {
                mysql.run("SET GLOBAL " + setting);
                assertThat(job.resume().awaitStop())
                        .startsWith("error[UNSUPPORTED_SOURCE]")
                        .contains(setting.replace("'", ""));
                mysql.run("SET GLOBAL binlog_format = 'ROW', GLOBAL binlog_row_image = 'FULL'");
            }
            changed(job.resume());
            mysql.run("SET GLOBAL enforce_gtid_consistency = ON");
            for (String mode :
                    List.of("OFF_PERMISSIVE", "ON_PERMISSIVE", "ON", "ON_PERMISSIVE", "OFF_PERMISSIVE", "OFF")) {
                mysql.run("SET GLOBAL gtid_mode = " + mode);
                changed(changed(job).stop().resume());
            }
            // MySQL cannot undo this write, and has no room to log it.
            mysql.run("SET GLOBAL binlog_stmt_cache_size = 4096, GLOBAL max_binlog_stmt_cache_size = 4096");
            job.sql("CREATE TABLE plain (v TEXT) ENGINE MyISAM");
            assertThatThrownBy(() -> job.sql("INSERT INTO plain VALUES (REPEAT('x', 9000)), (REPEAT('y', 9000))"))
                    .hasCauseInstanceOf(SQLException.class);
            assertThat(job.awaitStop()).startsWith("error[RECORDS_LOST]").contains("incident");

            changed(job.startOver().awaitEqualTo(ALL));
            mysql.stop();
            mysql.start("--binlog-ignore-db=" + job.database);
            assertThat(job.awaitStop()).contains("out of its binlog");

            mysql.stop();
            mysql.start("--log-slave-updates=OFF");
            changed(job.startOver().awaitEqualTo(ALL)).close();
            mysql.run(
                    isMysql8(mysql)
                            ? "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = " + mysql.port()
                            : "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = " + mysql.port());
            assertThat(job.startOver().awaitStop()).contains("log_replica_updates");
        }
    }

    @Test
    @Tag("long")
    void thePrivilegesThatTheErrorNamesAreEnough() {
        try (MysqlJob job = table(TestMysql.get())) {
            String user = job.database;
            job.sql("CREATE USER " + user + " IDENTIFIED BY 'p'", "GRANT SELECT ON o TO " + user);
            assertThat(job.with("username", user)
                            .with("password", "p")
                            .start(COLUMNS)
                            .awaitStop())
                    .contains("REPLICATION SLAVE and REPLICATION CLIENT");
            job.sql("GRANT REPLICATION CLIENT ON *.* TO " + user);
            assertThat(job.resume().awaitStop()).contains("REPLICATION SLAVE and REPLICATION CLIENT");
            job.sql("GRANT REPLICATION SLAVE ON *.* TO " + user);
            job.resume().awaitEqualTo(ALL).sql("ALTER TABLE o ADD x TEXT FIRST");
            changed(job);
        }
    }

    @Test
    @Tag("long")
    void twoJobsWithOneServerIdDoNotFightForEver() {
        try (MysqlJob first = table(TestMysql.get()).with("server-id", "77");
                MysqlJob second = table(TestMysql.get()).with("server-id", "77")) {
            changed(first.start(COLUMNS).awaitEqualTo(ALL));
            changed(second.start(COLUMNS).awaitEqualTo(ALL));
            assertThat(first.awaitStop()).startsWith("error[INVALID_OPTION]").contains("server id 77");
        }
    }

    @Test
    @Tag("long")
    void theBinlogIsEncryptedUnlessTheTableSaysOtherwise() {
        Assumptions.assumeTrue(isMysql8(TestMysql.get()));
        try (MysqlJob job = table(TestMysql.get())) {
            String kinds =
                    "SELECT connection_type FROM performance_schema.threads WHERE processlist_command LIKE 'Binlog%'"
                            + " ORDER BY thread_id DESC LIMIT 1";
            for (String mode : List.of("", "required", "disabled")) {
                if (!mode.isEmpty()) {
                    job.stop().with("debezium.database.ssl.mode", mode);
                }
                job.start(COLUMNS).awaitEqualTo(ALL);
                job.waiting()
                        .until(() -> job.sql(kinds).equals(List.of(mode.equals("disabled") ? "TCP/IP" : "SSL/TLS")));
            }
            changed(job);
        }
    }
}
