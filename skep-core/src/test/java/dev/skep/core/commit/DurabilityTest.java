package dev.skep.core.commit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.TestTable;
import dev.skep.core.batch.CommitStep;
import dev.skep.core.batch.StagedFile;
import dev.skep.core.compact.Compactor;
import dev.skep.core.compact.MergeRunner;
import dev.skep.core.compact.Worker;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A test cannot cut the power, so it asks the JVM's flight recorder which files were synced, and by when. */
class DurabilityTest {
    @TempDir
    Path scratch;

    private static Recording record() {
        Recording recording = new Recording();
        recording.enable("jdk.FileForce").withoutThreshold();
        recording.start();
        return recording;
    }

    private List<String> syncedSoFar(Recording recording) {
        try {
            Path dump = Files.createTempFile(scratch, "syncs", ".jfr");
            recording.dump(dump);
            return RecordingFile.readAllEvents(dump).stream()
                    .map(event -> String.valueOf(event.getString("path")))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String local(String location) {
        return URI.create(location).getPath();
    }

    @Test
    void stagedFilesAreSyncedBeforeTheCheckpointAndADeltaBeforeItsCommit() {
        TestTable table = new TestTable(TestHive.of(HiveRelease.HIVE_4_0));
        String location = local(table.table.location());
        String database = table.table.name().database();
        List<String> beforeCommit = new ArrayList<>();
        try (Recording recording = record();
                Committer job = table.committer(false, step -> {
                    if (step == CommitStep.MARKED) {
                        beforeCommit.addAll(syncedSoFar(recording));
                    }
                })) {
            StagedFile staged = table.stage(1, "p=a", 1);
            job.add(staged);
            job.checkpoint(1);
            assertThat(syncedSoFar(recording))
                    .contains(
                            local(staged.path()), local(table.staging.files().toString()), local(table.staging.root()));
            job.commitThrough(1);
        }

        assertThat(beforeCommit).contains(location, location + "/p=a");
        for (String built : List.of(
                ".*/" + database + ".db/.*\\.work/[^/]+",
                ".*/" + database + ".db/.*\\.work/[^/]+/bucket_00000",
                ".*/ledger_" + database + "_t_[^/]+",
                ".*/ledger_" + database + "_t_.*/delta",
                ".*/ledger_" + database + "_t_.*/delta/bucket_00000")) {
            assertThat(beforeCommit).as(built).anyMatch(path -> path.matches(built));
        }
    }

    /** The cleaner deletes the only other copy of its rows. */
    @Test
    void aCompactedBaseIsSynced() throws IOException {
        TestTable table = new TestTable(TestHive.of(HiveRelease.HIVE_4_0));
        table.append("p=a", 1);
        table.append("p=a", 2);
        Path partition = Path.of(local(table.table.location()), "p=a");
        try (Recording recording = record();
                Compactor compactor = new Compactor(
                        table.settings.with(Worker.SETTING, "skep"),
                        table.table,
                        new org.apache.hadoop.fs.Path(table.staging.root()),
                        MergeRunner.IN_THIS_THREAD)) {
            assertThat(compactor.compact("p=a", true)).isPresent();
            List<String> synced = syncedSoFar(recording);
            try (Stream<Path> entries = Files.list(partition)) {
                Path base = entries.filter(
                                entry -> entry.getFileName().toString().startsWith("base_"))
                        .findFirst()
                        .orElseThrow();

                String drafts = local(table.staging.root()) + "/[^/]+/";
                assertThat(synced)
                        .contains(partition.toString())
                        .anyMatch(path -> path.matches(drafts + base.getFileName()))
                        .anyMatch(path -> path.matches(drafts + "[0-9a-f-]{36}"));
            }
        }
    }
}
