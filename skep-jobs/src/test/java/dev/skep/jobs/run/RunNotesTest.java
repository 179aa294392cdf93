package dev.skep.jobs.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A write that began with 2 tasks and a bound of 16, and has been rescaled to 8. */
class RunNotesTest {

    @TempDir
    Path home;

    private RunNotes notes;
    private RunDirectory.Lock lock;

    @BeforeEach
    void rescale() {
        RunDirectory run = RunStore.inHome(home).run("clicks");
        notes = new RunNotes(run);
        lock = run.lock();
        assertThat(start("write", 2, 16)).isEmpty();
        notes.keep(notes.scalings()
                .get(0)
                .rescaled(8, 100, "behind", Instant.EPOCH)
                .proved());
    }

    @AfterEach
    void unlock() {
        lock.close();
    }

    private OptionalInt start(String write, int least, int most) {
        return notes.limit(write, Optional.of(new Scaling.Bounds(least, most, 60_000)), Set.of(write));
    }

    @Test
    void theNextTryTakesTheSizeAsFarAsItsBoundAllows() {
        assertThat(start("write", 2, 16)).hasValue(8);
        assertThat(start("write", 2, 32)).hasValue(8);
        assertThat(start("write", 2, 4)).hasValue(4);
    }

    @Test
    void anotherParallelismOfTheUsersReplacesIt() {
        assertThat(start("write", 3, 16)).isEmpty();
    }

    @Test
    void aWriteThatStartsAfreshDoesNotInheritIt() {
        assertThat(start("another", 2, 16)).isEmpty();
        assertThat(notes.scalings()).extracting(Scaling::token).containsExactly("another");
    }

    @Test
    void withoutBoundsNothingIsLeftToTune() {
        assertThat(notes.limit("write", TuningOptions.boundsOf(new Configuration(), 2), Set.of("write")))
                .isEmpty();
        assertThat(notes.scalings()).isEmpty();
    }

    @Test
    void boundsThatCannotHoldAreRefused() {
        String most = TuningOptions.MAX_PARALLELISM.key();

        assertThatThrownBy(() -> TuningOptions.boundsOf(Configuration.fromMap(Map.of(most, "1")), 2))
                .hasMessageContaining("less than the job's parallelism of 2");
        assertThatThrownBy(() -> TuningOptions.boundsOf(
                        Configuration.fromMap(Map.of(most, "4", TuningOptions.WINDOW.key(), "5")), 2))
                .hasMessageContaining("at least 20 s");
    }
}
