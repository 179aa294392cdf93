package dev.skep.core.upsert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.skep.core.TestTable;
import dev.skep.core.batch.CommitPosition;
import dev.skep.core.batch.CommitSettings;
import dev.skep.core.batch.CommitStep;
import dev.skep.core.batch.ReadBasis;
import dev.skep.core.batch.StagedBatch;
import dev.skep.core.batch.StagedFile;
import dev.skep.core.batch.WriteKind;
import dev.skep.core.commit.Committer;
import dev.skep.core.commit.SinkState;
import dev.skep.core.key.KeyRules;
import dev.skep.core.key.TableKey;
import dev.skep.core.layout.BucketFiles;
import dev.skep.core.orc.RowId;
import dev.skep.core.table.TableName;
import dev.skep.core.table.TableShape;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.MetastoreProxy;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Commits by the key n, while others change the table. */
class UpsertCommitTest {
    private static List<String> rows(TestTable table) {
        return table.hive.query("SELECT concat(n, p) FROM " + table.table.name()).stream()
                .sorted()
                .toList();
    }

    @ParameterizedTest
    @EnumSource
    void onlyNewRowsAreReadWhoeverWritesOrCompacts(HiveRelease release) {
        TestTable table = new TestTable(TestHive.of(release));
        table.append("p=a", IntStream.range(0, 1000).toArray());
        try (Committer job = table.upserter(step -> {})) {
            job.readKeys();
            assertThat(job.keysRead()).isEqualTo(1000);
            table.commit(job, table.stage(1, "p=a", 1, 2), table.stageDeletes(3));
            table.append("p=a", 2, 2000);
            table.commit(job, table.stage(1, "p=a", 4));
            table.compact("p=a", true);
            table.commit(job, table.stageDeletes(IntStream.range(4, 1000).toArray()), table.stage(1, "p=a", 2, 2000));

            assertThat(job.keysRead()).isEqualTo(1000 + 2 + 2 + 1 + 2);
        }
        // Hive 3 lists the files before it locks them.
        table.awaitDirectories("p=a", 3);
        assertThat(rows(table)).containsExactly("0a", "1a", "2000a", "2a");
    }

    @ParameterizedTest
    @EnumSource
    void aRowOfAHigherWriteIdIsReplacedToo(HiveRelease release) {
        TestTable table = new TestTable(TestHive.of(release));
        AtomicInteger attempts = new AtomicInteger();
        try (Committer job = table.upserter(step -> {
            if (step == CommitStep.OPENED && attempts.getAndIncrement() == 0) {
                table.append("p=a", 1, 2);
            }
        })) {
            table.commit(job, table.stage(1, "p=b", 1));
        }
        assertThat(attempts).hasValue(2);
        assertThat(rows(table)).containsExactly("1b", "2a");
    }

    @ParameterizedTest
    @EnumSource
    void keysAreFoundAfterRowsHaveGoneWithoutDeleteEvents(HiveRelease release) {
        TestTable table = new TestTable(TestHive.of(release));
        TableName name = table.table.name();
        try (Committer job = table.upserter(step -> {})) {
            table.commit(job, table.stage(1, "p=a", 1, 2), table.stage(1, "p=b", 3), table.stage(1, "p=c", 4));
            table.commit(job, table.stage(1, "p=a", 2));
            table.hive.execute(
                    "INSERT OVERWRITE TABLE " + name + " PARTITION (p = 'a') VALUES (2), (5), (1)",
                    "ALTER TABLE " + name + " DROP PARTITION (p = 'b')",
                    "TRUNCATE TABLE " + name + " PARTITION (p = 'c')");
            table.commit(job, table.stage(1, "p=d", 1, 3, 4));
        }
        assertThat(rows(table)).containsExactly("1d", "2a", "3d", "4d", "5a");
        assertThat(table.hive.query("SHOW PARTITIONS " + name)).containsExactly("p=a", "p=c", "p=d");
    }

    /** Its first batches are each resolved against an index of their own keys alone. */
    @ParameterizedTest
    @ValueSource(ints = {1, 10})
    void aJobThatEndsFindsTheKeysOfAllItsBatches(int batches) {
        TestTable table = new TestTable(TestHive.of(HiveRelease.HIVE_4_0));
        table.append("p=a", IntStream.range(0, 1000).toArray());
        try (Committer job = table.upserter(step -> {})) {
            for (int batch = 1; batch <= batches; batch++) {
                int first = 100 * (batch - 1);
                job.add(table.stage(1, "p=b", IntStream.range(first, first + 50).toArray()));
                job.add(table.stageDeletes(first + 50));
                job.checkpoint(batch);
            }
            job.commitThrough(batches);
        }
        assertThat(table.inSkep())
                .containsExactlyElementsOf(IntStream.range(0, 1000)
                        .filter(n -> n % 100 != 50 || n > 100 * batches)
                        .boxed()
                        .toList());
    }

    /** Hive's statement starts while the row is still where it was. Were it to go by that, the row would be there twice. */
    @ParameterizedTest
    @EnumSource
    void hivesUpdateThatRacesAnUpsertFollowsItOrFails(HiveRelease release) {
        TestTable table = new TestTable(TestHive.of(release));
        table.append("p=a", 1, 2);
        List<CompletableFuture<String>> update = new ArrayList<>();
        try (Committer job = table.upserter(step -> {
            if (step == CommitStep.STAMPED) {
                update.add(CompletableFuture.runAsync(
                                () -> table.hive.execute("UPDATE " + table.table.name() + " SET n = 10 WHERE n = 1"),
                                task -> new Thread(task).start())
                        .handle((done, failure) -> String.valueOf(failure)));
                await().atMost(Duration.ofMinutes(2))
                        .until(() -> table.hive
                                .query("USE " + table.table.name().database(), "SHOW LOCKS t")
                                .toString()
                                .contains("WAITING"));
            }
        })) {
            table.commit(job, table.stage(1, "p=a", 1));
        }

        boolean refused = update.get(0).join().contains("conflict");
        assertThat(rows(table)).containsExactly(refused ? "1a" : "10a", "2a");
    }

    /** Users' savepoints hold state in this form: if this fails, migrate it. */
    @Test
    void aStoredBatchOpensWithItsKeyAndItsDeletes() throws IOException {
        TableShape table = new TableShape("ods.t", 1_700_000_000, List.of("n int", "v int"), List.of(), "none", null);
        StagedBatch batch = new StagedBatch(
                CommitPosition.START,
                new CommitPosition(1, "token"),
                7,
                table,
                List.of(
                        new StagedFile("", 0, "/s/a.orc", 2),
                        new StagedFile("", 0, "/s/b.orc", 3, StagedFile.Content.DELETED_KEYS)),
                new TableKey(List.of("n"), "v"));
        java.nio.file.Path kept = Paths.get("src/test/resources/stored/state-v1/upserts.json");

        assertThat(SinkState.FORM.read(Files.readAllBytes(kept)))
                .isEqualTo(new SinkState("sink", table, CommitPosition.START, List.of(batch), List.of("/s")));

        TableKey partial =
                new TableKey(List.of("n"), "v", new KeyRules(KeyRules.Kind.RESULT, List.of("n"), 604_800_000));
        assertThat(SinkState.FORM
                        .read(Files.readAllBytes(Paths.get("src/test/resources/stored/state-v2/upserts.json")))
                        .pending())
                .containsExactly(new StagedBatch(batch.previous(), batch.position(), 7, table, batch.files(), partial));
    }

    @ParameterizedTest
    @EnumSource
    void aCrashAtAnyStepShowsAllOrNothingAndARestartCommitsOnce(HiveRelease release) {
        TestTable table = new TestTable(TestHive.of(release));
        table.append("p=a", 0, 100);
        int number = 0;
        for (CommitStep crash : CommitStep.values()) {
            SinkState checkpoint;
            try (Committer job = table.upserter(step -> {}, crash.name())) {
                job.add(table.stageDeletes(number));
                job.add(table.stage(1, "p=" + crash, ++number, 100));
                checkpoint = job.checkpoint(1);
            }
            try (MetastoreProxy proxy = new MetastoreProxy(table.hive);
                    Committer job = table.upserterThrough(proxy, step -> {
                        if (step == crash) {
                            proxy.cut();
                            throw new AssertionError("killed");
                        }
                    })) {
                assertThatThrownBy(() -> job.restore(checkpoint)).hasMessage("killed");
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            boolean committed = crash.compareTo(CommitStep.COMMITTED) >= 0;
            assertThat(table.inSkep()).as("at " + crash).containsExactly(committed ? number : number - 1, 100);

            try (Committer job = table.upserter(step -> {}, "unused")) {
                job.restore(checkpoint);
            }
            assertThat(table.inSkep()).as("after " + crash).containsExactly(number, 100);
        }
        assertThat(rows(table)).containsExactly("100CLEANED", number + "CLEANED");
    }

    @ParameterizedTest
    @EnumSource
    void anUpdateByRowIdsFailsOnlyIfOneOfItsOwnRowsHasChanged(HiveRelease release) throws IOException {
        TestTable table = new TestTable(TestHive.of(release));
        table.append("p=a", 1, 2, 3);
        WriteKind read = new WriteKind.Edit(1, ReadBasis.now(table.settings, table.table), null);
        try (Committer job = table.upserter(step -> {})) {
            table.commit(job, table.stage(1, "p=a", 1));
        }

        assertThatThrownBy(() -> replace(table, read, 0, 10)).hasMessageContaining("changed by another writer");
        replace(table, read, 1, 20);

        assertThat(table.inHive()).containsExactly(1, 3, 20);
    }

    private static void replace(TestTable table, WriteKind kind, int row, int value) throws IOException {
        Path ids = table.staging.newFile(OptionalLong.empty());
        NamedRows.stage(table.storage, List.of(new RowId(1, BucketFiles.property(0, 0), row)), ids);
        try (Committer job = new Committer(
                new CommitSettings(table.settings, table.table, table.staging, false, kind, step -> {}),
                "update-" + row)) {
            job.add(new StagedFile("p=a", 0, ids.toString(), 1, StagedFile.Content.DELETED_IDS));
            job.add(table.stage(1, "p=a", value));
            job.commitWholeInput();
        }
    }
}
