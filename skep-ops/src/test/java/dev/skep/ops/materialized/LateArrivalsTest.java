package dev.skep.ops.materialized;

import static dev.skep.ops.TestTables.partitionedBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.ledger.Seals;
import dev.skep.core.materialized.RecentWrites.Rows;
import dev.skep.core.table.HiveTable;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LateArrivalsTest {
    private static final HiveTable DAILY = partitionedBy("t", "dt string");
    private static final HiveTable HOURLY = partitionedBy("s", "dt string", "hr int");
    private static final Seals SEALED = new Seals("id", Map.of("dt=1", seal(0, 0, false)));
    private static final Map<String, Rows> HOURS =
            Map.of("dt=1/hr=0", new Rows(5, 1), "dt=1/hr=1", new Rows(0, 2), "dt=2/hr=0", new Rows(100, 100));

    private static Seals.Seal seal(long heldBack, long covered, boolean unfinished) {
        return new Seals.Seal(heldBack, covered, unfinished, Map.of("db.s", 7L), 0);
    }

    private static Map<String, Long> count(HiveTable source, Map<String, Rows> written, boolean windowed) {
        return LateArrivals.countIn(
                source,
                written.keySet(),
                (writeId, partition) -> {
                    assertThat(writeId).isEqualTo(7);
                    return written.get(partition);
                },
                DAILY,
                windowed,
                SEALED);
    }

    @Test
    void theDeletionsInTheSourcesPartitionsOfTheSameDayAreLate() {
        assertThat(count(HOURLY, HOURS, false)).isEqualTo(Map.of("dt=1", 3L));
        assertThat(count(HOURLY, Map.of("dt=1/hr=0", new Rows(5, 0)), false)).isEmpty();
    }

    @Test
    void aWindowMayHaveDroppedTheInsertsToo() {
        assertThat(count(HOURLY, HOURS, true)).isEqualTo(Map.of("dt=1", 7L));
    }

    @Test
    void aSourceWithoutTheKeyCountsOnlyForAWindow() {
        assertThat(count(partitionedBy("s"), Map.of("", new Rows(4, 1)), false)).isEmpty();
        assertThat(count(partitionedBy("s"), Map.of("", new Rows(4, 1)), true)).isEqualTo(Map.of("dt=1", 4L));
    }

    @Test
    void aSourceThatNoRefreshHasReadIsNotCounted() {
        assertThat(count(partitionedBy("other", "dt string", "hr int"), HOURS, true))
                .isEmpty();
    }

    @Test
    void sourcesAddUpButWhatTheStreamHeldBackIsNotCountedTwice() {
        Seals seals = new Seals(
                "id",
                Map.of(
                        "dt=1", seal(4, 1, false),
                        "dt=2", seal(9, 1, false),
                        "dt=3", seal(2, 2, false),
                        "dt=4", seal(0, 0, true)));

        assertThat(LateArrivals.combine(List.of(Map.of("dt=1", 2L, "dt=2", 1L), Map.of("dt=1", 3L)), seals))
                .isEqualTo(Map.of("dt=1", 5L, "dt=2", 8L, "dt=4", 0L));
    }
}
