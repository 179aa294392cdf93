package dev.skep.core.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.skep.core.TestTable;
import dev.skep.core.commit.Committer;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ReadSessionTest {
    private static void commit(TestTable table, Committer committer, int number, String partition) {
        committer.add(table.stage(number, partition, number));
        committer.checkpoint(number);
        committer.commitThrough(number);
    }

    @ParameterizedTest
    @EnumSource(HiveRelease.class)
    void theCleanerWaitsForAReadAndLaterTablesSeeTheSameMoment(HiveRelease release) {
        TestTable table = new TestTable(TestHive.of(release));
        Path firstDelta = new Path(table.table.location(), "p=Mixed/delta_0000001_0000001_0000");
        try (Committer committer = table.committer();
                ReadSession session = new ReadSession(table.settings)) {
            commit(table, committer, 1, "p=Mixed");
            commit(table, committer, 2, "p=Mixed");
            List<ReadSplit> splits = session.read(table.table, RowFilter.ANY).plan(new SplitSizes(1 << 20, 0));

            commit(table, committer, 3, "p=later");
            table.hive.execute("ALTER TABLE " + table.table.name() + " PARTITION (p='Mixed') COMPACT 'major' AND WAIT");

            await().during(Duration.ofSeconds(3)).until(() -> table.storage.exists(firstDelta));
            assertThat(table.read(splits)).containsExactly(1, 2);
            assertThat(table.read(session.read(table.table, RowFilter.ANY).plan(new SplitSizes(1 << 20, 0))))
                    .containsExactly(1, 2);
        }

        await().atMost(Duration.ofMinutes(1)).until(() -> !table.storage.exists(firstDelta));
        assertThat(table.inSkep()).containsExactly(1, 2, 3);
    }
}
