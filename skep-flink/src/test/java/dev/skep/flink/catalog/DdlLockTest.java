package dev.skep.flink.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.ErrorCode;
import dev.skep.core.metastore.HiveTransaction;
import dev.skep.core.metastore.TableLock;
import dev.skep.core.table.TableName;
import dev.skep.flink.OnBothHives;
import dev.skep.flink.Session;

class DdlLockTest {
    @OnBothHives
    void aTableIsNotDroppedUnderAQueryNorAlteredUnderACommit(Session session) {
        session.sql(
                "CREATE CATALOG hasty WITH ('type'='hive', 'metastore'='%s', 'default-database'='%s',"
                                .formatted(session.hive.metastoreUri(), session.database)
                        + " 'flink.hive.lock-acquire-timeout'='100 ms')",
                "USE CATALOG hasty",
                "CREATE TABLE t (n INT) PARTITIONED BY (p STRING)",
                "ALTER TABLE t ADD PARTITION (p = 'a')");
        TableName table = new TableName(session.database, "t");

        try (HiveTransaction other = HiveTransaction.forWriting(session.metastore, "nightly report")) {
            other.lock(TableLock.toRead(table));
            session.sql("ALTER TABLE t SET ('owner.team'='ads')");
            session.assertRefused("DROP TABLE t", ErrorCode.LOCK_TIMEOUT, "nightly report");
            session.assertRefused("ALTER TABLE t DROP PARTITION (p = 'a')", ErrorCode.LOCK_TIMEOUT, "nightly report");
        }
        try (HiveTransaction other = HiveTransaction.forWriting(session.metastore, "slow commit")) {
            other.allocateWriteId(table);
            other.lock(TableLock.toInsert(table, true));
            session.assertRefused("ALTER TABLE t SET ('owner.team'='web')", ErrorCode.LOCK_TIMEOUT, "slow commit");
        }

        assertThat(session.sql("DROP TABLE t", "SHOW TABLES")).isEmpty();
    }
}
