package dev.skep.flink.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.skep.core.HiveSettings;
import dev.skep.core.batch.CommitSettings;
import dev.skep.core.batch.CommitStep;
import dev.skep.core.batch.StagedFile;
import dev.skep.core.batch.Staging;
import dev.skep.core.batch.WriteKind;
import dev.skep.core.commit.Committer;
import dev.skep.core.key.TableKey;
import dev.skep.core.metastore.HiveTransaction;
import dev.skep.core.metastore.TableLock;
import dev.skep.core.orc.OrcFiles;
import dev.skep.core.orc.PlainWriter;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.TableName;
import dev.skep.flink.OnBothHives;
import dev.skep.flink.Session;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestTrino;
import java.io.IOException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/** Trino shares no code with Hive or with orc-core, so it is a second witness of what Skep writes. */
@EnabledIf(value = "dev.skep.testing.TestTrino#isWanted", disabledReason = "the profile trino is off")
class TrinoIT {
    private static final int COUNT = 15_000;

    private static List<String> inTrino(Session session, String sql) {
        return TestTrino.query(session.hive, session.database, sql);
    }

    @OnBothHives
    void deletedAndReplacedRowsAreGoneBeforeAnyCompaction(Session session) {
        session.sql(
                "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v INT) DISTRIBUTED BY (v) INTO 4 BUCKETS",
                "INSERT INTO t VALUES (5, 1), (7, 1)",
                "INSERT INTO t VALUES (6, 1), (7, 2)",
                "DELETE FROM t WHERE id = 5");

        assertThat(inTrino(session, "SELECT * FROM t")).containsExactlyInAnyOrder("6\t1", "7\t2");
    }

    /** Skep has already chosen the row to delete when Trino replaces it. */
    @OnBothHives
    void aCommitThatTrinosUpdateOvertakesStartsOver(Session session) throws IOException {
        deleteFirstKey(session, () -> inTrino(session, "UPDATE t SET v = 2"));

        assertThat(session.inHive("SELECT * FROM t")).containsExactly("2\t2");
        session.sql("INSERT INTO t VALUES (2, 3)");
        assertThat(session.inHive("SELECT * FROM t")).containsExactly("2\t3");
    }

    /** A lock on another table holds Trino's statement up until the row is deleted. Hive 4 would let it through. */
    @Test
    void hive3AbortsTrinosUpdateThatACommitOvertakes() throws IOException {
        List<CompletableFuture<List<String>>> update = new ArrayList<>();
        try (Session session = new Session(HiveRelease.HIVE_3_1)) {
            session.sql("CREATE TABLE gate (v INT)" + Session.ACID, "INSERT INTO gate VALUES (2)");
            try (HiveTransaction gate = HiveTransaction.forWriting(session.metastore, "hold Trino up")) {
                gate.lock(TableLock.toRemove(new TableName(session.database, "gate")));
                deleteFirstKey(session, () -> {
                    update.add(CompletableFuture.supplyAsync(
                            () -> inTrino(session, "UPDATE t SET v = (SELECT max(v) FROM gate)"),
                            task -> new Thread(task).start()));
                    await().atMost(Duration.ofMinutes(5))
                            .until(() ->
                                    session.inHive("SHOW LOCKS gate").toString().contains("WAITING"));
                });
            }

            assertThatThrownBy(update.get(0)::join).hasMessageFindingMatch("write conflict|already aborted");
            assertThat(session.inHive("SELECT * FROM t")).containsExactly("2\t1");
        }
    }

    /** Makes the table t with the keys 1 and 2, and deletes 1. The action runs once, just before that is published. */
    private static void deleteFirstKey(Session session, Runnable meanwhile) throws IOException {
        session.sql("CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, v INT)", "INSERT INTO t VALUES (1, 1), (2, 1)");
        HiveSettings settings = HiveSettings.ofMetastore(session.hive.metastoreUri());
        HiveTable table = HiveTable.of(session.definition("t"), session.metastore.version());
        Staging staging = Staging.besideTable(table);
        OrcFiles orc = new OrcFiles(new Storage(settings), table);
        Path keys = staging.newFile(OptionalLong.empty());
        try (PlainWriter writer = orc.createPlain(keys)) {
            VectorizedRowBatch batch = orc.newBatch();
            ((LongColumnVector) batch.cols[0]).vector[batch.size++] = 1;
            writer.addRowBatch(batch);
        }
        AtomicBoolean first = new AtomicBoolean(true);
        Consumer<CommitStep> race = step -> {
            if (step == CommitStep.STAMPED && first.getAndSet(false)) {
                meanwhile.run();
            }
        };
        WriteKind byKey = new WriteKind.Upsert(1, new TableKey(List.of("id"), null));
        try (Committer job = new Committer(new CommitSettings(settings, table, staging, false, byKey, race), "race")) {
            job.add(new StagedFile("", 0, keys.toString(), 1, StagedFile.Content.DELETED_KEYS));
            job.commitWholeInput();
        }
    }

    /** Only Hive 4 lets a client be the worker. Checks the rows after each kind of compaction. */
    private static void compactBySkep(Session session, String table, Runnable check) {
        if (session.hive.release() != HiveRelease.HIVE_4_0) {
            return;
        }
        session.hive.excuseCleanerRacesIn(session.database);
        session.sql(
                ("CREATE CATALOG IF NOT EXISTS own WITH ('type'='hive', 'metastore'='%s', 'default-database'='%s',"
                                + " 'compaction-worker'='skep')")
                        .formatted(session.hive.metastoreUri(), session.database),
                "USE CATALOG own");
        for (String type : List.of("minor", "major")) {
            assertThat(session.query("CALL sys.compact('%s', '', '%s')".formatted(table, type)))
                    .singleElement()
                    .asString()
                    .endsWith("skep");
            assertThat(inTrino(session, "SELECT DISTINCT \"$path\" FROM " + table))
                    .isNotEmpty()
                    .allMatch(path -> path.matches(
                            ".*/%s_[0-9_]+v\\d+/bucket_\\d+".formatted(type.equals("minor") ? "delta" : "base")));
            check.run();
        }
        session.sql("USE CATALOG hive");
    }

    @OnBothHives
    void everyPrimitiveTypeReadsAsTrinoWouldParseIt(Session session) {
        session.numbers("once", 1, 1000);
        session.sql("CREATE TABLE t " + ColumnTypesTest.PRIMITIVES + Session.ACID);
        for (List<String> rows : List.of(ColumnTypesTest.ROWS.subList(0, 2), ColumnTypesTest.ROWS.subList(2, 5))) {
            session.sql(rows.stream()
                    .map(row -> ColumnTypesTest.select(row, true))
                    .collect(Collectors.joining(" UNION ALL ", "INSERT INTO t ", "")));
        }
        List<String> expected = inTrino(
                session,
                ColumnTypesTest.ROWS.stream()
                        .map(row -> ColumnTypesTest.select(row, false)
                                .replace("AS FLOAT", "AS REAL")
                                .replace("AS STRING", "AS VARCHAR")
                                .replace("AS BINARY", "AS VARBINARY")
                                .replace("AS TIMESTAMP", "AS TIMESTAMP(9)"))
                        .collect(Collectors.joining(" UNION ALL ")));
        assertThat(expected)
                .hasSize(5)
                .anyMatch(row -> row.contains("北京 😀"))
                .anyMatch(row -> row.contains("1582-10-04\t1500-02-28 12:00:00"));

        Runnable check = () -> {
            assertThat(inTrino(session, "SELECT * FROM t")).containsExactlyInAnyOrderElementsOf(expected);
            assertThat(inTrino(session, "SELECT id FROM t WHERE dt = DATE '0001-01-01'"))
                    .containsExactly("2");
            assertThat(inTrino(session, "SELECT id FROM t WHERE x = '北京 😀'")).containsExactly("1");
        };
        check.run();
        compactBySkep(session, "t", check);
    }

    @OnBothHives
    void nestedValuesKeepEmptyApartFromNull(Session session) {
        session.sql(
                "CREATE TABLE t (id INT, a ARRAY<STRUCT<k:STRING,n:INT>>, m MAP<STRING,ARRAY<INT>>,"
                        + " s STRUCT<d:DATE,p:DECIMAL(4,1)>)" + Session.ACID,
                "INSERT INTO t SELECT 1, ARRAY[ROW(CAST('京' AS STRING), 1), ROW(CAST(NULL AS STRING), 2)],"
                        + " MAP['é', ARRAY[3, 4]], ROW(DATE '2020-01-02', 1.5)",
                "INSERT INTO t (id) VALUES (3)",
                "INSERT INTO t SELECT 2, ARRAY_SLICE(a, 5), MAP_FROM_ARRAYS(ARRAY_SLICE(MAP_KEYS(m), 5),"
                        + " ARRAY_SLICE(MAP_VALUES(m), 5)), s FROM t WHERE id = 1");

        Runnable check = () -> assertThat(
                        inTrino(
                                session,
                                "SELECT id, json_format(CAST(a AS JSON)), json_format(CAST(m AS JSON)), json_format(CAST(s AS JSON)) FROM t"))
                .containsExactlyInAnyOrder(
                        "1\t[{\"k\":\"京\",\"n\":1},{\"k\":null,\"n\":2}]\t{\"é\":[3,4]}\t{\"d\":\"2020-01-02\",\"p\":1.5}",
                        "2\t[]\t{}\t{\"d\":\"2020-01-02\",\"p\":1.5}",
                        "3\tNULL\tNULL\tNULL");
        check.run();
        compactBySkep(session, "t", check);
    }

    @OnBothHives
    void emptyBucketsAndRepeatedInsertsAreFoundInEveryKindOfTable(Session session) {
        for (String storage : List.of(Session.ACID, Session.INSERT_ONLY, " STORED AS PARQUET")) {
            String table = "t" + storage.length();
            session.sql("CREATE TABLE %s (id INT) CLUSTERED BY (id) INTO 8 BUCKETS%s".formatted(table, storage));
            assertThat(inTrino(session, "SELECT id FROM " + table)).as(storage).isEmpty();

            session.sql(
                    "INSERT INTO %s VALUES (1), (2)".formatted(table),
                    "INSERT INTO %s /*+ OPTIONS('sink.parallelism'='16') */ VALUES (1)".formatted(table));

            String ones = "SELECT id FROM %s WHERE id = 1".formatted(table);
            assertThat(inTrino(session, "SELECT id FROM " + table))
                    .as(storage)
                    .containsExactlyInAnyOrder("1", "1", "2");
            assertThat(inTrino(session, ones)).as(storage).containsExactly("1", "1");
            assertThat(session.inHive(ones)).as(storage).containsExactly("1", "1");
        }
    }

    @OnBothHives
    void anOverwriteWithNoRowsHidesTheOldOnes(Session session) {
        session.sql(
                "CREATE TABLE t (n INT) PARTITIONED BY (p INT)" + Session.ACID,
                "INSERT INTO t VALUES (1, 1), (2, 2)",
                "INSERT OVERWRITE t PARTITION (p = 1) SELECT n FROM t WHERE n < 0");

        assertThat(inTrino(session, "SELECT n FROM t")).containsExactly("2");
    }

    @OnBothHives
    void bucketsOfManyStripesAreFoundByTheirKeysInBothVersions(Session session) throws IOException {
        session.numbers("numbers", COUNT, 1_000_000);
        for (int version = 1; version <= 2; version++) {
            String table = "t" + version;
            String insert = "INSERT INTO " + table + " SELECT n, CAST(n AS STRING) || 'é京',"
                    + " TIMESTAMPADD(DAY, -40 * n, DATE '2024-01-01') FROM numbers WHERE MOD(n, 2) = ";
            session.sql(
                    ("CREATE TABLE %s (n INT, s STRING, d DATE) CLUSTERED BY (n, s, d) INTO 5 BUCKETS STORED AS ORC"
                                    + " TBLPROPERTIES ('transactional'='true', 'bucketing_version'='%d',"
                                    + " 'orc.stripe.row.count'='100', 'orc.rows.between.memory.checks'='100')")
                            .formatted(table, version),
                    insert + 0,
                    insert + 1);
            try (Reader file = OrcFile.createReader(
                    new Path(session.directory(table) + "/delta_0000001_0000001_0000/bucket_00000"),
                    OrcFile.readerOptions(new Configuration()))) {
                assertThat(file.getStripes()).hasSizeGreaterThan(1);
            }
            assertNumbers(session, table, n -> true);

            if (session.hive.release() == HiveRelease.HIVE_4_0) {
                // Trino overlooks the files of Hive 4's deletes, but not those that Skep merges them into.
                session.inHive("DELETE FROM " + table + " WHERE n % 3 = 0");
                compactBySkep(session, table, () -> assertNumbers(session, table, n -> n % 3 != 0));
            }
        }
    }

    /** With the whole key given, Trino opens only the bucket that its own hash picks. */
    private static void assertNumbers(Session session, String table, IntPredicate live) {
        assertThat(inTrino(session, "SELECT * FROM %s ORDER BY n".formatted(table)))
                .isEqualTo(IntStream.rangeClosed(1, COUNT)
                        .filter(live)
                        .mapToObj(n -> "%d\t%dé京\t%s".formatted(n, n, day(n)))
                        .toList());
        List<Integer> keys = List.of(1, 20, 303, 1000, 2501, 4000, 14_998, 15_000);
        String lookups = keys.stream()
                .map(n ->
                        "SELECT n FROM %s WHERE n = %d AND s = '%dé京' AND d = DATE '%s'".formatted(table, n, n, day(n)))
                .collect(Collectors.joining(" UNION ALL "));
        assertThat(inTrino(session, lookups))
                .map(Integer::valueOf)
                .containsExactlyInAnyOrderElementsOf(
                        keys.stream().filter(live::test).toList());
    }

    private static LocalDate day(int n) {
        return LocalDate.of(2024, 1, 1).minusDays(40L * n);
    }
}
