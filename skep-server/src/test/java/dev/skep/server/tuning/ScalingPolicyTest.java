package dev.skep.server.tuning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.jobs.run.Scaling;
import dev.skep.server.tuning.LoadSample.SourceLoad;
import dev.skep.server.tuning.LoadSample.VertexLoad;
import dev.skep.server.tuning.ScalingPolicy.CannotHelp;
import dev.skep.server.tuning.ScalingPolicy.GoBack;
import dev.skep.server.tuning.ScalingPolicy.Grow;
import dev.skep.server.tuning.ScalingPolicy.KeepSize;
import dev.skep.server.tuning.ScalingPolicy.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The job is a source, an aggregation and a committer. Unless a test says otherwise, its busy source falls ever further behind. */
class ScalingPolicyTest {

    private static final int SECONDS = 300;

    private Scaling scaling = at(2, 16);
    private IntToLongFunction rows = second -> 1000L * second;
    private Optional<IntToLongFunction> backlog = Optional.of(second -> 100_000 + 100L * second);
    private OptionalInt partitions = OptionalInt.of(64);
    private OptionalInt freeSlots = OptionalInt.of(64);
    private int maxParallelism = 128;
    private OptionalInt ownParallelism = OptionalInt.empty();
    private double sourceBusy = 1;
    private double sourceIdle = 0;
    private double aggregationBusy = 0.2;
    private double committerBusy = 0.05;

    private static Scaling at(int parallelism, int most) {
        return Scaling.of("write", new Scaling.Bounds(parallelism, most, SECONDS * 1000));
    }

    private LoadSample sample(int second) {
        SourceLoad source = new SourceLoad(
                "ods.clicks",
                rows.applyAsLong(second),
                backlog.map(known -> OptionalLong.of(known.applyAsLong(second))).orElse(OptionalLong.empty()),
                partitions);
        int tasks = scaling.parallelism();
        return new LoadSample(
                Instant.ofEpochSecond(second),
                0,
                List.of(
                        vertex("source", tasks, second, sourceBusy, sourceIdle, Optional.of(source)),
                        vertex("sum", ownParallelism.orElse(tasks), second, aggregationBusy, 0, Optional.empty()),
                        vertex("committer", 1, second, committerBusy, 1 - committerBusy, Optional.empty())));
    }

    private VertexLoad vertex(
            String name, int tasks, int second, double busy, double idle, Optional<SourceLoad> source) {
        long millis = 1000L * second * tasks;
        return new VertexLoad(
                name,
                tasks,
                maxParallelism,
                name.equals("committer"),
                Math.round(busy * millis),
                Math.round((1 - busy - idle) * millis),
                Math.round(idle * millis),
                source);
    }

    private Verdict decide() {
        List<LoadSample> samples = IntStream.rangeClosed(0, 20)
                .mapToObj(i -> sample(i * SECONDS / 20))
                .toList();
        return new ScalingPolicy(scaling, new LoadWindow(samples), freeSlots).decide();
    }

    private void assertGrowsTo(int parallelism) {
        assertThat(decide())
                .isInstanceOfSatisfying(
                        Grow.class, grow -> assertThat(grow.parallelism()).isEqualTo(parallelism));
    }

    private void assertCannotHelp(String reason) {
        assertThat(decide())
                .isInstanceOfSatisfying(
                        CannotHelp.class, found -> assertThat(found.reason()).contains(reason));
    }

    @Test
    void aGrowingBacklogGetsTheTasksThatItsRatesCallFor() {
        scaling = at(8, 16);

        // 1,100 rows arrive a second, and 144 more clear the backlog in time. Ten tasks read that, and 13 do with time
        // to spare.
        assertThat(decide())
                .isEqualTo(
                        new Grow(
                                13,
                                "the backlog in ods.clicks went from 100,000 to 130,000 rows in 5 min, and source was busy 100% of the time"));
    }

    @Test
    void aStreamAtMostDoublesAtATime() {
        backlog = Optional.of(second -> 100_000 + 50_000L * second);

        assertGrowsTo(4);
    }

    @Test
    void aStreamThatKeepsUpIsLeftAloneHoweverBusy() {
        backlog = Optional.of(second -> 2000);

        assertThat(decide()).isEqualTo(new KeepSize());
    }

    @Test
    void aBacklogIsLeftAloneOnlyIfItIsSoonCaughtUp() {
        backlog = Optional.of(second -> 400_000 - 500L * second);
        assertThat(decide()).isEqualTo(new KeepSize());

        backlog = Optional.of(second -> 4_000_000 - 500L * second);
        assertGrowsTo(4);
    }

    @Test
    void theMarkersOfTransactionsInAQuietTopicAreNoBacklog() {
        rows = second -> 0;
        backlog = Optional.of(second -> 64);

        assertThat(decide()).isEqualTo(new KeepSize());
    }

    @Test
    void aBurstAtTheEndOfTheWindowIsNoTrend() {
        backlog = Optional.of(second -> second < 200 ? 10 : 5000L * second);

        assertThat(decide()).isEqualTo(new KeepSize());
    }

    @Test
    void aSourceThatTellsNoBacklogIsBehindOnlyIfItNeverRunsDry() {
        backlog = Optional.empty();
        partitions = OptionalInt.empty();
        assertGrowsTo(4);

        sourceBusy = 0.85;
        sourceIdle = 0.15;
        assertThat(decide()).isEqualTo(new KeepSize());
    }

    @Test
    void aStallIsNoLackOfTasks() {
        rows = second -> 1000L * Math.min(second, 100);

        assertCannotHelp("reads nothing");
    }

    @Test
    void tasksThatAreNotBusyGetNoCompany() {
        sourceBusy = 0.5;

        assertCannotHelp("no step keeps its tasks busy");
    }

    @Test
    void theCommitterStaysSingleAlsoInAJobOfOneTask() {
        scaling = at(1, 16);
        sourceBusy = 0.3;
        committerBusy = 1;

        assertCannotHelp("committer, has a fixed parallelism of 1");
    }

    @Test
    void aStepWithAParallelismOfItsOwnIsNotReached() {
        sourceBusy = 0.3;
        aggregationBusy = 1;
        ownParallelism = OptionalInt.of(3);

        assertCannotHelp("sum, has a fixed parallelism of 3");
    }

    @Test
    void partitionsLimitOnlyTheStepThatReadsThem() {
        partitions = OptionalInt.of(2);
        assertCannotHelp("no more than 2 tasks can read ods.clicks");

        sourceBusy = 0.3;
        aggregationBusy = 1;
        assertGrowsTo(4);
    }

    @Test
    void aSizeThatLeavesATaskAsManyPartitionsIsPassedOver() {
        partitions = OptionalInt.of(8);
        scaling = at(4, 16);
        assertGrowsTo(8);

        scaling = at(4, 7);
        assertCannotHelp("its bound is a parallelism of 7");
    }

    @Test
    void theBoundTheStateAndTheSlotsEachLimitIt() {
        scaling = at(2, 3);
        assertGrowsTo(3);
        scaling = at(2, 2);
        assertCannotHelp("its bound");

        scaling = at(2, 16);
        freeSlots = OptionalInt.of(1);
        assertGrowsTo(3);
        freeSlots = OptionalInt.of(0);
        assertCannotHelp("free slots");

        freeSlots = OptionalInt.empty();
        maxParallelism = 3;
        assertGrowsTo(3);
        maxParallelism = 2;
        assertCannotHelp("its state allows a parallelism of 2");
    }

    @Test
    void aNewSizeStaysIfItIsFasterOrHasCaughtUp() {
        scaling = scaling.rescaled(4, 700, "behind", Instant.EPOCH);
        assertThat(decide()).isEqualTo(new KeepSize());

        rows = second -> 100L * second;
        backlog = Optional.of(second -> 0);
        assertThat(decide()).isEqualTo(new KeepSize());
    }

    @Test
    void aNewSizeThatIsHardlyFasterGoesBackAndIsNotTriedAgain() {
        scaling = scaling.rescaled(4, 950, "behind", Instant.EPOCH);
        assertThat(decide()).isEqualTo(new GoBack("it read 1,000 rows a second, and 950 before"));

        scaling = scaling.reverted("no faster", Instant.EPOCH);
        assertThat(scaling.parallelism()).isEqualTo(2);
        assertCannotHelp("a larger size has been tried");
    }

    @Test
    void noVerdictSpansARestartOrLessThanAWindow() {
        LoadHistory history = new LoadHistory(Duration.ofSeconds(SECONDS), Instant.EPOCH);
        IntStream.range(0, 20).forEach(i -> history.add(sample(15 * i)));
        assertThat(history.fullWindow()).isEmpty();

        IntStream.range(20, 100).forEach(i -> history.add(sample(15 * i)));
        assertThat(history.fullWindow().orElseThrow().seconds()).isEqualTo(SECONDS);

        history.add(
                new LoadSample(Instant.ofEpochSecond(1500), 1490_000, sample(10).vertices()));
        assertThat(history.fullWindow()).isEmpty();
    }
}
