package dev.skep.core.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.core.HiveSettings;
import dev.skep.core.TestTable;
import dev.skep.core.batch.CommitSettings;
import dev.skep.core.batch.CommitStep;
import dev.skep.core.ledger.LedgerTable;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.testing.MetastoreProxy;
import dev.skep.testing.TestHive;
import dev.skep.testing.TestTrino;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.functional.RemoteIterators;

/**
 * A sink that has committed the row 1, and whose next checkpoint is complete and not yet committed. It
 * holds the rows 2 to 4, in partitions with awkward names. The sink reaches the metastore through a proxy.
 */
final class FaultyJob implements AutoCloseable {
    static final List<Integer> BEFORE = List.of(1);
    static final List<Integer> AFTER = List.of(1, 2, 3, 4);

    /** Nothing catches it, so no clean-up runs but what needs the metastore, which is out of reach. */
    private static final class Killed extends Error {}

    final TestTable table;
    final MetastoreProxy proxy;
    final SinkState checkpoint;

    FaultyJob(TestHive hive) {
        table = new TestTable(hive);
        // An aborted attempt is enough for that Hive to compact.
        hive.excuseCleanerRacesIn(table.table.name().database());
        proxy = new MetastoreProxy(hive);
        try (Committer committer = table.committer()) {
            committer.add(table.stage(1, "p=MixedCase", 1));
            committer.checkpoint(1);
            committer.commitThrough(1);
            committer.add(table.stage(2, "p=MixedCase", 2));
            committer.add(table.stage(2, "p=a%2Fb%3A c", 3));
            committer.add(table.stage(2, "p=__HIVE_DEFAULT_PARTITION__", 4));
            checkpoint = committer.checkpoint(2);
        }
    }

    /** Commits the checkpoint, and runs the action on first reaching the step. */
    void commit(CommitStep step, Runnable action) {
        HiveSettings settings = table.settingsAt(proxy.uri()).with("hive.metastore.client.connect.retry.delay", "10ms");
        AtomicBoolean reached = new AtomicBoolean();
        try (Committer committer = new Committer(
                new CommitSettings(settings, table.table, table.staging, false, current -> {
                    if (current == step && !reached.getAndSet(true)) {
                        action.run();
                    }
                }),
                "unused")) {
            committer.restore(checkpoint);
        }
        assertThat(reached).as("reached " + step).isTrue();
    }

    void crashAt(CommitStep step) {
        assertThatThrownBy(() -> commit(step, () -> {
                    proxy.cut();
                    throw new Killed();
                }))
                .isInstanceOf(Killed.class);
    }

    /** What a restart from the checkpoint does. */
    void restart() {
        try (Committer committer = table.committer()) {
            committer.restore(checkpoint);
        }
    }

    void assertRows(Object context, List<Integer> rows) {
        assertThat(table.inHive()).as("Hive, " + context).isEqualTo(rows);
        assertThat(table.inSkep()).as("Skep, " + context).isEqualTo(rows);
        if (TestTrino.isWanted()) {
            assertThat(TestTrino.query(table.hive, table.table.name().database(), "SELECT n FROM t"))
                    .as("Trino, " + context)
                    .map(Integer::valueOf)
                    .containsExactlyInAnyOrderElementsOf(rows);
        }
    }

    List<Path> staged() {
        try {
            Path root = table.staging.files().getParent();
            return table.storage.exists(root)
                    ? RemoteIterators.toList(table.storage.of(root).listFiles(root, true)).stream()
                            .map(FileStatus::getPath)
                            .toList()
                    : List.of();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Hive's initiator would go through every table that a test has left, every two seconds. */
    @Override
    public void close() throws IOException {
        proxy.close();
        try (MetastoreConnection metastore = new MetastoreConnection(table.settings)) {
            Tables tables = new Tables(metastore);
            tables.drop(table.table.name(), true);
            tables.drop(LedgerTable.nameFor("skep_sys", table.table.name()), true);
        }
    }
}
