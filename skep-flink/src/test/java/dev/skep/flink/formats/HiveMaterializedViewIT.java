package dev.skep.flink.formats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.ErrorCode;
import dev.skep.flink.OnBothHives;
import dev.skep.flink.Session;
import dev.skep.testing.HiveRelease;
import org.junit.jupiter.api.Tag;

/** Hive rebuilds a view from the new rows alone if it believes that none has gone. */
@Tag("long")
class HiveMaterializedViewIT {
    private static final String QUERY = "SELECT k, sum(v) AS total FROM t GROUP BY k";

    @OnBothHives
    void aViewGoesStaleAndIsRebuiltAfterEveryKindOfWrite(Session session) {
        session.sql(
                "CREATE TABLE t (id INT, k INT, v INT)" + Session.ACID, "INSERT INTO t VALUES (1, 1, 10), (2, 2, 20)");
        session.inHive(
                "CREATE MATERIALIZED VIEW totals STORED AS ORC TBLPROPERTIES ('transactional' = 'true') AS " + QUERY);
        assertOutdated(session, "No");

        assertRebuilt(session, "INSERT INTO t VALUES (3, 1, 5)", "1\t15", "2\t20");
        assertRebuilt(session, "UPDATE t SET k = 1 WHERE id = 2", "1\t35");
        assertRebuilt(session, "INSERT OVERWRITE t VALUES (4, 4, 4)", "4\t4");
        session.assertRefused("INSERT INTO totals VALUES (1, 1)", ErrorCode.UNSUPPORTED_TABLE, "materialized view");
    }

    private static void assertRebuilt(Session session, String write, String... rows) {
        session.sql(write);
        assertOutdated(session, "Yes");
        assertThat(session.inHive(QUERY)).as(write).containsExactlyInAnyOrder(rows);
        session.inHive("ALTER MATERIALIZED VIEW totals REBUILD");
        assertOutdated(session, "No");
        assertThat(session.inHive("SELECT * FROM totals")).as(write).containsExactlyInAnyOrder(rows);
        assertThat(session.query("SELECT * FROM totals")).as(write).containsExactlyInAnyOrder(rows);
    }

    /** Hive 3.1 does not say. */
    private static void assertOutdated(Session session, String answer) {
        if (session.hive.release() == HiveRelease.HIVE_4_0) {
            assertThat(String.join("\n", session.inHive("DESCRIBE FORMATTED totals")))
                    .containsPattern("Outdated for Rewriting:\\s+" + answer);
        }
    }
}
