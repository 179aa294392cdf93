package dev.skep.bench.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.batch.CommitStep;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The fault run's own checks, each shown what it is there to find. */
class JudgementTest {
    @Test
    void theModelCountsLostDoubledAndWrongRows() {
        Model model = new Model(5, 4, 0, 0);
        Model.Row zero = new Model.Row(0, false, "P0");
        Model.Row notUpdated = new Model.Row(3, false, "P0");
        Model.Row beyondTheEnd = new Model.Row(5, false, "P2");

        assertThat(model.compare(List.of(zero, zero, new Model.Row(1, false, "P1"), notUpdated, beyondTheEnd)))
                .isEqualTo(new Model.Difference(5, 2, 1, 2));
    }

    @Test
    void onlyAllTheRowsUpToABarrierAreWhole() {
        Set<Long> barriers = Set.of(60L, 100L);

        assertThat(new Sighting("Hive", 60, 59, 59).isWhole(barriers)).isTrue();
        assertThat(new Sighting("Hive", 100, 97, 97).isWhole(barriers)).isFalse();
        assertThat(new Sighting("Hive", 80, 79, 79).isWhole(barriers)).isFalse();
    }

    @Test
    void aSeedFixesThePlanAndNineFaultsHaveEveryKindAndStep() {
        for (long seed = 0; seed < 50; seed++) {
            List<Fault> plan = Fault.plan(seed, 9);

            assertThat(plan).isEqualTo(Fault.plan(seed, 9)).isNotEqualTo(Fault.plan(seed + 1, 9));
            assertThat(plan).extracting(Fault::kind).contains(Fault.Kind.values());
            assertThat(plan.stream().flatMap(fault -> fault.step().stream())).contains(CommitStep.values());
        }
    }

    @Test
    void aRowThatWasNotMovedOrWasLeftBehindIsWrong() {
        Model.Row moved = new Model.Row(0, false, "P0");
        Model.Row unmoved = new Model.Row(0, false, "new");
        Model.Row waiting = new Model.Row(1, false, "new");
        Model model = new Model(2, 0, 0, 1);

        assertThat(model.compare(List.of(moved, waiting)).isNone()).isTrue();
        assertThat(model.compare(List.of(unmoved, waiting))).isEqualTo(new Model.Difference(2, 0, 0, 1));
        assertThat(model.compare(List.of(moved, unmoved, waiting))).isEqualTo(new Model.Difference(3, 0, 1, 1));
    }
}
