package dev.skep.sql.error;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.hiveql.Dialect;
import dev.skep.jobs.Secrets;
import dev.skep.jobs.Target;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.Attempt;
import dev.skep.jobs.run.ResourceVersions;
import dev.skep.jobs.run.RunDirectory;
import dev.skep.jobs.run.RunJournal;
import dev.skep.jobs.run.RunNotes;
import dev.skep.jobs.run.RunStore;
import dev.skep.jobs.run.Supervision;
import dev.skep.jobs.run.Supervision.Phase;
import dev.skep.local.Home;
import dev.skep.local.Services;
import dev.skep.sql.script.ScriptReader;
import dev.skep.sql.script.SourceText;
import dev.skep.sql.script.Step;
import dev.skep.sql.script.Variables;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunFailureTest {

    @TempDir
    Path home;

    private RunNotes notes;
    private RunDirectory.Lock lock;

    @BeforeEach
    void lockTheRun() {
        RunDirectory run = RunStore.inHome(home).run("clicks");
        notes = new RunNotes(run);
        lock = run.lock();
    }

    @AfterEach
    void unlock() {
        lock.close();
    }

    private Supervision after(Throwable failure) {
        new RunFailure(notes, failure).retryOrHalt();
        return notes.supervision();
    }

    private List<Long> pausesAfter(int failures, ErrorCode code) {
        return Stream.generate(() -> after(new SkepException(code, "down")).error())
                .limit(failures)
                .map(error -> (error.retryAt() - error.time()) / 1000)
                .toList();
    }

    @ParameterizedTest
    @CsvSource({
        "DIRTY_RECORD, HALTED",
        "SCHEMA_CHANGED, HALTED",
        "SOURCE_CHANGED, HALTED",
        "RECORDS_LOST, HALTED",
        "STATE_DIVERGED, HALTED",
        "INVALID_SQL, HALTED",
        "UNSET_VARIABLE, HALTED",
        "FLINK_UNREACHABLE, DUE",
        "KAFKA_UNREACHABLE, DUE",
        "TRANSACTION_LOST, DUE",
        "OUT_OF_MEMORY, DUE"
    })
    void aCodeDecidesAlsoWhenItHasComeFromAClusterAsText(ErrorCode code, Phase phase) {
        Supervision noted = after(new RuntimeException(new SkepException(code, "what happened").getMessage()));

        assertThat(noted.phase()).isEqualTo(phase);
        assertThat(noted.error().code()).isEqualTo(code.name());
    }

    @Test
    void stateThatIsGoneNeedsAPersonAndStateOutOfReachDoesNot() {
        assertThat(after(new SkepException(ErrorCode.CANNOT_RESUME, new FileNotFoundException(), "unreadable"))
                        .phase())
                .isEqualTo(Phase.HALTED);
        assertThat(after(new SkepException(
                                ErrorCode.CANNOT_RESUME, new IOException("Could not obtain block"), "unreadable"))
                        .phase())
                .isEqualTo(Phase.DUE);
    }

    @Test
    void thePauseDoublesUpToFiveMinutesAndBeginsAnewAfterAHealthyTime() {
        assertThat(pausesAfter(10, ErrorCode.JOB_FAILED))
                .containsExactly(2L, 4L, 8L, 16L, 32L, 64L, 128L, 256L, 300L, 300L);

        Supervision noted = notes.supervision();
        Instant failed = Instant.ofEpochMilli(noted.error().time());
        assertThat(noted.isPausedAt(failed.plusSeconds(299))).isTrue();
        assertThat(noted.isPausedAt(failed.plusSeconds(301))).isFalse();
        assertThat(noted.failuresWithOneAt(failed.plus(Duration.ofMinutes(14)))).isEqualTo(11);
        assertThat(noted.failuresWithOneAt(failed.plus(Duration.ofMinutes(16)))).isEqualTo(1);
    }

    @Test
    void aLongOutageIsAskedAboutOftenAndDoesNotFillTheLog() {
        assertThat(pausesAfter(100, ErrorCode.FLINK_UNREACHABLE))
                .startsWith(2L, 4L, 8L, 10L)
                .endsWith(10L);
        assertThat(notes.directory().readLog().lines().filter(line -> line.contains("error[")))
                .hasSize(10);
    }

    @Test
    void aBatchJobIsGivenUpAtItsThirdFailureAndOutagesDoNotCount() {
        List<Step> steps = new ScriptReader(new Variables(Map.of(), Set.of(), () -> "", ""), Dialect.FLINK)
                .read(new SourceText("a.sql", "INSERT INTO t SELECT 1"));
        RunJournal.Request request = new RunJournal.Request(
                "", home.resolve("a.sql"), home, true, false, RunJournal.StartMode.CHECKED, true);
        try (Services services = new Services(Home.open(home.resolve("home")), line -> {});
                Clusters clusters = new Clusters(services, new Configuration());
                RunJournal journal =
                        RunJournal.openLocked(notes.directory(), steps, request, false, clusters, line -> {})) {
            Attempt batch = new Attempt(new JobID().toHexString(), Target.LOCAL, true, List.of());
            journal.submitting(steps.get(0), false, journal.startOf(steps.get(0)), batch, ResourceVersions.NONE);
        }
        pausesAfter(5, ErrorCode.FLINK_UNREACHABLE);

        assertThat(Stream.generate(() -> after(new SkepException(ErrorCode.JOB_FAILED, "again"))
                                .phase())
                        .limit(3))
                .containsExactly(Phase.DUE, Phase.DUE, Phase.HALTED);
    }

    @Test
    void neitherTheLastErrorNorTheLogHoldsASecret() {
        Supervision noted =
                after(new SkepException(ErrorCode.LOGIN_FAILED, "refused " + Secrets.remember("hunter2-of-clicks")));

        assertThat(noted.error().message()).isEqualTo("refused ******");
        assertThat(notes.directory().readLog()).contains("refused ******").doesNotContain("hunter2");
    }
}
