package dev.skep.jobs.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.flink.input.Resource;
import dev.skep.jobs.Target;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunDirectoryTest {
    @TempDir
    Path runs;

    @Test
    void recordReadsBackAsItWasWritten() {
        RunRecord.Execution execution = new RunRecord.Execution(
                "token",
                1_700_000_000_000L,
                true,
                Map.of("topic", Map.of("t:0", 5L)),
                null,
                new Attempt("job", Target.LOCAL, false, List.of("file:/state")));
        RunRecord run = new RunRecord(
                RunRecord.FORMAT,
                "id",
                false,
                List.of(new RunRecord.Entry(
                        "key",
                        ScriptStep.Kind.WRITE,
                        "INSERT INTO t",
                        Set.of("t"),
                        Outcome.State.STARTED,
                        execution,
                        Set.of("insert"),
                        new ResourceVersions(
                                "key",
                                List.of(new ResourceVersions.ResourceVersion(Resource.TIME, null)),
                                List.of(),
                                null))),
                List.of(new FinishedWrite("older", Set.of("insert"), Set.of())),
                new ScriptIdentity("/a.sql", "/", "digest"));
        RunDirectory directory = RunStore.inHome(runs).run("a");

        try (RunDirectory.Lock lock = directory.tryLock().orElseThrow()) {
            directory.write(run);
            assertThat(directory.tryLock()).isEmpty();
        }

        assertThat(directory.read()).contains(run);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "{\"format\":3}|FORMAT_TOO_NEW",
                "{\"format\":1}|CANNOT_RESUME",
                "{\"for|CANNOT_RESUME",
                "''|CANNOT_RESUME"
            })
    void recordThatCannotBeTrustedIsRefused(String text, String code) throws IOException {
        Files.writeString(Files.createDirectory(runs.resolve("a")).resolve("run.json"), text);

        assertThatThrownBy(RunStore.inHome(runs).run("a")::read).hasMessageStartingWith("error[" + code + "]");
    }

    @Test
    void lostSnapshotIsNotTakenForNone() throws IOException {
        Files.createDirectories(runs.resolve("job/chk-3"));
        List<String> directories = List.of("file://" + runs.resolve("job"));

        assertThat(SavedState.newest(directories, Optional.empty())).isEmpty();
        assertThatThrownBy(() -> SavedState.newest(directories, Optional.of("file://" + runs.resolve("gone"))))
                .hasMessageContaining("cannot read the saved state");
    }

    @Test
    void checkpointsThatFlinkDeletesMeanwhileDoNotFailALook() throws IOException {
        Path job = runs.resolve("job");
        for (int id = 1; id <= 500; id++) {
            Files.createFile(Files.createDirectories(job.resolve("chk-" + id)).resolve("_metadata"));
        }
        String directory = "file://" + job;
        assertThat(SavedState.lastCheckpoint(directory)).isEqualTo(500);

        CompletableFuture<Void> flink = CompletableFuture.runAsync(() -> {
            for (int id = 1; id <= 40; id++) {
                FileUtils.deleteDirectoryQuietly(job.resolve("chk-" + id).toFile());
                LockSupport.parkNanos(Duration.ofMillis(2).toNanos());
            }
        });
        while (!flink.isDone()) {
            assertThat(SavedState.lastCheckpoint(directory)).isEqualTo(500);
            assertThat(SavedState.stopping(directory)).isEmpty();
        }
        flink.join();
    }

    @Test
    void runIsNotResumedInAnotherEnvironment() {
        RunDirectory directory = RunStore.inHome(runs).run("a");
        try (RunDirectory.Lock lock = directory.tryLock().orElseThrow()) {
            directory.claimFor("test");
            directory.write(new RunRecord(RunRecord.FORMAT, "id", false, List.of(), List.of(), null));

            directory.claimFor("test");
            for (String other : List.of("production", "")) {
                assertThatThrownBy(() -> directory.claimFor(other))
                        .hasMessageContaining("belongs to the environment test");
            }
        }
    }
}
