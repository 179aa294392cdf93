package dev.skep.flink.recovery;

import static dev.skep.flink.recovery.Pipeline.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.metastore.HiveTransaction;
import dev.skep.core.metastore.Snapshots;
import dev.skep.core.metastore.TableLock;
import dev.skep.core.table.TableName;
import dev.skep.flink.Session;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.MetastoreProxy;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("long")
class OutageIT {
    private static final Map<String, String> IMPATIENT = Map.of(
            "hive.txn.timeout", "12s",
            "hive.timedout.txn.reaper.start", "1s",
            "hive.timedout.txn.reaper.interval", "2s",
            "metastore.acid.housekeeper.interval", "2s");

    @TempDir
    Path state;

    @ParameterizedTest
    @EnumSource
    void aJobKilledBetweenCheckpointAndCommitLosesNoPartitionHoweverLongItIsDown(HiveRelease release)
            throws IOException {
        try (TestHive hive = TestHive.start(release, IMPATIENT)) {
            for (boolean outlastsTimeout : new boolean[] {false, true}) {
                try (Session session = new Session(hive, hive.newDatabase());
                        MetastoreProxy proxy = new MetastoreProxy(hive);
                        Pipeline pipeline = new Pipeline(session, state.resolve(session.database))) {
                    pipeline.catalogOption("metastore", proxy.uri());
                    long transaction = killBeforeCommit(pipeline.start(2).send(1), proxy);
                    assertThat(session.inHive("SHOW PARTITIONS t")).isEmpty();
                    if (outlastsTimeout) {
                        Snapshots snapshots = new Snapshots(session.metastore);
                        patiently()
                                .pollInterval(Duration.ofSeconds(1))
                                .until(() -> !snapshots.transactions().open().contains(transaction));
                    }

                    proxy.mend();
                    pipeline.restore(pipeline.lastCheckpoint(), 2).commit(2);

                    assertThat(session.inHive("SHOW PARTITIONS t")).containsExactly("p=0", "p=1");
                    pipeline.assertRowsUpTo(2);
                }
            }
        }
    }

    /** The commit waits for a lock, and then loses its line. Returns the transaction that it leaves open. */
    private static long killBeforeCommit(Job job, MetastoreProxy proxy) {
        Session session = job.pipeline().session;
        try (HiveTransaction obstacle = HiveTransaction.forWriting(session.metastore, "obstacle")) {
            obstacle.lock(TableLock.toRemove(new TableName(session.database, "t")));
            job.checkpoint().join();
            long transaction = patiently()
                    .until(() -> transactionOnRecord(job.pipeline()), Optional::isPresent)
                    .orElseThrow();
            proxy.cut();
            job.cancel();
            return transaction;
        }
    }

    private static Optional<Long> transactionOnRecord(Pipeline pipeline) {
        return pipeline.staged().stream()
                .map(file -> file.getFileName().toString())
                .filter(name -> name.startsWith("txn"))
                .map(name -> Long.valueOf(name.substring("txn".length(), name.indexOf('_'))))
                .findFirst();
    }
}
