package dev.skep.jobs.run;

import static dev.skep.jobs.run.SavedStateFiles.checkpoint;
import static dev.skep.jobs.run.SavedStateFiles.savepoint;
import static dev.skep.jobs.run.SavedStateFiles.stoppingSavepoint;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.flink.runtime.checkpoint.FullyFinishedOperatorState;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.state.memory.ByteStreamStateHandle;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SavedStateTest {
    private static final OperatorID SOURCE = new OperatorID(0, 1);
    private static final OperatorID OTHER = new OperatorID(0, 2);
    private static final String POSITION = "the position in the path /data/run #7";

    @TempDir
    Path job;

    @TempDir
    Path earlierJob;

    private Optional<String> newest(Optional<String> known) {
        return SavedState.newest(List.of(job.toString()), known).map(SavedState::path);
    }

    private SavedState holding(OperatorState... operators) {
        checkpoint(job, 1, operators);
        return SavedState.newest(List.of(job.toString()), Optional.empty()).orElseThrow();
    }

    private static OperatorState stateless(OperatorID id, String name) {
        return new OperatorState(name, name + " #1", id, 1, 128);
    }

    private static OperatorState stateful(OperatorID id, String name) {
        OperatorState state = stateless(id, name);
        state.setCoordinatorState(new ByteStreamStateHandle("state", new byte[] {1}));
        return state;
    }

    private static JobPlan planWithSource(boolean needsPosition) {
        return new JobPlan(true, List.of(new JobPlan.Operator(SOURCE.toHexString(), POSITION, needsPosition)));
    }

    @Test
    void theNewestIsTheCompleteOneWithTheHighestNumber() throws IOException {
        assertThat(newest(Optional.empty())).isEmpty();
        assertThat(SavedState.lastCheckpoint(job.resolve("absent").toString())).isZero();

        checkpoint(job, 9);
        String tenth = checkpoint(job, 10);
        Files.createDirectory(job.resolve("chk-11"));
        assertThat(newest(Optional.empty())).contains(tenth);

        String savepoint = savepoint(job, 12);
        assertThat(newest(Optional.empty())).contains(savepoint);
        assertThat(SavedState.lastCheckpoint(job.toString())).isEqualTo(10);
    }

    @Test
    void theStateThatAJobWasRestoredFromCountsUntilItHasANewerOne() {
        Optional<String> restored = Optional.of(checkpoint(earlierJob, 5));
        assertThat(newest(restored)).isEqualTo(restored);

        String own = checkpoint(job, 6);

        assertThat(newest(restored)).contains(own);
        assertThat(newest(Optional.of(earlierJob + "/deleted"))).contains(own);
    }

    @Test
    void stateThatIsGoneOrDamagedIsAnErrorAndNoNewStart() throws IOException {
        assertThatThrownBy(() -> newest(Optional.of(earlierJob + "/deleted")))
                .hasMessageContainingAll("CANNOT_RESUME", "cannot read the saved state", "--fresh");

        checkpoint(job, 1);
        Files.writeString(Path.of(checkpoint(job, 2), "_metadata"), "damaged");

        assertThatThrownBy(() -> newest(Optional.empty())).hasMessageContaining("CANNOT_RESUME");
    }

    @Test
    void onlyASavepointThatStoppedItsJobShowsAStop() {
        checkpoint(job, 1);
        savepoint(job, 2);
        assertThat(SavedState.stopping(job.toString())).isEmpty();

        String stop = stoppingSavepoint(job, 3);

        assertThat(SavedState.stopping(job.toString()).map(SavedState::path)).contains(stop);
    }

    @Test
    void theOriginsAreReadFromTheIdsOfTheSources() {
        assertThat(holding(stateful(SOURCE, POSITION), stateful(OTHER, "Join")).origins())
                .containsExactly("the path /data/run #7");
    }

    @Test
    void aPlanMayLackOnlyTheOperatorsThatHaveNoState() {
        JobPlan plan = planWithSource(true);

        assertThatCode(() -> holding(stateful(SOURCE, POSITION), stateless(OTHER, "Calc"))
                        .checkMapsOnto(plan))
                .doesNotThrowAnyException();
        assertThatThrownBy(() -> holding(stateful(SOURCE, POSITION), stateful(OTHER, "Join"))
                        .checkMapsOnto(plan))
                .hasMessageContainingAll("CANNOT_RESUME", "no longer has a place for the state of Join.");
    }

    @Test
    void aSourceThatHasFinishedKeepsThatAsItsState() {
        SavedState finished = holding(new FullyFinishedOperatorState("Source", POSITION + " #1", SOURCE, 1, 128));

        assertThatCode(() -> finished.checkMapsOnto(planWithSource(true))).doesNotThrowAnyException();
        assertThatThrownBy(() -> finished.checkMapsOnto(new JobPlan(true, List.of())))
                .hasMessageContaining("no longer has a place for " + POSITION + ".");
    }

    @Test
    void aSourceThatSavesNoPositionIsRefusedIfItsRowsWouldRepeat() {
        SavedState savedState = holding(stateless(SOURCE, POSITION));

        assertThatCode(() -> savedState.checkMapsOnto(planWithSource(false))).doesNotThrowAnyException();
        assertThatThrownBy(() -> savedState.checkMapsOnto(planWithSource(true)))
                .hasMessageContaining("does not save " + POSITION + ", so rows would repeat");
    }
}
