package dev.skep.flink.sink;

import static org.apache.flink.types.RowKind.DELETE;
import static org.apache.flink.types.RowKind.INSERT;
import static org.apache.flink.types.RowKind.UPDATE_AFTER;
import static org.apache.flink.types.RowKind.UPDATE_BEFORE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.core.ErrorCode;
import dev.skep.flink.OnBothHives;
import dev.skep.flink.Session;
import dev.skep.flink.recovery.FeedFactory;
import dev.skep.testing.HiveRelease;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a write by key must not lose: other columns, deletes, a query's own updates, and the key's uniqueness. */
class KeyedWritesIT {
    private static final String KEY = "PRIMARY KEY (id) DISABLE NOVALIDATE RELY";
    private static final String VERSIONED = " TBLPROPERTIES ('sink.version-column'='v')";

    private static RowData row(RowKind kind, int id, @Nullable Integer a, @Nullable Integer v) {
        return GenericRowData.ofKind(kind, id, a, v);
    }

    private static void changes(Session session, String insert, RowData... changes) {
        try (Session streaming = session.streaming()) {
            streaming.sql(FeedFactory.ofChanges("src", "id INT, a INT, v INT", List.of(changes)), insert);
        }
    }

    private static void upserts(Session session, String insert, RowData... changes) {
        try (Session streaming = session.streaming()) {
            streaming.sql(
                    FeedFactory.ofUpserts("src", "id INT PRIMARY KEY NOT ENFORCED, a INT, v INT", List.of(changes)),
                    insert);
        }
    }

    @Test
    void aListOfColumnsLeavesTheOthersAndThePartitionAlone() {
        try (Session session = new Session(HiveRelease.HIVE_4_0)) {
            session.sql(
                    "CREATE TABLE o (id INT, a INT, note STRING, v INT, " + KEY + ") PARTITIONED BY (dt STRING)"
                            + VERSIONED,
                    "INSERT INTO o VALUES (1, 1, 'one', 5, 'd1'), (2, 2, 'two', 5, 'd1'), (3, 3, 'three', 5, 'd2')",
                    "INSERT INTO o (a, id) VALUES (10, 1)");
            assertThat(session.query("SHOW PARTITIONS o")).containsExactlyInAnyOrder("dt=d1", "dt=d2");

            changes(
                    session,
                    "INSERT INTO o (id, a, v) SELECT * FROM src",
                    row(UPDATE_AFTER, 1, 0, 4),
                    row(UPDATE_BEFORE, 2, 2, 5),
                    row(UPDATE_AFTER, 2, 20, 6),
                    row(UPDATE_BEFORE, 2, 20, 6),
                    row(UPDATE_AFTER, 2, 21, 7),
                    row(DELETE, 3, 3, 5),
                    row(INSERT, 3, 30, 6));

            assertThat(session.query("SELECT * FROM o"))
                    .containsExactlyInAnyOrder("1\t10\tone\t5\td1", "2\t21\ttwo\t7\td1", "3\t30\tNULL\t6\tNULL");
        }
    }

    @OnBothHives
    @Tag("long")
    void keptColumnsOfEveryTypeReachHiveInTheirBucket(Session session) {
        session.inHive(
                "CREATE TABLE o (id INT, a INT, b STRING, d DECIMAL(9,2), w DECIMAL(38,10), f FLOAT, c CHAR(4),"
                        + " day DATE, ts TIMESTAMP, bin BINARY, ok BOOLEAN,"
                        + " n ARRAY<STRUCT<x:DECIMAL(5,1),m:MAP<STRING,ARRAY<INT>>>>)"
                        + " PARTITIONED BY (p STRING, q INT) CLUSTERED BY (a, b) INTO 5 BUCKETS STORED AS ORC"
                        + " TBLPROPERTIES ('transactional'='true', 'sink.primary-key'='id')",
                "INSERT INTO o PARTITION (p = 'a/b', q = 1) SELECT pos, pos, IF(pos % 9 = 0, NULL, concat('é', pos)),"
                        + " pos / 4, -1234567890123456789.5, 0.1, 'ab', DATE '1900-01-02',"
                        + " TIMESTAMP '1960-01-01 00:00:00.123456789', CAST('' AS BINARY), pos % 2 = 0,"
                        + " array(named_struct('x', CAST(pos AS DECIMAL(5,1)), 'm', map('k', array(pos, NULL, 3))),"
                        + " named_struct('x', CAST(NULL AS DECIMAL(5,1)), 'm', map('l', array(1), 'm', array(2))))"
                        + " FROM (SELECT posexplode(split(space(6999), ' '))) s");
        String others = "SELECT id, b, d, w, f, c, day, ts, hex(bin), ok, n, p FROM o";
        List<String> before = session.inHive(others).stream().sorted().toList();

        session.sql("INSERT INTO o PARTITION (q = 2) (id, a) SELECT id, a + 1 FROM o WHERE id > 0");

        assertThat(session.inHive(others).stream().sorted().toList())
                .hasSize(7000)
                .isEqualTo(before);
        assertThat(session.query("SELECT q, count(*), sum(a - id) FROM o GROUP BY q"))
                .containsExactlyInAnyOrder("1\t1\t0", "2\t6999\t6999");
        assertThat(session.inHive("SELECT id FROM o WHERE"
                        + " (shiftright(ROW__ID.bucketid, 16) & 4095) <> pmod(murmur_hash(a, b) & 2147483647, 5)"))
                .isEmpty();
    }

    @Test
    void aListOfColumnsNeedsTheKeyAndTheColumnsThatAreNotNull() {
        try (Session session = new Session(HiveRelease.HIVE_4_0)) {
            session.sql("CREATE TABLE o (id INT, a INT NOT NULL, v INT) TBLPROPERTIES ('sink.primary-key'='id')");
            session.assertRefused("INSERT INTO o (a) VALUES (1)", ErrorCode.KEY_REQUIRED, "leaves out id");
            assertThatThrownBy(() -> session.sql("INSERT INTO o (id, v) VALUES (1, 1)"))
                    .hasMessageContaining("Column 'a' has no default value");
            assertThatThrownBy(() -> changes(session, "INSERT INTO o (id, a) SELECT id, sum(a) FROM src GROUP BY id"))
                    .hasStackTraceContaining("a would become NULL");
        }
    }

    /** The smallest buffer fills with the first halves of updates that a filter has cut in two. */
    @Test
    @Tag("long")
    void anUpdateThatFillsTheBufferIsNoDelete() {
        try (Session session = new Session(HiveRelease.HIVE_4_0)) {
            session.numbers("numbers", 2000, 1_000_000);
            session.sql(
                    "CREATE TABLE o (id INT, a INT, v INT, " + KEY + ") TBLPROPERTIES ('sink.buffer-size'='64kb')",
                    "INSERT INTO o SELECT n, 0, n FROM numbers");
            List<RowData> changes = new ArrayList<>();
            IntStream.rangeClosed(1, 2000).forEach(id -> {
                changes.add(row(UPDATE_BEFORE, id, 0, null));
                if (id % 2 == 0) {
                    changes.add(row(UPDATE_AFTER, id, 1, null));
                }
            });

            changes(session, "INSERT INTO o (id, a) SELECT id, a FROM src", changes.toArray(RowData[]::new));

            assertThat(session.query("SELECT count(*), sum(a), count(v) FROM o"))
                    .containsExactly("1000\t1000\t1000");
        }
    }

    @Test
    void aQueryThatTakesARowBackClearsOnlyItsOwnColumns() {
        try (Session session = new Session(HiveRelease.HIVE_4_0)) {
            session.sql(
                    "CREATE TABLE o (id INT, total INT, note STRING, " + KEY + ")",
                    "INSERT INTO o VALUES (1, 0, 'one'), (2, 0, 'two'), (3, 0, CAST(NULL AS STRING))");

            changes(
                    session,
                    "INSERT INTO o (id, total) SELECT id, sum(a) FROM src GROUP BY id",
                    row(INSERT, 1, 1, 0),
                    row(UPDATE_BEFORE, 1, 1, 0),
                    row(UPDATE_AFTER, 1, 10, 0),
                    row(INSERT, 2, 2, 0),
                    row(DELETE, 2, 2, 0),
                    row(INSERT, 3, 3, 0),
                    row(DELETE, 3, 3, 0));

            assertThat(session.query("SELECT * FROM o")).containsExactlyInAnyOrder("1\t10\tone", "2\tNULL\ttwo");
        }
    }

    @Test
    void aQuerysOwnUpdatesWinOverVersions() {
        try (Session session = new Session(HiveRelease.HIVE_4_0)) {
            session.sql("CREATE TABLE o (id INT, n BIGINT, v INT, " + KEY + ")" + VERSIONED);

            changes(
                    session,
                    "INSERT INTO o SELECT id, count(*), max(v) FROM src GROUP BY id",
                    row(INSERT, 1, 0, 1),
                    row(INSERT, 1, 0, 9),
                    row(DELETE, 1, 0, 9),
                    row(INSERT, 2, 0, 9),
                    row(DELETE, 2, 0, 9),
                    row(INSERT, 2, 0, 3));

            assertThat(session.query("SELECT * FROM o")).containsExactlyInAnyOrder("1\t1\t1", "2\t1\t3");
        }
    }

    @Test
    @Tag("long")
    void versionsChooseAmongAJoinsRowsAndAmongTheLatestRowsOfALog() {
        try (Session session = new Session(HiveRelease.HIVE_4_0);
                Session streaming = session.streaming()) {
            session.sql(
                    "CREATE TABLE o (id INT, a INT, v INT, " + KEY + ")" + VERSIONED,
                    "CREATE TABLE log (id INT, a INT, v INT)",
                    "INSERT INTO log VALUES (1, 0, 2), (2, 0, 9)");

            changes(
                    session,
                    "INSERT INTO o SELECT s.* FROM src s JOIN log ON s.id = log.id",
                    row(INSERT, 1, 1, 5),
                    row(INSERT, 1, 2, 9),
                    row(INSERT, 1, 3, 3),
                    row(DELETE, 1, 2, 9));
            for (String order : List.of("v", "PROCTIME()")) {
                streaming.sql("INSERT INTO o SELECT id, a, v FROM (SELECT *, ROW_NUMBER() OVER"
                        + " (PARTITION BY id ORDER BY %s DESC) AS nth FROM log) WHERE nth = 1".formatted(order));
            }

            assertThat(session.query("SELECT * FROM o")).containsExactlyInAnyOrder("1\t1\t5", "2\t0\t9");
        }
    }

    @Test
    void theLatestRowsOfALogAreLateWhateverItCallsTheVersion() {
        try (Session session = new Session(HiveRelease.HIVE_4_0);
                Session streaming = session.streaming()) {
            session.sql(
                    "CREATE TABLE o (id INT, a INT, v BIGINT, " + KEY + ")" + VERSIONED,
                    "INSERT INTO o VALUES (1, 0, 9)");

            streaming.sql(
                    "INSERT INTO o SELECT id, a, seq FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY seq DESC) n"
                            + " FROM (VALUES (3, 1, 1), (3, 2, 2)) log (seq, id, a)) WHERE n = 1");

            assertThat(session.query("SELECT * FROM o")).containsExactlyInAnyOrder("1\t0\t9", "2\t2\t3");
        }
    }

    @Test
    void aRankingInACompiledPlanWinsOverVersions() throws Exception {
        try (Session session = new Session(HiveRelease.HIVE_4_0);
                Session streaming = session.streaming()) {
            session.sql("CREATE TABLE o (id INT, a INT, v INT, " + KEY + ")" + VERSIONED);

            streaming
                    .flink
                    .compilePlanSql(
                            "INSERT INTO o SELECT id, a, v FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY a DESC) n"
                                    + " FROM (VALUES (1, 1, 9), (1, 2, 3), (2, 1, 1)) log (id, a, v)) WHERE n = 1")
                    .execute()
                    .await();

            assertThat(session.query("SELECT * FROM o")).containsExactlyInAnyOrder("1\t2\t3", "2\t1\t1");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {KEY, "PRIMARY KEY (id) DISABLE NOVALIDATE"})
    void aJoinThatOnlyInsertsLeavesVersionsInForce(String key) {
        try (Session session = new Session(HiveRelease.HIVE_4_0);
                Session streaming = session.streaming()) {
            session.sql(
                    "CREATE TABLE o (id INT, a INT, v INT, " + key + ")" + VERSIONED, "INSERT INTO o VALUES (1, 0, 9)");

            streaming.sql("INSERT INTO o SELECT k.id, a, v FROM (VALUES (1, 7, 1), (2, 8, 2), (2, 9, 1)) log (id, a, v)"
                    + " JOIN (VALUES (1), (2)) k (id) ON log.id = k.id");

            assertThat(session.query("SELECT * FROM o")).containsExactlyInAnyOrder("1\t0\t9", "2\t8\t2");
        }
    }

    @Test
    void aSourcesSecondInsertReplacesTheFirst() {
        try (Session session = new Session(HiveRelease.HIVE_4_0)) {
            session.sql("CREATE TABLE o (id INT, a INT, tag STRING, " + KEY + ")");

            changes(
                    session,
                    "INSERT INTO o SELECT id, a, UUID() FROM src",
                    row(INSERT, 1, 1, 0),
                    row(INSERT, 1, 1, 0),
                    row(DELETE, 1, 1, 0),
                    row(INSERT, 2, 1, 0),
                    row(INSERT, 2, 2, 0),
                    row(DELETE, 2, 2, 0),
                    row(INSERT, 3, 1, 0),
                    row(INSERT, 3, 2, 0));

            assertThat(session.query("SELECT id, a FROM o")).containsExactly("3\t2");
        }
    }

    /** A savepoint has the state of one ChangelogNormalize, so a second would start empty. */
    @Test
    void sinksShareTheStateOfAnUpsertSourceAlsoInACompiledPlan() throws Exception {
        try (Session session = new Session(HiveRelease.HIVE_4_0);
                Session streaming = session.streaming()) {
            session.sql(
                    "CREATE TABLE o (id INT, a INT, v INT, " + KEY + ")",
                    "CREATE TABLE p (id INT, a INT, v INT, " + KEY + ")" + VERSIONED,
                    "INSERT INTO p VALUES (1, 1, 5)");
            streaming.sql(FeedFactory.ofUpserts(
                    "src",
                    "id INT PRIMARY KEY NOT ENFORCED, a INT, v INT",
                    List.of(
                            row(DELETE, 1, null, null),
                            row(UPDATE_AFTER, 2, 1, 1),
                            row(UPDATE_AFTER, 2, 0, 2),
                            row(UPDATE_AFTER, 3, 1, 1))));
            StatementSet both = streaming
                    .flink
                    .createStatementSet()
                    .addInsertSql("INSERT INTO o SELECT id, a + 1, v FROM src WHERE a > 0")
                    .addInsertSql("INSERT INTO p SELECT id, a + 1, v FROM src WHERE a > 0");

            assertThat(both.explain(ExplainDetail.JSON_EXECUTION_PLAN))
                    .containsOnlyOnce("\"type\" : \"ChangelogNormalize");
            both.compilePlan().execute().await();

            assertThat(session.query("SELECT * FROM o UNION ALL SELECT * FROM p"))
                    .containsExactly("3\t2\t1", "3\t2\t1");
        }
    }

    /** The planner keeps its ChangelogNormalize for the filter, and for any key that it does not know. */
    @Test
    void bareKeysDeleteRowsThatTheJobHasNotSeen() {
        try (Session session = new Session(HiveRelease.HIVE_4_0)) {
            session.sql(
                    "CREATE TABLE o (id BIGINT, a INT, v INT, PRIMARY KEY (id) DISABLE NOVALIDATE)" + VERSIONED,
                    "INSERT INTO o VALUES (1, 1, 5), (2, 1, 5), (3, 1, 5)");

            upserts(
                    session,
                    "INSERT INTO o SELECT id, a + 1, v FROM src WHERE a > 0",
                    row(DELETE, 1, null, null),
                    row(UPDATE_AFTER, 1, 1, 4),
                    row(UPDATE_AFTER, 2, 1, 4),
                    row(DELETE, 2, null, null),
                    row(UPDATE_AFTER, 3, 7, 6));

            assertThat(session.query("SELECT * FROM o")).containsExactly("3\t8\t6");
            assertThatThrownBy(() -> upserts(session, "INSERT INTO o SELECT a, id, v FROM src"))
                    .hasStackTraceContaining("could not delete the rows that");
        }
    }

    @ParameterizedTest
    @Tag("long")
    @ValueSource(strings = {"RELY", "NORELY"})
    void bareKeysPassAFilterAndAUnion(String trait) {
        try (Session session = new Session(HiveRelease.HIVE_4_0)) {
            session.sql(
                    "CREATE TABLE o (id INT, a INT, v INT, PRIMARY KEY (id) DISABLE NOVALIDATE " + trait + ")",
                    "CREATE TABLE by_a (id INT, a INT, PRIMARY KEY (a) DISABLE NOVALIDATE " + trait + ")",
                    "INSERT INTO o VALUES (1, 1, 0), (2, 1, 0), (3, 1, 0)");

            upserts(session, "INSERT INTO o SELECT * FROM src WHERE a > 0", row(DELETE, 1, null, null));
            upserts(
                    session,
                    "INSERT INTO o SELECT * FROM src UNION ALL SELECT 9, 9, 9",
                    row(DELETE, 2, null, null),
                    row(UPDATE_AFTER, 4, 4, 0),
                    row(DELETE, 4, null, null));
            upserts(session, "INSERT INTO by_a SELECT id, a FROM src", row(UPDATE_AFTER, 1, 1, 0));
            upserts(
                    session,
                    "INSERT INTO by_a /*+ OPTIONS('sink.accept-dropped-deletes'='true') */ SELECT id, a FROM src",
                    row(UPDATE_AFTER, 2, 2, 0),
                    row(DELETE, 5, null, null));

            assertThat(session.query("SELECT id FROM o")).containsExactlyInAnyOrder("3", "9");
            assertThat(session.query("SELECT id FROM by_a")).containsExactlyInAnyOrder("1", "2");
        }
    }

    @Test
    void anOverwriteCannotLeaveAKeyTwice() {
        try (Session session = new Session(HiveRelease.HIVE_4_0)) {
            session.sql(
                    "CREATE TABLE o (id INT, " + KEY + ") PARTITIONED BY (p STRING)",
                    "INSERT OVERWRITE o VALUES (1, 'a'), (2, 'b')");

            session.assertFails(
                    "INSERT OVERWRITE o VALUES (3, 'c'), (3, 'd')", ErrorCode.DUPLICATE_KEY, "the key id = 3 twice");
            session.assertFails("INSERT OVERWRITE o VALUES (2, 'a')", ErrorCode.DUPLICATE_KEY, "already, in p=b");
            session.sql("INSERT OVERWRITE o VALUES (2, 'a'), (1, 'b')");

            assertThat(session.query("SELECT * FROM o")).containsExactlyInAnyOrder("2\ta", "1\tb");
        }
    }

    @Test
    void tablesThatShareASourceEachGetTheLastRowOfTheirOwnKey() {
        try (Session session = new Session(HiveRelease.HIVE_4_0)) {
            String rows = IntStream.range(0, 700)
                    .mapToObj(n -> "%d\u0001%d\u0001%d\n".formatted(n % 10, n % 7, n))
                    .collect(Collectors.joining());
            session.sql(
                    "CREATE TABLE s (a INT, b INT, n INT) STORED AS TEXTFILE TBLPROPERTIES ('transactional'='false')",
                    "CREATE TABLE bucketed (a INT, b INT, n INT) CLUSTERED BY (n) INTO 4 BUCKETS" + Session.ACID,
                    "CREATE TABLE by_a (a INT, b INT, n INT)" + Session.ACID,
                    "CREATE TABLE by_b (a INT, b INT, n INT)" + Session.ACID);
            session.put("s", "rows", rows);

            session.sql("""
                    EXECUTE STATEMENT SET BEGIN
                    INSERT INTO bucketed /*+ OPTIONS('sink.parallelism'='3') */ SELECT * FROM s;
                    INSERT INTO by_a /*+ OPTIONS('sink.parallelism'='3', 'sink.primary-key'='a') */ SELECT * FROM s;
                    INSERT INTO by_b /*+ OPTIONS('sink.parallelism'='3', 'sink.primary-key'='b') */ SELECT * FROM s;
                    END""");

            assertThat(session.query("SELECT COUNT(*), MIN(n) FROM by_a UNION ALL SELECT COUNT(*), MIN(n) FROM by_b"))
                    .containsExactlyInAnyOrder("10\t690", "7\t693");
        }
    }
}
