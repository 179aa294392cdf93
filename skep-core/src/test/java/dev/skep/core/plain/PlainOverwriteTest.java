package dev.skep.core.plain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.TestTable;
import dev.skep.core.batch.CommitSettings;
import dev.skep.core.batch.CommitStep;
import dev.skep.core.batch.ReadBasis;
import dev.skep.core.batch.TargetTable;
import dev.skep.core.batch.WriteKind;
import dev.skep.core.commit.Committer;
import dev.skep.core.commit.Truncation;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlainOverwriteTest {
    private static final WriteKind OVERWRITE = new WriteKind.Overwrite(0);

    private final TestTable table = new TestTable(TestHive.of(HiveRelease.HIVE_4_0), "false");

    private void write(WriteKind kind, String partition, int number, Consumer<CommitStep> progress) {
        write(table.settings, kind, partition, number, progress);
    }

    private void write(
            HiveSettings settings, WriteKind kind, String partition, int number, Consumer<CommitStep> progress) {
        TestTable job = table.withOwnStaging();
        try (Committer committer = new Committer(
                new CommitSettings(settings, job.table, job.staging, false, kind, progress),
                UUID.randomUUID().toString())) {
            committer.startWithoutCheckpoints();
            committer.add(job.stage(0, partition, number));
            committer.commitWholeInput();
        }
    }

    private void register(String... partitions) {
        try (MetastoreConnection metastore = new MetastoreConnection(table.settings)) {
            TargetTable.load(metastore, table.table.name()).create(List.of(partitions));
        }
    }

    private static Consumer<CommitStep> once(CommitStep at, Runnable work) {
        AtomicBoolean done = new AtomicBoolean();
        return step -> {
            if (step == at && !done.getAndSet(true)) {
                work.run();
            }
        };
    }

    private void abandonAnOverwrite() {
        register("p=a");
        write(WriteKind.append(), "p=a", 1, step -> {});
        assertThatThrownBy(() -> write(OVERWRITE, "p=a", 2, once(CommitStep.MARKED, () -> {
                    throw new IllegalStateException("killed");
                })))
                .hasMessage("killed");
    }

    @ParameterizedTest
    @EnumSource(names = {"REGISTERED", "STAMPED", "MARKED", "PUBLISHED"})
    @DisabledIfSystemProperty(named = "skep.test.s3", matches = "true", disabledReason = "There they take turns")
    void ofTwoOverwritesAtOnceOneStandsAndThoseOfOtherPartitionsDoNotMeet(CommitStep step) {
        register("p=a", "p=b");
        write(WriteKind.append(), "p=a", 1, reached -> {});
        write(OVERWRITE, "p=a", 2, once(step, () -> write(OVERWRITE, "p=b", 10, reached -> {})));
        assertThat(table.inSkep()).containsExactly(2, 10);

        Throwable failure = catchThrowable(() ->
                write(OVERWRITE, "p=a", 3, once(step, () -> write(OVERWRITE, "p=a", 4, reached -> {}))));

        assertThat(table.inHive()).containsExactly(step == CommitStep.REGISTERED ? 3 : 4, 10);
        if (step == CommitStep.STAMPED) {
            assertThat(failure).hasMessageContaining("another overwrite");
        } else {
            assertThat(failure).isNull();
        }
    }

    /** Lets something happen between the closing of a file and its sync, which opens it again by name. */
    public static final class SlowSync extends RawLocalFileSystem {
        private static volatile Consumer<Path> meanwhile = file -> {};

        @Override
        protected OutputStream createOutputStreamWithMode(Path path, boolean append, @Nullable FsPermission permission)
                throws IOException {
            return new FilterOutputStream(super.createOutputStreamWithMode(path, append, permission)) {
                @Override
                public void close() throws IOException {
                    super.close();
                    meanwhile.accept(path);
                    open(path).close();
                }
            };
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"_overwrites", "_manifest"})
    @DisabledIfSystemProperty(named = "skep.test.s3", matches = "true", disabledReason = "There they take turns")
    void anOverwriteThatLosesWhileItWritesAFileIsToldOfItsRival(String name) {
        register("p=a");
        SlowSync.meanwhile = file -> {
            if (file.getName().equals(name)) {
                SlowSync.meanwhile = later -> {};
                write(OVERWRITE, "p=a", 2, step -> {});
            }
        };
        HiveSettings slow = table.settings
                .with("fs.file.impl", SlowSync.class.getName())
                .with("fs.file.impl.disable.cache", "true");

        assertThatThrownBy(() -> write(slow, OVERWRITE, "p=a", 1, step -> {}))
                .hasMessageContainingAll("OVERWRITE_CONFLICT", "another overwrite");
        assertThat(table.inSkep()).containsExactly(2);
    }

    /** Some of the steps are so short that few rounds meet them. */
    @Tag("long")
    @RepeatedTest(40)
    void overwritesThatRaceOftenLeaveTheRowsOfOne() {
        overwritesThatRaceLeaveTheRowsOfOne();
    }

    /** Each round's overwrites start together, so that the steps of one fall between those of the others. */
    @Test
    void overwritesThatRaceLeaveTheRowsOfOne() {
        register("p=a");
        write(WriteKind.append(), "p=a", 100, step -> {});
        for (int round = 0; round < 6; round++) {
            CyclicBarrier start = new CyclicBarrier(3);
            List<CompletableFuture<Integer>> rivals = IntStream.range(10 * round, 10 * round + 3)
                    .mapToObj(number -> CompletableFuture.supplyAsync(
                            () -> overwriteOrGiveWay(number, start), task -> new Thread(task).start()))
                    .toList();
            List<Integer> done = rivals.stream()
                    .map(CompletableFuture::join)
                    .filter(number -> number >= 0)
                    .toList();
            assertThat(table.inSkep()).as("round " + round).hasSize(1);
            if (!done.isEmpty()) {
                assertThat(table.inSkep()).isSubsetOf(done);
            }
        }
    }

    private int overwriteOrGiveWay(int number, CyclicBarrier start) {
        try {
            start.await();
            write(OVERWRITE, "p=a", number, step -> {});
            return number;
        } catch (SkepException e) {
            assertThat(e.code()).as(e.getMessage()).isEqualTo(ErrorCode.OVERWRITE_CONFLICT);
            return -1;
        } catch (InterruptedException | BrokenBarrierException e) {
            throw new AssertionError(e);
        }
    }

    @Test
    void anAbandonedOverwriteThatHiveHasDoneAgainIsNotAddedToIt() {
        abandonAnOverwrite();
        table.hive.execute("INSERT OVERWRITE TABLE " + table.table.name() + " PARTITION (p = 'a') VALUES (2)");

        assertThatThrownBy(() -> write(WriteKind.append(), "p=b", 3, step -> {}))
                .hasMessageContaining("stopped halfway");
        assertThat(table.inHive()).containsExactly(2);
    }

    @Test
    void anAbandonedOverwriteDoesNotComeBackAfterATruncate() {
        abandonAnOverwrite();

        Truncation.of(table.settings, table.table, table.staging, partition -> true);
        write(WriteKind.append(), "p=a", 3, step -> {});

        assertThat(table.inHive()).containsExactly(3);
    }

    private WriteKind readingItsOwnTable() {
        return new WriteKind.Overwrite(0, ReadBasis.now(table.settings, table.table), null);
    }

    @Test
    void rowsThatAStreamHasNotYetShownAreNotReplacedUnread() {
        write(WriteKind.append(), "p=a", 1, step -> {});
        WriteKind kind = readingItsOwnTable();
        register("p=a");

        assertThatThrownBy(() -> write(kind, "p=a", 2, step -> {})).hasMessageContaining("not in the metastore");
        assertThat(table.inHive()).containsExactly(1);
    }

    private void putInSubdirectory(int number) {
        try {
            Path directory = new Path(table.table.location(), "p=a/sub");
            table.storage.of(directory).mkdirs(directory);
            table.storage.rename(new Path(table.stage(0, "p=a", number).path()), new Path(directory, "f" + number));
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    @Test
    void filesInSubdirectoriesCountLikeAnyOthers() throws IOException {
        register("p=a");
        putInSubdirectory(1);
        WriteKind kind = readingItsOwnTable();
        assertThat(table.inSkep()).containsExactly(1);
        putInSubdirectory(2);
        assertThatThrownBy(() -> write(kind, "p=a", 3, step -> {})).hasMessageContaining("was written to");

        write(OVERWRITE, "p=a", 4, once(CommitStep.MARKED, () -> putInSubdirectory(5)));
        assertThat(table.inSkep()).containsExactly(4, 5);

        write(OVERWRITE, "p=a", 6, step -> {});
        assertThat(table.storage.exists(new Path(table.table.location(), "p=a/sub")))
                .isFalse();
        assertThat(table.inHive()).containsExactly(6);
    }
}
