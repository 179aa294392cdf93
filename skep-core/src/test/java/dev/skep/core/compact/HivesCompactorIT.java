package dev.skep.core.compact;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.skep.core.HiveSettings;
import dev.skep.core.TestTable;
import dev.skep.core.metastore.CompactionEntry;
import dev.skep.core.metastore.CompactionKind;
import dev.skep.core.metastore.CompactionQueue;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Partitions;
import dev.skep.core.table.TableName;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Under which paths Hive's own compactor loses rows, which is where Skep must keep it away. */
@Tag("long")
class HivesCompactorIT {
    private static final String ESCAPED = "a b:%41#?,";

    /** Returns the states that the requests end in. */
    private static List<String> compactAll(TestHive hive, TableName table, CompactionKind type) {
        try (MetastoreConnection metastore = new MetastoreConnection(HiveSettings.ofMetastore(hive.metastoreUri()))) {
            CompactionQueue queue = new CompactionQueue(metastore);
            List<String> partitions = new Partitions(metastore, table).names();
            partitions.forEach(partition -> queue.request(table, partition, type, null));
            return await().atMost(Duration.ofMinutes(3))
                    .pollInterval(Duration.ofMillis(500))
                    .until(
                            () -> partitions.stream()
                                    .flatMap(partition -> queue.of(table, partition).stream())
                                    .map(CompactionEntry::state)
                                    .toList(),
                            List.of("succeeded", "failed", "refused")::containsAll);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "HIVE_4_0, default, MAJOR, true",
        "HIVE_4_0, default, MINOR, true",
        "HIVE_4_0, insert_only, MAJOR, false",
        "HIVE_3_1, default, MAJOR, false",
        "HIVE_3_1, insert_only, MAJOR, false"
    })
    void hive4LosesFullAcidRowsUnderAPathThatIsNotAscii(
            HiveRelease release, String kind, CompactionKind type, boolean loses) {
        TestHive hive = TestHive.of(release);
        TableName table = new TableName(hive.newDatabase(), "t");
        String insert = "INSERT INTO %s PARTITION (p) VALUES (1, '%s'), (2, 'é北')".formatted(table, ESCAPED);
        hive.execute(
                ("CREATE TABLE %s (n INT) PARTITIONED BY (p STRING) STORED AS ORC"
                                + " TBLPROPERTIES ('transactional'='true', 'transactional_properties'='%s')")
                        .formatted(table, kind),
                insert,
                insert);

        List<String> states = compactAll(hive, table, type);

        assertThat(hive.query("SELECT n FROM " + table))
                .as("after %s", states)
                .containsExactlyInAnyOrderElementsOf(loses ? List.of("1", "1") : List.of("1", "1", "2", "2"));
    }

    /** Without buckets, or with any other delta, the job fails on the garbled path. */
    @Test
    void hive3LosesTheDeletesOfABucketedTable() {
        TestHive hive = TestHive.of(HiveRelease.HIVE_3_1);
        TableName table = new TableName(hive.newDatabase(), "t");
        hive.execute(
                "CREATE TABLE " + table + " (n INT) PARTITIONED BY (p STRING) CLUSTERED BY (n) INTO 1 BUCKETS"
                        + " STORED AS ORC TBLPROPERTIES ('transactional'='true')",
                "INSERT OVERWRITE TABLE " + table + " PARTITION (p='北京') VALUES (1), (2), (3)",
                "DELETE FROM " + table + " WHERE n = 1",
                "DELETE FROM " + table + " WHERE n = 2");

        List<String> states = compactAll(hive, table, CompactionKind.MINOR);

        assertThat(hive.query("SELECT n FROM " + table)).as("after %s", states).containsExactly("1", "2", "3");
    }

    @ParameterizedTest
    @EnumSource
    void onceSkepHasWrittenSuchAPathHiveCompactsOnlyWhatSkepAllows(HiveRelease release) {
        TestTable table = new TestTable(TestHive.of(release));
        table.hive.execute("ALTER TABLE " + table.table.name() + " SET TBLPROPERTIES ('no_auto_compaction'='true')");
        for (int n = 0; n < 4; n++) {
            table.append(n < 2 ? "p=北京" : "p=a", n);
        }

        assertThat(compactAll(table.hive, table.table.name(), CompactionKind.MAJOR))
                .containsExactly("failed", "failed");
        table.compact("p=a", true);

        table.awaitDirectories("p=a", 1);
        assertThat(table.inHive()).containsExactly(0, 1, 2, 3);
    }
}
