package dev.skep.bench.faults;

import dev.skep.core.concurrent.Pause;
import dev.skep.testing.TestMysql;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Faults between MySQL and a job that keeps a copy of a table. After each, Hive must equal MySQL, or the job must have
 * stopped with a table in which every row is one that MySQL has held. After a stop the run begins with a new table.
 */
final class MysqlFaults implements SourceFaults {
    private enum Kind {
        ROLLBACKS,
        HARMLESS_DDL,
        RESTART_SERVER,
        KILL_SERVER,
        KILL_TASK_MANAGER,
        STOP_AND_RESUME,
        PURGE_WHAT_WAS_READ,
        SNAPSHOT_OF_TEXT_KEYS,
        KILL_IN_SNAPSHOT,
        WIDEN_KEY,
        WIDEN_DECIMAL,
        ROUND_DECIMAL,
        REORDER_ENUM,
        RENAME_COLUMN,
        TRUNCATE,
        DROP_PARTITION,
        SWAP_TABLES,
        COMPRESSED_TRANSACTION,
        STATEMENT_IN_BINLOG,
        MINIMAL_ROW_IMAGE,
        PARTIAL_JSON,
        XA_ROLLBACK,
        PURGE_UNREAD,
        RESET_BINLOG
    }

    private static final Set<String> MISMATCH = Set.of("SOURCE_MISMATCH", "SOURCE_CHANGED");
    private static final Set<String> CHANGED = Set.of("SOURCE_CHANGED");
    private static final Set<String> UNSUPPORTED = Set.of("UNSUPPORTED_SOURCE");
    private static final String SOME_ROWS = " WHERE tick IS NULL ORDER BY id LIMIT 20";

    private final Rig rig;
    private final TestMysql mysql;
    private final Random load;
    private MysqlTable table;
    private int tables;

    /** The rows that MySQL has held since Hive last equalled it, and those that it has held all the time. */
    private final Set<String> ever = new HashSet<>();

    private final Set<String> always = new HashSet<>();

    MysqlFaults(Rig rig) {
        if (!TestMysql.isInstalled()) {
            throw new IllegalStateException("Set MYSQL_HOME, for example to what .ci/mysql prints");
        }
        String gtids = rig.random().nextBoolean() ? "ON" : "OFF";
        this.rig = rig;
        this.mysql = TestMysql.with(
                "--innodb-flush-log-at-trx-commit=1", "--gtid-mode=" + gtids, "--enforce-gtid-consistency=" + gtids);
        this.load = new Random(rig.random().nextLong());
        this.table = newTable(MysqlColumn.NUMBER_KEY, false);
    }

    @Override
    public List<String> kinds() {
        return Stream.of(Kind.values()).map(Kind::name).toList();
    }

    @Override
    public void begin() {
        snapshot(() -> {});
    }

    @Override
    public void strike(String kind) {
        switch (Kind.valueOf(kind)) {
            case ROLLBACKS -> underLoad(() -> Pause.of(Duration.ofSeconds(1)));
            case HARMLESS_DDL -> underLoad(this::harmlessDdl);
            case RESTART_SERVER -> underLoad(mysql::restart);
            case KILL_SERVER ->
                underLoad(() -> {
                    mysql.kill();
                    mysql.start();
                });
            case KILL_TASK_MANAGER -> underLoad(rig::killTaskManager);
            case STOP_AND_RESUME ->
                underLoad(() -> {
                    rig.owner().stop();
                    Pause.of(Duration.ofMillis(300));
                    resume();
                });
            case PURGE_WHAT_WAS_READ -> purgeWhatWasRead();
            case SNAPSHOT_OF_TEXT_KEYS -> beginAgain(MysqlColumn.TEXT_KEY, false, () -> {});
            case KILL_IN_SNAPSHOT ->
                beginAgain(anyKey(), false, () -> {
                    Pause.of(Duration.ofMillis(1500 + rig.random().nextInt(1500)));
                    rig.killTaskManager();
                });
            case WIDEN_KEY -> {
                if (!table.hasNumberKey()) {
                    beginAgain(MysqlColumn.NUMBER_KEY, false, () -> {});
                }
                rightOrStops(
                        MISMATCH,
                        "ALTER TABLE $t MODIFY id BIGINT",
                        "INSERT INTO $t (id, due) SELECT MAX(id) + 4294967296, '2024-05-20' FROM $t");
            }
            case WIDEN_DECIMAL ->
                rightOrStops(
                        MISMATCH,
                        "ALTER TABLE $t MODIFY price DECIMAL(12, 4)",
                        "UPDATE $t SET price = 1234567.89" + SOME_ROWS);
            case ROUND_DECIMAL -> rightOrStops(MISMATCH, "ALTER TABLE $t MODIFY price DECIMAL(8, 1)");
            case REORDER_ENUM ->
                rightOrStops(
                        MISMATCH,
                        "ALTER TABLE $t MODIFY state ENUM('void','a,b','paid','it''s','new')",
                        "UPDATE $t SET state = 'void'" + SOME_ROWS);
            case RENAME_COLUMN -> {
                table.readAs("UserName", "login");
                rightOrStops(
                        MISMATCH, "ALTER TABLE $t RENAME COLUMN UserName TO login", "UPDATE $t SET i8 = 7" + SOME_ROWS);
            }
            case TRUNCATE -> rightOrStops(CHANGED, "TRUNCATE $t");
            case DROP_PARTITION -> {
                beginAgain(MysqlColumn.NUMBER_KEY, true, () -> {});
                table.run("UPDATE $t SET id = -100 - id" + SOME_ROWS);
                catchUp();
                rightOrStops(CHANGED, "ALTER TABLE $t DROP PARTITION early");
            }
            case SWAP_TABLES ->
                rightOrStops(
                        CHANGED,
                        "CREATE TABLE other LIKE $t; INSERT INTO other SELECT * FROM $t" + SOME_ROWS,
                        "RENAME TABLE $t TO old, other TO $t");
            case COMPRESSED_TRANSACTION -> updateWith("binlog_transaction_compression = ON", "i32 = 1");
            case STATEMENT_IN_BINLOG -> updateWith("binlog_format = STATEMENT", "i32 = 2");
            case MINIMAL_ROW_IMAGE -> updateWith("binlog_row_image = MINIMAL", "i32 = 3");
            case PARTIAL_JSON -> {
                table.run("UPDATE $t SET doc = JSON_OBJECT('n', 1, 'rest', REPEAT('x', 200))" + SOME_ROWS);
                catchUp();
                updateWith("binlog_row_value_options = PARTIAL_JSON", "doc = JSON_SET(doc, '$.n', 2)");
            }
            case XA_ROLLBACK ->
                rightOrStops(
                        UNSUPPORTED,
                        "XA START 'x'; UPDATE $t SET i32 = 4" + SOME_ROWS
                                + "; XA END 'x'; XA PREPARE 'x'; XA ROLLBACK 'x'");
            case PURGE_UNREAD -> whileStopped(Set.of("RECORDS_LOST"), this::purge);
            case RESET_BINLOG ->
                whileStopped(Set.of("RECORDS_LOST", "SOURCE_REPLACED"), () -> table.run("RESET BINARY LOGS AND GTIDS"));
        }
    }

    private MysqlColumn anyKey() {
        return rig.random().nextBoolean() ? MysqlColumn.NUMBER_KEY : MysqlColumn.TEXT_KEY;
    }

    private MysqlTable newTable(MysqlColumn key, boolean partitioned) {
        return new MysqlTable(mysql, rig.hive(), "orders_" + tables++, key, partitioned, rig.random());
    }

    private void beginAgain(MysqlColumn key, boolean partitioned, Runnable meanwhile) {
        rig.owner().leave();
        table = newTable(key, partitioned);
        snapshot(meanwhile);
    }

    /** The first tick may come with a chunk. Only the binlog can bring the second, and that follows all chunks. */
    private void snapshot(Runnable meanwhile) {
        underLoad(() -> {
            rig.owner().run(table.script(), "--fresh");
            meanwhile.run();
            table.tick();
            awaitTick();
        });
    }

    private void underLoad(Runnable fault) {
        MysqlTable loaded = table;
        try (Repeating transactions = new Repeating(Duration.ofMillis(10), () -> loaded.anyTransaction(load))) {
            Pause.of(Duration.ofMillis(rig.random().nextInt(500)));
            fault.run();
            Pause.of(Duration.ofMillis(300));
        }
        catchUp();
    }

    private void harmlessDdl() {
        Stream.of(
                        "ALTER TABLE $t ADD COLUMN extra INT DEFAULT 5 AFTER id, ADD INDEX by_price (price)",
                        "ALTER TABLE $t MODIFY UserName VARCHAR(300), COMMENT 'TRUNCATE $t'",
                        "CREATE TABLE beside LIKE $t",
                        "TRUNCATE beside",
                        "DROP TABLE beside",
                        "OPTIMIZE TABLE $t",
                        "ALTER TABLE $t DROP COLUMN extra, DROP INDEX by_price")
                .forEach(statement -> {
                    table.run(statement);
                    Pause.of(Duration.ofMillis(100));
                });
    }

    private void purgeWhatWasRead() {
        table.run("FLUSH BINARY LOGS");
        catchUp();
        rig.owner().stop();
        purgeBeforeCurrent();
        underLoad(this::resume);
    }

    private void purge() {
        table.run("FLUSH BINARY LOGS");
        purgeBeforeCurrent();
    }

    /** MySQL keeps a file while a connection reads it, and notices a closed one only when it next sends to it. */
    private void purgeBeforeCurrent() {
        String current = table.run("SHOW BINARY LOG STATUS").get(0).split("\t", -1)[0];
        FaultRun.until(
                "MySQL to purge its binlogs",
                () -> table.run("PURGE BINARY LOGS TO '" + current + "'", "SHOW BINARY LOGS")
                                .size()
                        == 1);
    }

    private void updateWith(String setting, String change) {
        rightOrStops(UNSUPPORTED, "SET SESSION " + setting + "; UPDATE $t SET " + change + SOME_ROWS);
    }

    /** Half of the time the job is stopped meanwhile, and so meets today's schema before yesterday's binlog. */
    private void rightOrStops(Set<String> causes, String... sessions) {
        boolean stopped = rig.random().nextBoolean();
        if (stopped) {
            rig.owner().stop();
        }
        for (String session : sessions) {
            table.run(session.split("; ", -1));
            noteRows();
        }
        if (stopped) {
            resume();
        }
        judge(causes);
    }

    private void whileStopped(Set<String> causes, Runnable loseTheBinlog) {
        rig.owner().stop();
        table.run("UPDATE $t SET i32 = 5" + SOME_ROWS);
        loseTheBinlog.run();
        resume();
        judge(causes);
    }

    /** The tick comes after the fault, so its row is not one that a stopped job may have committed. */
    private void judge(Set<String> causes) {
        table.tick();
        Optional<Owner.Stop> stop = rig.owner().await(table::hasTickArrived);
        if (stop.isPresent()) {
            rig.report().judge(stop.get(), causes);
            rig.report().compare(table.rowsInHive(), always, ever);
        } else {
            compare();
        }
        if (rig.report().failures().isEmpty()) {
            beginAgain(anyKey(), false, () -> {});
        }
    }

    private void noteRows() {
        Set<String> rows = new HashSet<>(table.rowsInMysql());
        ever.addAll(rows);
        always.retainAll(rows);
    }

    private void catchUp() {
        table.tick();
        awaitTick();
        compare();
    }

    private void awaitTick() {
        rig.owner().await(table::hasTickArrived).ifPresent(stop -> rig.report().judge(stop, Set.of()));
    }

    private void compare() {
        ever.clear();
        ever.addAll(table.rowsInMysql());
        always.clear();
        always.addAll(ever);
        rig.report().compare(table.rowsInHive(), always, ever);
    }

    private void resume() {
        rig.owner().run(table.script());
    }

    @Override
    public void close() {
        mysql.close();
    }
}
