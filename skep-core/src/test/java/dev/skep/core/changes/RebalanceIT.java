package dev.skep.core.changes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.TestTable;
import dev.skep.core.commit.Committer;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Hive 4's REBALANCE gives rows new ids. It needs a Hive that compacts by queries. */
@Tag("long")
class RebalanceIT {
    @Test
    void keysAreFoundUnderTheirNewIdsAndAStreamGivesThePartitionAgain() throws IOException {
        try (TestHive hive = TestHive.start(HiveRelease.HIVE_4_0, Map.of("hive.compactor.crud.query.based", "true"))) {
            TestTable table = new TestTable(hive);
            hive.excuseCleanerRacesIn(table.table.name().database());
            table.append("p=a", 1, 2, 3, 4);
            table.append("p=a", 5, 6);
            try (Committer job = table.upserter(step -> {});
                    Reading changes = new Reading(table)) {
                changes.round();
                table.commit(job, table.stageDeletes(1));
                String ids = "SELECT n, ROW__ID FROM " + table.table.name();
                List<String> before = hive.query(ids);

                hive.execute("ALTER TABLE %s PARTITION (p = 'a') COMPACT 'rebalance' CLUSTERED INTO 2 BUCKETS AND WAIT"
                        .formatted(table.table.name()));
                assertThat(before).doesNotContainAnyElementsOf(hive.query(ids + " WHERE n IN (3, 6)"));
                table.commit(job, table.stage(1, "p=b", 3), table.stageDeletes(6));

                assertThat(changes.round())
                        .containsExactlyInAnyOrder("-1", "-2", "-3", "-4", "-5", "-6", "+2", "+3", "+4", "+5");
            }
            assertThat(hive.query("SELECT concat(n, p) FROM " + table.table.name()))
                    .containsExactlyInAnyOrder("2a", "3b", "4a", "5a");
        }
    }
}
