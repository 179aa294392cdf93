package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.skep.core.concurrent.Pause;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import dev.skep.testing.TestMysql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/** A real MySQL, copied into Hive. */
@EnabledIf(value = "dev.skep.testing.TestMysql#isInstalled", disabledReason = "MYSQL_HOME is not set")
class MysqlCdcIT extends WithHome {
    private static final String FAST = "-Dexecution.checkpointing.interval=500ms";
    private static final String SHANGHAI = "SET 'table.local-time-zone' = 'Asia/Shanghai';\n";
    private static final int ROWS = 60_000;

    private final TestMysql mysql = TestMysql.get();

    private void inMysql(String... statements) {
        mysql.run(
                Stream.concat(Stream.of("CREATE DATABASE IF NOT EXISTS " + name, "USE " + name), Stream.of(statements))
                        .toArray(String[]::new));
    }

    /** MySQL's table o, under the same name. */
    private String source(String columns, String options) {
        return """
                CREATE TEMPORARY TABLE o (%s, PRIMARY KEY (id) NOT ENFORCED) WITH (
                  'connector' = 'mysql-cdc', 'hostname' = '127.0.0.1', 'port' = '%d', 'username' = '%s', 'password' = '%s',
                  %s 'database-name' = '${t}', 'table-name' = 'o');
                """.formatted(columns, mysql.port(), TestMysql.USER, TestMysql.PASSWORD, options);
    }

    private void awaitRows(Invocation run, String query, String... rows) {
        await().atMost(Invocation.PATIENCE)
                .failFast(() -> assertThat(run.isRunning()).as(run::err).isTrue())
                .untilAsserted(() -> assertThat(sql(query)).containsExactlyInAnyOrder(rows));
    }

    @Test
    void theSnapshotAndTheBinlogAgreeOnTimeAndAnAddedColumnIsTakenUp() throws IOException {
        String row = "INSERT INTO o (id, a, b) VALUES (%d, '2024-05-01 00:30:00', '2024-05-01 00:30:00')";
        inMysql("CREATE TABLE o (id INT PRIMARY KEY, a DATETIME, b TIMESTAMP NULL)", row.formatted(1));
        sql(
                "CREATE TABLE ${t} (id INT PRIMARY KEY NOT ENFORCED, a TIMESTAMP(9), b TIMESTAMP(9), dt STRING) PARTITIONED BY (dt)");
        String columns = "id INT, a TIMESTAMP(0), b TIMESTAMP(0)";
        String insert = "INSERT INTO ${t} SELECT o.*, DATE_FORMAT(b, 'yyyy-MM-dd') FROM o";
        String zone = "'server-time-zone' = 'Asia/Shanghai',";
        String times = "\t2024-05-01 00:30:00\t2024-05-01 00:30:00\t2024-05-01";

        assertThat(skep("run", script(SHANGHAI + source(columns, "'server-time-zone' = 'UTC',") + insert))
                        .fails())
                .contains("server-time-zone");

        Invocation run = skep("run", script(SHANGHAI + source(columns, zone) + insert), FAST, "--fresh");
        awaitRows(run, "SELECT id FROM ${t}", "1");
        inMysql(row.formatted(2));
        awaitRows(run, "SELECT * FROM ${t}", 1 + times, 2 + times);

        sql("ALTER TABLE ${t} ADD COLUMNS (note STRING)");
        inMysql("ALTER TABLE o ADD note TEXT", row.formatted(3));
        awaitRows(run, "SELECT id, note FROM ${t}", "1\tNULL", "2\tNULL", "3\tNULL");
        run.interrupt().succeeds();

        inMysql("UPDATE o SET note = '北京' WHERE id = 1", "DELETE FROM o WHERE id = 2");
        run = skep("run", script(SHANGHAI + source(columns + ", note STRING", zone) + insert), FAST)
                .awaitProgress("/savepoint-");
        awaitRows(run, "SELECT id, note FROM ${t}", "1\t北京", "3\tNULL");
        run.interrupt().succeeds();
    }

    @Test
    @Tag("long")
    void aStopEndsTheCommandAndTheWayOnThatItNamesWorks() throws IOException {
        inMysql("CREATE TABLE o (id INT PRIMARY KEY, v TEXT)", "INSERT INTO o VALUES (1, 'one')");
        sql("CREATE TABLE ${t} (id BIGINT PRIMARY KEY NOT ENFORCED, v STRING)");
        String insert = "INSERT INTO ${t} SELECT * FROM o";
        String all = "SELECT * FROM ${t}";
        Invocation run = skep("run", script(source("id INT, v STRING", "") + insert), FAST);
        awaitRows(run, all, "1\tone");

        inMysql("ALTER TABLE o MODIFY id BIGINT", "INSERT INTO o VALUES (4294967297, 'wide')");
        assertThat(run.fails()).contains("error[SOURCE_MISMATCH]", "Declare it as BIGINT");
        assertThat(sql(all)).containsExactly("1\tone");

        String wider = script(source("id BIGINT, v STRING", "") + insert);
        run = skep("run", wider, FAST).awaitProgress("/chk-");
        awaitRows(run, all, "1\tone", "4294967297\twide");

        inMysql("TRUNCATE o", "INSERT INTO o VALUES (2, 'two')");
        assertThat(run.fails()).contains("error[SOURCE_CHANGED]", "was truncated", "--fresh");
        assertThat(skep("run", wider, FAST).fails()).contains("was truncated");

        assertThat(skep("run", wider, FAST, "--fresh").fails()).contains("another stream has filled", "TRUNCATE TABLE");
        assertThat(sql(all)).containsExactlyInAnyOrder("1\tone", "4294967297\twide");

        sql("TRUNCATE TABLE ${t}");
        run = skep("run", wider, FAST, "--fresh");
        awaitRows(run, all, "2\ttwo");
        run.interrupt().succeeds();
    }

    @Test
    void underLoadAndKilledInTheSnapshotAndInTheBinlogItEndsEqual() throws IOException {
        inMysql(
                "CREATE TABLE o (id INT PRIMARY KEY, amount DECIMAL(12, 2), state VARCHAR(8))",
                "SET cte_max_recursion_depth = " + ROWS,
                "INSERT INTO o WITH RECURSIVE n (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < %d)"
                                .formatted(ROWS)
                        + " SELECT id, id / 100, 'new' FROM n");
        TestHive hive = TestHive.of(HiveRelease.HIVE_4_0);
        hive.excuseCleanerRacesIn(name);
        hive.execute(
                "CREATE TABLE %s (id INT, amount DECIMAL(12, 2), PRIMARY KEY (id) DISABLE NOVALIDATE)".formatted(name)
                        + " PARTITIONED BY (state STRING) STORED AS ORC TBLPROPERTIES ('transactional' = 'true')");
        String conf = "--hive-conf-dir=" + hive.confDir();
        String file = script(SHANGHAI
                + source(
                        "id INT, amount DECIMAL(12, 2), state STRING",
                        "'server-time-zone' = 'Asia/Shanghai', 'scan.incremental.snapshot.chunk.size' = '1500',")
                + "INSERT INTO ${t} SELECT * FROM o");
        Function<String, List<String>> inSkep =
                query -> skep("sql", conf, "--format", "tsv", "--no-header", "-e", query.formatted(name))
                        .lines();
        AtomicBoolean loaded = new AtomicBoolean(true);
        CompletableFuture<Void> load =
                CompletableFuture.runAsync(() -> write(loaded), task -> new Thread(task).start());

        try {
            crash(
                    skep("run", file, conf, FAST, "-Dparallelism.default=2"),
                    () -> !hive.query("SHOW PARTITIONS " + name).isEmpty());
            assertThat(Integer.parseInt(inSkep.apply("SELECT count(*) FROM %s").get(0)))
                    .as("rows when it was killed in the snapshot")
                    .isLessThan(ROWS * 9 / 10);

            // A change below the range of the load, to a row that is in the table already, can only come by the binlog.
            inMysql("INSERT INTO o VALUES (-1, 0, 'new')");
            Set<String> amounts = new HashSet<>();
            crash(skep("run", file, conf, FAST).awaitProgress("/chk-"), () -> {
                inMysql("UPDATE o SET amount = amount + 1 WHERE id = -1");
                List<String> now = inSkep.apply("SELECT amount FROM %s WHERE id = -1");
                amounts.addAll(now);
                return amounts.size() > 1;
            });
            Invocation run = skep("run", file, conf, FAST).awaitProgress("running, checkpoints");
            loaded.set(false);
            load.join();
            inMysql("DELETE FROM o WHERE id = -1");
            await().atMost(Invocation.PATIENCE)
                    .until(() -> inSkep.apply("SELECT id FROM %s WHERE id = -1").isEmpty());
            run.interrupt().succeeds();
        } finally {
            loaded.set(false);
        }

        List<String> truth = mysql.run("SELECT * FROM %s.o ORDER BY id".formatted(name));
        assertThat(truth).hasSizeGreaterThan(ROWS / 2).anyMatch(row -> row.endsWith("paid"));
        assertThat(hive.query("SELECT * FROM %s ORDER BY id".formatted(name))).isEqualTo(truth);
    }

    private void crash(Invocation run, Callable<Boolean> moment) {
        await().atMost(Invocation.PATIENCE)
                .failFast(() -> assertThat(run.isRunning()).as(run::err).isTrue())
                .until(moment);
        killFlink();
        run.fails();
    }

    private void write(AtomicBoolean wanted) {
        Random random = new Random(5);
        while (wanted.get()) {
            IntSupplier id = () -> 1 + random.nextInt(ROWS + 1000);
            inMysql(
                    "UPDATE o SET amount = amount + 1, state = 'paid' WHERE id IN (%d, %d)"
                            .formatted(id.getAsInt(), id.getAsInt()),
                    "DELETE FROM o WHERE id = " + id.getAsInt(),
                    "REPLACE INTO o VALUES (%d, 7.5, 'new')".formatted(id.getAsInt()),
                    "UPDATE IGNORE o SET id = %d WHERE id = %d".formatted(id.getAsInt(), id.getAsInt()));
            Pause.of(Duration.ofMillis(30));
        }
    }

    @Test
    @Tag("long")
    void theExampleJoinsOrdersToHivesCustomersAndHistory() throws IOException {
        Path example = Invocation.ROOT.resolve("examples/orders-cdc");
        mysql.run(Files.readString(example.resolve("mysql.sql")).strip().split(";"));
        skep("run", example.resolve("hive.sql").toString(), "--mode", "batch").succeeds();
        Invocation run = skep(
                        "run",
                        example.resolve("orders.sql").toString(),
                        FAST,
                        "--var=host=127.0.0.1",
                        "--var=port=" + mysql.port(),
                        "--var=user=" + TestMysql.USER,
                        "--var=password=" + TestMysql.PASSWORD)
                .awaitProgress("INSERT INTO orders_wide");
        String query = "SELECT id, city, state, dt FROM orders_wide";
        String archived = "1\t北京\tdone\t2019-11-11";

        awaitRows(run, query, archived, "2\tOslo\tshipped\t2024-04-30", "3\t北京\tnew\t2024-05-01");
        mysql.run(
                "UPDATE shop.orders SET state = 'paid', customer_id = 1, placed = '2024-05-02' WHERE id = 3",
                "DELETE FROM shop.orders WHERE id = 2");
        awaitRows(run, query, archived, "3\tOslo\tpaid\t2024-05-02");
        run.interrupt().succeeds();
    }

    @Test
    @Tag("long")
    void shardsAreRefusedUnlessTheKeyTellsThemApartOrIsGlobal() throws IOException {
        inMysql(
                "CREATE TABLE o1 (id INT PRIMARY KEY)",
                "CREATE TABLE o2 LIKE o1",
                "INSERT INTO o1 VALUES (1)",
                "INSERT INTO o2 VALUES (1), (2)");
        sql("""
                CREATE TABLE ${t} (id INT PRIMARY KEY NOT ENFORCED, shard STRING);
                CREATE TABLE ${t}_wide (id INT, shard STRING, PRIMARY KEY (id, shard) NOT ENFORCED)
                """);
        String shards = source("shard STRING METADATA FROM 'table_name' VIRTUAL, id INT", "")
                .replace("= 'o')", "= 'o[0-9]')");

        assertThat(skep(
                                "run",
                                script(shards.replaceFirst("shard .* VIRTUAL,", "")
                                        + "INSERT INTO ${t} SELECT id, 'all' FROM o"))
                        .fails())
                .contains("can match several tables", "scan.keys-are-global");
        for (String mixing : List.of(
                "",
                "WHERE shard = 'o1' OR id > 0",
                "WHERE id > 1 OR (shard = 'o1' AND id > 0)",
                "WHERE shard = 'o1' UNION ALL SELECT id, shard FROM o WHERE shard = 'o2'")) {
            assertThat(skep("run", script(shards + "INSERT INTO ${t} SELECT id, shard FROM o " + mixing))
                            .fails())
                    .contains("error[KEY_REQUIRED]", "Make shard a part of the table's key");
        }

        assertThat(skep(
                                "run",
                                script(
                                        shards
                                                + "INSERT INTO ${t}_wide SELECT a.id, a.shard FROM o a JOIN o b ON a.id = b.id + 1"))
                        .fails())
                .contains("Flink keeps their rows by the source's own key");

        Invocation run = skep("run", script(shards + """
                INSERT INTO ${t}_wide SELECT id, UPPER(shard) FROM o;
                INSERT INTO ${t} SELECT id, shard FROM o /*+ OPTIONS('scan.keys-are-global' = 'true') */ WHERE id > 1;
                INSERT INTO ${t} /*+ OPTIONS('sink.accept-dropped-deletes' = 'true') */ SELECT id, shard FROM o WHERE shard = 'o1' AND (id < 5 OR MOD(id, 2) = 0)
                """), FAST);
        awaitRows(run, "SELECT * FROM ${t}_wide", "1\tO1", "1\tO2", "2\tO2");
        awaitRows(run, "SELECT * FROM ${t}", "1\to1", "2\to2");
        run.interrupt().succeeds();
    }

    @Test
    @Tag("long")
    void aJoinInACompiledPlanWinsOverVersions() throws IOException {
        inMysql(
                "CREATE TABLE o (id INT PRIMARY KEY, partner INT, v INT)",
                "INSERT INTO o VALUES (1, 2, 0), (2, NULL, 9), (3, NULL, 3)");
        sql("CREATE TABLE ${t} (id INT PRIMARY KEY NOT ENFORCED, v INT) TBLPROPERTIES ('sink.version-column' = 'v')");
        Invocation run = skep(
                "run",
                script(source("id INT, partner INT, v INT", "") + """
                COMPILE PLAN '%1$s' FOR INSERT INTO ${t} SELECT a.id, b.v FROM o a JOIN o b ON a.partner = b.id;
                EXECUTE PLAN '%1$s'
                """.formatted(directory.resolve("plan.json"))),
                FAST);
        awaitRows(run, "SELECT * FROM ${t}", "1\t9");

        inMysql("UPDATE o SET partner = 3 WHERE id = 1");

        awaitRows(run, "SELECT * FROM ${t}", "1\t3");
        run.interrupt().succeeds();
    }
}
