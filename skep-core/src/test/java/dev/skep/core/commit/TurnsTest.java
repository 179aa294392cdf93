package dev.skep.core.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.core.HiveSettings;
import dev.skep.core.TestTable;
import dev.skep.core.batch.CommitSettings;
import dev.skep.core.batch.CommitStep;
import dev.skep.core.batch.WriteKind;
import dev.skep.core.key.TableKey;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.MetastoreProxy;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TurnsTest {
    private static final int JOBS = 3;
    private static final int COMMITS = 3;

    @ParameterizedTest
    @EnumSource
    void jobsThatUpsertOnePartitionAtOnceAreNeverAborted(HiveRelease release) {
        TestTable table = new TestTable(TestHive.of(release));
        table.append("p=a", IntStream.range(0, JOBS).toArray());
        AtomicInteger attempts = new AtomicInteger();

        IntStream.range(0, JOBS)
                .mapToObj(key -> CompletableFuture.runAsync(
                        () -> upsert(table.withOwnStaging(), key, attempts), task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);

        assertThat(attempts).hasValue(JOBS * COMMITS);
        assertThat(table.inHive()).containsExactly(0, 1, 2);
    }

    private static void upsert(TestTable table, int key, AtomicInteger attempts) {
        try (Committer job = table.upserter(step -> attempts.addAndGet(step == CommitStep.OPENED ? 1 : 0))) {
            for (int commit = 0; commit < COMMITS; commit++) {
                table.commit(job, table.stage(1, "p=a", key));
            }
        }
    }

    @Test
    void aRestoreEndsTheTurnOfAJobThatWasKilled() throws IOException {
        TestTable table = new TestTable(TestHive.of(HiveRelease.HIVE_4_0));
        SinkState checkpoint;
        try (Committer job = table.upserter(step -> {}, "killed")) {
            job.add(table.stage(1, "p=a", 1));
            checkpoint = job.checkpoint(1);
        }
        try (MetastoreProxy proxy = new MetastoreProxy(table.hive);
                Committer job = table.upserterThrough(proxy, step -> {
                    proxy.cut();
                    throw new AssertionError("killed");
                })) {
            assertThatThrownBy(() -> job.restore(checkpoint)).hasMessage("killed");
        }

        HiveSettings impatient = table.settings.with("flink.hive.lock-acquire-timeout", "1s");
        WriteKind byKey = new WriteKind.Upsert(1, new TableKey(List.of("n"), null));
        CommitSettings settings = new CommitSettings(impatient, table.table, table.staging, false, byKey, step -> {});
        try (Committer other = new Committer(settings, "other")) {
            assertThatThrownBy(() -> table.commit(other, table.stage(2, "p=a", 2)))
                    .hasMessageContainingAll("LOCK_TIMEOUT", "turn to commit to " + table.table.name());
        }
        try (Committer successor = table.upserter(step -> {}, "unused")) {
            successor.restore(checkpoint);
        }
        assertThat(table.inSkep()).containsExactly(1);
        assertThat(table.hive.query("SHOW LOCKS")).noneMatch(lock -> lock.contains("commit to " + table.table.name()));
    }
}
