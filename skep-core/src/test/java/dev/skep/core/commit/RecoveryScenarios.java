package dev.skep.core.commit;

import static dev.skep.core.commit.FaultyJob.AFTER;
import static dev.skep.core.commit.FaultyJob.BEFORE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.skep.core.HiveSettings;
import dev.skep.core.TestTable;
import dev.skep.core.batch.CommitSettings;
import dev.skep.core.batch.CommitStep;
import dev.skep.core.batch.Staging;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.ledger.CommitAttempt;
import dev.skep.core.ledger.Ledger;
import dev.skep.core.ledger.LedgerTable;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Snapshots;
import dev.skep.core.read.ReadSession;
import dev.skep.core.read.ReadSplit;
import dev.skep.core.read.RowFilter;
import dev.skep.core.read.SplitSizes;
import dev.skep.core.table.TableName;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Faults during a commit, against a Hive that soon times transactions out, cleans up and forgets them. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class RecoveryScenarios {
    private static final Duration PATIENCE = Duration.ofMinutes(4);
    private static final Map<String, String> IMPATIENT = Map.of(
            "hive.txn.timeout",
            "12s",
            "hive.compactor.check.interval",
            "2s",
            "hive.compactor.abortedtxn.threshold",
            "0",
            "hive.compactor.worker.threads",
            "2",
            "metastore.compactor.clean.aborts.using.cleaner",
            "true",
            "hive.timedout.txn.reaper.start",
            "1s",
            "hive.timedout.txn.reaper.interval",
            "2s",
            "metastore.acid.housekeeper.interval",
            "2s",
            "metastore.acid.txn.cleaner.interval",
            "2s");

    private final TestHive hive;

    RecoveryScenarios(HiveRelease release) {
        hive = TestHive.start(release, IMPATIENT);
    }

    @AfterAll
    void stopHive() {
        hive.close();
    }

    private IdSnapshot transactions() {
        try (MetastoreConnection metastore = new MetastoreConnection(HiveSettings.ofMetastore(hive.metastoreUri()))) {
            return new Snapshots(metastore).transactions();
        }
    }

    /** Waits until Hive no longer knows that the jobs' attempts did not commit. */
    private void awaitForgotten(Stream<FaultyJob> jobs) {
        List<Long> attempts = jobs.flatMap(job -> job.staged().stream())
                .flatMap(file -> CommitAttempt.parse(file.getName()).stream())
                .map(CommitAttempt::transaction)
                .toList();
        assertThat(attempts).isNotEmpty();
        // Hive 4 never forgets its newest transaction.
        hive.newDatabase();
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofSeconds(1))
                .until(() -> attempts.stream().allMatch(transactions()::isCommitted));
    }

    private static List<Integer> rowsAfterCrashAt(CommitStep step) {
        return step.compareTo(CommitStep.COMMITTED) >= 0 ? AFTER : BEFORE;
    }

    @Test
    void aCrashAtAnyStepShowsAllOrNothingAndARestartCommitsOnce() throws IOException {
        for (CommitStep step : CommitStep.values()) {
            try (FaultyJob job = new FaultyJob(hive)) {
                job.crashAt(step);
                job.assertRows(step, rowsAfterCrashAt(step));

                job.restart();

                job.assertRows(step, AFTER);
                assertThat(job.staged()).as(step.name()).isEmpty();
            }
        }
    }

    @Test
    void anOutageThatOutlastsHivesMemoryLosesAndDoublesNothing() throws IOException {
        Map<CommitStep, FaultyJob> jobs = new EnumMap<>(CommitStep.class);
        for (CommitStep step : CommitStep.values()) {
            jobs.put(step, new FaultyJob(hive));
            jobs.get(step).crashAt(step);
        }

        awaitForgotten(jobs.values().stream());

        for (CommitStep step : CommitStep.values()) {
            try (FaultyJob job = jobs.get(step)) {
                job.assertRows(step, rowsAfterCrashAt(step));
                job.restart();
                job.assertRows(step, AFTER);
            }
        }
    }

    @Test
    void aLostReplyToAnyCallCommitsOnce() throws IOException {
        for (String call : List.of(
                "lock",
                "get_open_txns",
                "get_valid_write_ids",
                "add_partitions_req",
                "add_dynamic_partitions",
                "heartbeat",
                "commit_txn")) {
            try (FaultyJob job = new FaultyJob(hive)) {
                job.commit(CommitStep.OPENED, () -> job.proxy.loseReplyTo(call));

                assertThat(job.proxy.hasLostTheReply()).as(call).isTrue();
                job.assertRows(call, AFTER);
                assertThat(job.staged()).as(call).isEmpty();
            }
        }
    }

    @Test
    void aZombieThatWakesAfterItsSuccessorAddsNothing() throws IOException {
        for (CommitStep step : CommitStep.values()) {
            try (FaultyJob job = new FaultyJob(hive)) {
                job.commit(step, job::restart);

                job.assertRows(step, AFTER);
            }
        }
    }

    @Test
    void aZombieThatHiveHasForgottenTakesItsFilesBack() throws IOException {
        try (FaultyJob job = new FaultyJob(hive)) {
            job.commit(CommitStep.PUBLISHED, () -> {
                job.proxy.cut();
                awaitForgotten(Stream.of(job));
                job.proxy.mend();
            });

            job.assertRows("woken", AFTER);
        }
    }

    @Test
    void aMarkerThatArrivesAfterHiveHasForgottenIsNotBelieved() throws IOException {
        try (FaultyJob alone = new FaultyJob(hive);
                FaultyJob shared = new FaultyJob(hive)) {
            alone.crashAt(CommitStep.PUBLISHED);
            shared.crashAt(CommitStep.PUBLISHED);
            awaitForgotten(Stream.of(alone, shared));
            publishMarkerLate(alone);
            publishMarkerLate(shared);
            TestTable table = shared.table;
            try (Committer other = new Committer(
                    new CommitSettings(
                            table.settings, table.table, Staging.besideTable(table.table), false, step -> {}),
                    "other")) {
                other.add(table.stage(1, "p=MixedCase", 9));
                other.commitWholeInput();
            }

            alone.restart();
            alone.assertRows("withdrawn", AFTER);

            assertThatThrownBy(shared::restart).hasMessageContaining("which never happened");
            hive.execute("TRUNCATE TABLE " + LedgerTable.nameFor("skep_sys", table.table.name()));
            try (Committer advised = table.committer(true, step -> {})) {
                advised.restore(shared.checkpoint);
            }
            shared.assertRows("as advised", List.of(1, 2, 3, 4, 9));
        }
    }

    /** The last thing that a committer does if it wakes from a long freeze, and then dies. */
    private static void publishMarkerLate(FaultyJob job) throws IOException {
        TestTable table = job.table;
        CommitAttempt attempt = new CommitAttempts(table.storage, table.staging.attempts(job.checkpoint.sinkId()))
                .list()
                .get(0);
        try (MetastoreConnection metastore = new MetastoreConnection(table.settings)) {
            new Ledger(table.storage, LedgerTable.getOrCreate(metastore, table.table.name(), table.staging))
                    .publish(attempt);
        }
    }

    @Test
    void ofTwoJobsFromOneSavepointOnlyOneGoesOn() throws IOException {
        try (FaultyJob job = new FaultyJob(hive);
                Committer first = job.table.committer();
                Committer second = job.table.committer()) {
            first.restore(job.checkpoint);
            second.restore(job.checkpoint);
            for (Committer each : List.of(first, second)) {
                each.add(job.table.stage(3, "p=MixedCase", 5));
                each.checkpoint(3);
            }

            first.commitThrough(3);

            assertThatThrownBy(() -> second.commitThrough(3)).hasMessageContaining("error[STATE_DIVERGED]");
            job.assertRows("rivals", List.of(1, 2, 3, 4, 5));
        }
    }

    @Test
    void anOverwriteThatOvertakesACommitDoesNotHideItsRows() throws IOException {
        try (FaultyJob job = new FaultyJob(hive)) {
            job.commit(
                    CommitStep.OPENED,
                    () -> hive.execute("INSERT OVERWRITE TABLE " + job.table.table.name()
                            + " PARTITION (p='MixedCase') VALUES (9)"));

            job.assertRows("overwritten", List.of(2, 3, 4, 9));
        }
    }

    @Test
    void statisticsTakenDuringACommitDoNotOutliveIt() throws IOException {
        try (FaultyJob job = new FaultyJob(hive)) {
            String table = job.table.table.name().toString();
            job.commit(
                    CommitStep.STAMPED,
                    () -> hive.execute("ANALYZE TABLE " + table + " PARTITION (p='MixedCase') COMPUTE STATISTICS"));

            assertThat(hive.query("SELECT count(*) FROM " + table + " WHERE p = 'MixedCase'"))
                    .containsExactly("2");
        }
    }

    @Test
    void aLedgerThatWasAlteredAndCompactedStillStopsAReplay() throws IOException {
        try (FaultyJob job = new FaultyJob(hive)) {
            TableName ledger = LedgerTable.nameFor("skep_sys", job.table.table.name());
            hive.execute("ALTER TABLE " + ledger + " SET TBLPROPERTIES ('" + "skep.compact-every" + "'='2')");
            job.crashAt(CommitStep.CLEANED);
            if (hive.release() == HiveRelease.HIVE_4_0) {
                hive.execute("ALTER TABLE " + ledger + " COMPACT 'major'");
            }
            await().atMost(PATIENCE)
                    .pollInterval(Duration.ofSeconds(1))
                    .until(() -> hive.query("SHOW COMPACTIONS").stream()
                            .anyMatch(row -> row.contains(ledger.table()) && row.contains("succeeded")));

            try (Committer committer = job.table.committer()) {
                committer.restore(job.checkpoint);
                committer.add(job.table.stage(3, "p=MixedCase", 5));
                committer.checkpoint(3);
                committer.commitThrough(3);
            }

            job.assertRows("compacted", List.of(1, 2, 3, 4, 5));
        }
    }

    @Test
    void whatARestoreDependsOnIsMissedAloud() throws IOException {
        try (FaultyJob job = new FaultyJob(hive)) {
            Path file = job.staged().get(0);
            Path aside = new Path(file.getParent(), "aside");
            job.table.storage.rename(file, aside);
            assertThatThrownBy(job::restart).hasMessageContaining("error[STAGED_FILE_MISSING]");
            job.assertRows("without a file", BEFORE);
            job.table.storage.rename(aside, file);

            String table = job.table.table.name().toString();
            hive.execute("ALTER TABLE " + table + " CHANGE n m INT");
            assertThatThrownBy(job::restart).hasMessageContaining("error[SCHEMA_CHANGED]");
            hive.execute("ALTER TABLE " + table + " CHANGE m n INT", "ALTER TABLE " + table + " ADD COLUMNS (x INT)");
            job.restart();
            job.assertRows("mended", AFTER);

            hive.execute("DROP TABLE " + LedgerTable.nameFor("skep_sys", job.table.table.name()));
            assertThatThrownBy(job::restart).hasMessageContaining("was dropped or put back");
        }
        try (FaultyJob job = new FaultyJob(hive)) {
            String table = job.table.table.name().toString();
            await().until(() -> System.currentTimeMillis() / 1000 > job.table.table.createTime());
            hive.execute(
                    "DROP TABLE " + table,
                    "CREATE TABLE " + table + " (n INT) PARTITIONED BY (p STRING) STORED AS ORC"
                            + " TBLPROPERTIES ('transactional'='true')");

            assertThatThrownBy(job::restart).hasMessageContaining("error[TABLE_REPLACED]");
            assertThat(job.table.inHive()).isEmpty();
        }
    }

    @Test
    void aCommitOutlivesARestartOfTheMetastoreAndASlowStep() throws IOException {
        try (FaultyJob job = new FaultyJob(hive)) {
            job.commit(CommitStep.STAMPED, () -> {
                List<Long> open = transactions().open();
                await().during(Duration.ofSeconds(16))
                        .atMost(PATIENCE)
                        .until(() -> transactions().open().stream().anyMatch(open::contains));
                hive.killMetastore();
                hive.startMetastore();
            });

            job.assertRows("restarted", AFTER);
        }
    }

    @Test
    void aSecondAddressIsUsedWhenTheFirstFails() throws IOException {
        try (FaultyJob job = new FaultyJob(hive)) {
            HiveSettings both = job.table.settingsAt(job.proxy.uri() + "," + hive.metastoreUri());
            try (Committer committer = new Committer(
                    new CommitSettings(both, job.table.table, job.table.staging, false, step -> job.proxy.cut()),
                    "unused")) {
                committer.restore(job.checkpoint);
            }

            job.assertRows("failed over", AFTER);
        }
    }

    @Test
    void aReaderThatLostItsTransactionFailsAndSkipsNothing() throws IOException {
        try (FaultyJob job = new FaultyJob(hive)) {
            job.restart();
            try (ReadSession session = new ReadSession(job.table.settingsAt(job.proxy.uri()))) {
                List<ReadSplit> splits =
                        session.read(job.table.table, RowFilter.ANY).plan(new SplitSizes(1 << 20, 0));
                job.proxy.cut();

                hive.execute("ALTER TABLE " + job.table.table.name() + " PARTITION (p='MixedCase') COMPACT 'major'");

                await().atMost(PATIENCE)
                        .untilAsserted(() -> assertThatThrownBy(
                                        () -> assertThat(job.table.read(splits)).isEqualTo(AFTER))
                                .hasMessageContaining("error[SNAPSHOT_GONE]"));
                job.proxy.mend();
            }
        }
    }

    @Test
    void theRowsBelowAKilledOverwriteOutliveHivesCleaner() {
        TestTable table = new TestTable(hive);
        hive.excuseCleanerRacesIn(table.table.name().database());
        OverwriteCommitTest.write(table, false, "a", step -> {}, 1);
        assertThatThrownBy(() -> OverwriteCommitTest.write(
                        table,
                        true,
                        "killed",
                        step -> {
                            if (step == CommitStep.MARKED) {
                                throw new StackOverflowError();
                            }
                        },
                        2))
                .isInstanceOf(StackOverflowError.class);
        OverwriteCommitTest.write(table, false, "b", step -> {}, 3);

        hive.execute("ALTER TABLE " + table.table.name() + " PARTITION (p = 'a') COMPACT 'major'");
        var first = new org.apache.hadoop.fs.Path(table.table.location(), "p=a/delta_0000001_0000001_0000");
        await().atMost(PATIENCE).pollInterval(Duration.ofSeconds(1)).until(() -> !table.storage.exists(first));

        assertThat(table.inHive()).containsExactly(1, 3).isEqualTo(table.inSkep());
    }
}
