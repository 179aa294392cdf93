package dev.skep.core.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.skep.core.StoredForm;
import dev.skep.core.TestTable;
import dev.skep.core.batch.CommitSettings;
import dev.skep.core.batch.CommitStep;
import dev.skep.core.batch.TargetTable;
import dev.skep.core.commit.Committer;
import dev.skep.core.compact.Compactor;
import dev.skep.core.compact.MergeRunner;
import dev.skep.core.compact.Worker;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

class FollowerTest {
    private static final Duration MEMORY = Duration.ofDays(1);

    private final TestHive hive = TestHive.of(HiveRelease.HIVE_4_0);
    private Follower.OnChange onChange = Follower.OnChange.FAIL;
    private Follower.Cursor cursor = Follower.Cursor.START;

    private Follower.Settings settings(TestTable table, OptionalLong firstWriteId) {
        return new Follower.Settings(
                table.table, new SplitSizes(1 << 20, 0), all -> all, Optional.empty(), firstWriteId, onChange, MEMORY);
    }

    /** Through the stored form, as after a restore. */
    private List<Integer> next(TestTable table, Follower follower) throws IOException {
        try (ReadSession session = new ReadSession(table.settings)) {
            Follower.Round round = follower.next(session.read(table.table, RowFilter.ANY), cursor);
            StoredForm<Follower.Round> form = new StoredForm<>("a round", Follower.Round.class, 1);
            round = form.read(form.write(round));
            cursor = round.cursor();
            return table.read(round.splits());
        }
    }

    private static void commit(TestTable table, Consumer<CommitStep> progress, int number) {
        commit(table, progress, "p=a", number);
    }

    private static void commit(TestTable table, Consumer<CommitStep> progress, String partition, int number) {
        try (Committer committer = new Committer(
                new CommitSettings(table.settings, table.table, table.staging, false, progress), "sink" + number)) {
            committer.add(table.stage(0, partition, number));
            committer.commitWholeInput();
        }
    }

    @Test
    void commitsOutOfOrderAndCompactedOnesAreEachReadOnce() throws IOException {
        TestTable table = new TestTable(hive);
        Follower follower = Follower.of(settings(table, OptionalLong.of(2)));
        commit(table, step -> {}, 1);
        List<Integer> meanwhile = new ArrayList<>();
        commit(
                table,
                step -> {
                    if (step == CommitStep.OPENED) {
                        commit(table.withOwnStaging(), inner -> {}, 3);
                        meanwhile.addAll(Assertions.assertDoesNotThrow(() -> next(table, follower)));
                    }
                },
                2);
        assertThat(meanwhile).containsExactly(3);
        assertThat(next(table, follower)).containsExactly(2);

        int number = 3;
        for (boolean major : List.of(false, true)) {
            commit(table, step -> {}, ++number);
            try (Compactor compactor = new Compactor(
                    table.settings.with(Worker.SETTING, "SKEP"),
                    table.table,
                    new Path(table.staging.root()),
                    MergeRunner.IN_THIS_THREAD)) {
                assertThat(compactor.compact("p=a", major)).isPresent();
            }
            assertThat(next(table, follower)).containsExactly(number);
        }
        assertThat(next(table, follower)).isEmpty();
    }

    private static java.nio.file.Path put(TestTable table, String partition, int number, Instant time)
            throws IOException {
        java.nio.file.Path file =
                java.nio.file.Path.of(new Path(table.table.location()).toUri().getPath(), partition, "file" + number);
        Files.createDirectories(file.getParent());
        Files.move(
                java.nio.file.Path.of(new Path(table.stage(0, partition, number).path())
                        .toUri()
                        .getPath()),
                file);
        try (MetastoreConnection metastore = new MetastoreConnection(table.settings)) {
            TargetTable.load(metastore, table.table.name()).create(List.of(partition));
        }
        return Files.setLastModifiedTime(file, FileTime.from(time));
    }

    private List<Integer> nextAt(TestTable table, Instant time) throws IOException {
        return next(table, following(table, time));
    }

    @Test
    void filesAreReadOnceAndThenForgotten() throws IOException {
        TestTable table = new TestTable(hive, "false");
        Instant today = Instant.now();
        java.nio.file.Path first = put(table, "p=b", 1, today);
        assertThat(nextAt(table, today)).containsExactly(1);

        put(table, "p=b", 2, today.minusSeconds(600));
        put(table, "p=a", 3, Instant.EPOCH);
        assertThat(nextAt(table, today))
                .as("an older file, and a partition with a lower name")
                .containsExactly(2, 3);

        Instant nextWeek = today.plus(Duration.ofDays(7));
        assertThat(nextAt(table, nextWeek)).isEmpty();
        assertThat(cursor.partitions())
                .as("only the number of files")
                .isEqualTo(Map.of("p=a", new Follower.Seen(Map.of(), 1), "p=b", new Follower.Seen(Map.of(), 2)));

        put(table, "p=a", 4, nextWeek);
        assertThat(nextAt(table, nextWeek)).as("a late file").containsExactly(4);

        Files.delete(first);
        Files.delete(first.resolveSibling("file2"));
        assertThat(nextAt(table, nextWeek)).isEmpty();
        put(table, "p=b", 5, nextWeek);
        assertThatThrownBy(() -> nextAt(table, nextWeek)).hasMessageContaining("p=b has been rewritten");
    }

    private Follower following(TestTable table, Instant time) {
        return new FileFollower(settings(table, OptionalLong.empty()), Clock.fixed(time, ZoneOffset.UTC));
    }

    @Test
    void anOldFileThatChangesOrArrivesStopsTheStream() throws IOException {
        TestTable table = new TestTable(hive, "false");
        Instant today = Instant.now();
        java.nio.file.Path first = put(table, "p=a", 1, Instant.EPOCH);
        put(table, "p=a", 2, Instant.EPOCH);
        assertThat(nextAt(table, today)).containsExactly(1, 2);

        java.nio.file.Path movedIn = put(table, "p=a", 3, Instant.EPOCH);
        assertThatThrownBy(() -> nextAt(table, today)).hasMessageContaining("file-memory");

        Files.delete(movedIn);
        Files.setLastModifiedTime(first, FileTime.from(today));
        assertThatThrownBy(() -> nextAt(table, today)).hasMessageContaining("p=a has been rewritten");
    }

    @Test
    void aPartitionThatIsDroppedAndFilledAgainStopsTheStream() throws IOException {
        TestTable plain = new TestTable(hive, "false");
        Follower files = following(plain, Instant.now());
        put(plain, "p=a", 1, Instant.now());
        assertThat(next(plain, files)).containsExactly(1);
        hive.execute("ALTER TABLE " + plain.table.name() + " DROP PARTITION (p = 'a')");
        assertThat(next(plain, files)).isEmpty();
        put(plain, "p=a", 2, Instant.now());
        assertThatThrownBy(() -> next(plain, files)).hasMessageContaining("p=a has been rewritten");

        cursor = Follower.Cursor.START;
        TestTable acid = new TestTable(hive);
        Follower commits = Follower.of(settings(acid, OptionalLong.empty()));
        commit(acid, step -> {}, 1);
        long second = Instant.now().getEpochSecond();
        assertThat(next(acid, commits)).containsExactly(1);
        hive.execute("ALTER TABLE " + acid.table.name() + " DROP PARTITION (p = 'a')");
        // The metastore keeps a partition's time in seconds.
        await().until(() -> Instant.now().getEpochSecond() > second);
        commit(acid, step -> {}, 2);
        assertThatThrownBy(() -> next(acid, commits)).hasMessageContaining("p=a has been dropped and made again");
    }

    @Test
    void skippingChangesPassesOverNoNewRowAndRepeatsNoOldOne() throws IOException {
        onChange = Follower.OnChange.SKIP;
        TestTable table = new TestTable(hive, "false");
        Instant today = Instant.now();
        Follower follower = following(table, today);
        java.nio.file.Path first = put(table, "p=a", 1, today);
        java.nio.file.Path second = put(table, "p=a", 2, today);
        java.nio.file.Path upload = Files.move(second, second.resolveSibling("file2._COPYING_"));
        assertThat(next(table, follower)).containsExactly(1);

        Files.move(upload, second);
        assertThat(next(table, follower)).containsExactly(2);
        Files.setLastModifiedTime(first, FileTime.from(today.plusSeconds(5)));
        assertThat(next(table, follower)).isEmpty();

        Files.delete(first);
        Files.delete(second);
        assertThat(next(table, follower)).isEmpty();
        assertThat(next(table, follower)).isEmpty();
        put(table, "p=a", 3, today);
        assertThat(next(table, follower)).as("after a truncate").containsExactly(3);
    }

    @Test
    void aQuietPartitionThatIsPartlyRewrittenStopsARestoredStream() throws IOException {
        TestTable table = new TestTable(hive, "false");
        Instant nextWeek = Instant.now().plus(Duration.ofDays(7));
        java.nio.file.Path first = put(table, "p=a", 1, Instant.EPOCH);
        put(table, "p=a", 2, Instant.EPOCH);
        assertThat(nextAt(table, nextWeek)).containsExactly(1, 2);

        Files.setLastModifiedTime(first, FileTime.from(nextWeek));

        assertThatThrownBy(() -> nextAt(table, nextWeek)).hasMessageContaining("p=a has been rewritten");
    }

    @Test
    void aRestoredStreamGoesOnPastRetentionUnlessThatHasOvertakenIt() throws IOException {
        for (String transactional : List.of("true", "false")) {
            cursor = Follower.Cursor.START;
            onChange = Follower.OnChange.FAIL;
            TestTable table = new TestTable(hive, transactional);
            String drop = "ALTER TABLE " + table.table.name() + " DROP PARTITION (p <= '%d')";
            fill(table, 1, 2, 99991231);
            assertThat(restored(table)).containsExactlyInAnyOrder(1, 2, 99991231);
            fill(table, 3);
            hive.execute(drop.formatted(1));
            assertThat(restored(table)).containsExactly(3);

            long second = Instant.now().getEpochSecond();
            await().until(() -> Instant.now().getEpochSecond() > second);
            fill(table, 4, 5);
            hive.execute(drop.formatted(4));

            assertThatThrownBy(() -> restored(table)).hasMessageContainingAll("RECORDS_LOST", "'skip'");
            onChange = Follower.OnChange.SKIP;
            assertThat(restored(table)).containsExactly(5);
        }
    }

    private List<Integer> restored(TestTable table) throws IOException {
        return next(table, Follower.of(settings(table, OptionalLong.empty())));
    }

    /** Gives each number a partition of its own. */
    private static void fill(TestTable table, int... numbers) throws IOException {
        for (int number : numbers) {
            if (table.table.isTransactional()) {
                commit(table, step -> {}, "p=" + number, number);
            } else {
                put(table, "p=" + number, number, Instant.now());
            }
        }
    }
}
