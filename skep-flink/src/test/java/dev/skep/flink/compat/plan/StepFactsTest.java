package dev.skep.flink.compat.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.flink.compat.Plans;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Pins each text of Flink's planner that the sink decides from. A failure shows the descriptions that Flink now gives. */
class StepFactsTest {
    private final Plans plans = new Plans(
            "CREATE TABLE events (id INT, n INT, s STRING, t TIMESTAMP(3), p AS PROCTIME(), WATERMARK FOR t AS t)",
            "CREATE TABLE users (name STRING, id INT, t TIMESTAMP(3), PRIMARY KEY (id) NOT ENFORCED, WATERMARK FOR t AS t)"
                    + " WITH ('changes' = 'upsert')",
            "CREATE TABLE dimension (id INT, n INT) WITH ('own-watermark' = '')",
            "CREATE TABLE pairs (a INT, b INT)",
            "CREATE TABLE keyed (a INT PRIMARY KEY NOT ENFORCED, b INT, t TIMESTAMP(3))");

    private List<PlanStep> stepsOf(String insert) {
        return PlanStep.of(plans.sinkInputOf(insert)).withPredecessors();
    }

    /** The last step of this kind in a query of two integers. */
    private PlanStep step(StepKind kind, String query) {
        List<PlanStep> steps = stepsOf("INSERT INTO pairs " + query);
        return steps.stream()
                .filter(step -> step.is(kind))
                .findFirst()
                .orElseThrow(() -> new AssertionError("Flink describes none of these as " + kind + ": " + steps));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        CALC                | false | SELECT id, n + 1 FROM events
        CHANGELOG_NORMALIZE | true  | SELECT id, CHAR_LENGTH(name) FROM users
        JOIN                | true  | SELECT a.id, b.n FROM events a JOIN events b ON a.id = b.n
        LOOKUP_JOIN         | false | SELECT e.id, d.n FROM events e JOIN dimension FOR SYSTEM_TIME AS OF e.p d ON e.id = d.id
        TEMPORAL_JOIN       | true  | SELECT e.id, u.id FROM events e JOIN users FOR SYSTEM_TIME AS OF e.t u ON e.id = u.id
        OTHER_JOIN          | true  | SELECT a.id, b.n FROM events a JOIN events b ON a.id = b.id AND a.t BETWEEN b.t AND b.t + INTERVAL '1' HOUR
        GROUP_AGGREGATE     | true  | SELECT id, SUM(n) FROM events GROUP BY id
        OTHER_AGGREGATE     | true  | SELECT id, SUM(n) FROM TUMBLE(TABLE events, DESCRIPTOR(t), INTERVAL '1' HOUR) GROUP BY id, window_start, window_end
        OTHER_AGGREGATE     | true  | SELECT id, SUM(n) OVER (PARTITION BY id ORDER BY t) FROM events
        """)
    void eachKindOfStepIsRecognized(StepKind kind, boolean keyed, String query) {
        PlanStep step = step(kind, query);

        assertThat(step.isKeyed()).as("%s", step).isEqualTo(keyed);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theStepsBeforeASinkAreRecognizedInTheirOrder(boolean shortNames) {
        plans.flink.getConfig().set(ExecutionConfigOptions.TABLE_EXEC_SIMPLIFY_OPERATOR_NAME_ENABLED, shortNames);

        List<PlanStep> steps = stepsOf("INSERT INTO keyed SELECT CHAR_LENGTH(name), id, t FROM users")
                .subList(0, 4);

        assertThat(steps.stream().map(PlanStep::kind))
                .as("%s", steps)
                .containsExactly(
                        StepKind.TIMESTAMP_INSERTER,
                        StepKind.SINK_MATERIALIZER,
                        StepKind.UNPLANNED,
                        StepKind.CONSTRAINT_ENFORCER);
        assertThat(steps.get(2).isShuffle()).isTrue();
    }

    @Test
    void aGroupAggregateInTwoPhasesIsRecognized() {
        plans.flink
                .getConfig()
                .set("table.exec.mini-batch.enabled", "true")
                .set("table.exec.mini-batch.allow-latency", "1s")
                .set("table.exec.mini-batch.size", "10");

        PlanStep global = step(StepKind.GROUP_AGGREGATE, "SELECT id, SUM(n) FROM events GROUP BY id");

        assertThat(global).asString().contains("GlobalGroupAggregate");
        assertThat(global.facts().givesOnlyGroups()).isFalse();
    }

    @Test
    void aCalcTellsWhichFieldsItsOwnAreMadeOf() {
        PlanStep calc =
                step(StepKind.CALC, "SELECT n + 1 AS id, COALESCE(id, 0) AS n FROM events WHERE s LIKE 'a, b]%'");

        assertThat(calc.facts().fieldsBehind(Set.of(0))).as("%s", calc).containsExactly(1);
        assertThat(calc.facts().fieldsBehind(Set.of(1))).as("%s", calc).containsExactly(0);
        assertThat(calc.facts().fieldsReadFor(Set.of(0))).as("%s", calc).containsExactlyInAnyOrder(1, 2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        s = 'x'                     | true
        s = 'a (' AND n > 0         | true
        s = 'x' OR n > 0            | false
        s <> 'x'                    | false
        """)
    void aCalcTellsWhichFieldItsFilterPins(String filter, boolean pinned) {
        PlanStep calc = step(StepKind.CALC, "SELECT id, n FROM events WHERE " + filter);

        assertThat(calc.facts().pinnedFields()).as("%s", calc).isEqualTo(pinned ? Set.of(2) : Set.of());
    }

    @Test
    void aChangelogNormalizeTellsItsKeyAndItsFunctionCanBeReplaced() {
        PlanStep normalize = step(StepKind.CHANGELOG_NORMALIZE, "SELECT id, CHAR_LENGTH(name) FROM users");
        KeyedProcessFunction<RowData, RowData, RowData> other = new KeyedProcessFunction<>() {
            @Override
            public void processElement(RowData row, Context context, Collector<RowData> out) {}
        };

        assertThat(normalize.facts().keyFields())
                .as("%s", normalize)
                .containsExactly(normalize.fieldNames().indexOf("id"));
        assertThat(StepEdits.keyedFunctionOf(normalize))
                .as("the function of %s", normalize)
                .isPresent();
        StepEdits.replaceKeyedFunction(normalize, other);
        assertThat(StepEdits.keyedFunctionOf(normalize)).containsSame(other);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        SELECT a.id, b.n FROM events a JOIN events b ON a.id = b.n          | true
        SELECT id, n FROM events WHERE id IN (SELECT n FROM events)         | true
        SELECT a.id, b.n FROM events a LEFT JOIN events b ON a.id = b.n     | false
        """)
    void aJoinTellsItsType(String query, boolean innerOrSemi) {
        PlanStep join = step(StepKind.JOIN, query);

        assertThat(join.facts().isInnerOrSemiJoin()).as("%s", join).isEqualTo(innerOrSemi);
    }

    @Test
    void anAggregateTellsWhetherItOnlyGivesItsGroups() {
        PlanStep distinct = step(StepKind.GROUP_AGGREGATE, "SELECT DISTINCT id, n FROM events");
        PlanStep sum = step(StepKind.GROUP_AGGREGATE, "SELECT id, SUM(n) FROM events GROUP BY id");

        assertThat(distinct.facts().givesOnlyGroups()).as("%s", distinct).isTrue();
        assertThat(sum.facts().givesOnlyGroups()).as("%s", sum).isFalse();
    }

    private static String top(int rows, String order) {
        return "SELECT id, n FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY %s) AS r FROM events) WHERE r <= %d"
                .formatted(order, rows);
    }

    @ParameterizedTest
    @CsvSource({"p DESC, true", "t DESC, true", "p ASC, false"})
    void aDeduplicateTellsWhichRowItKeeps(String order, boolean last) {
        PlanStep deduplicate = step(StepKind.DEDUPLICATE, top(1, order));

        assertThat(deduplicate.facts().keepsLastRow()).as("%s", deduplicate).isEqualTo(last);
    }

    @ParameterizedTest
    @CsvSource({"1, n DESC, n", "1, 'n DESC, s', n", "1, n ASC,", "2, n DESC,"})
    void aRankTellsTheFieldWhoseHighestRowItKeeps(int rows, String order, @Nullable String field) {
        PlanStep rank = step(StepKind.RANK, top(rows, order));

        assertThat(rank.facts().keepsHighestOf().map(rank.fieldNames()::get))
                .as("%s", rank)
                .isEqualTo(Optional.ofNullable(field));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        TO_TIMESTAMP(s)             | true
        CAST(s AS TIMESTAMP(3))     | true
        TO_TIMESTAMP_LTZ(n, 3)      | false
        CAST(s AS TIMESTAMP_LTZ(3)) | false
        """)
    void aSourceTellsTheTypeOfTheWatermarkThatItComputes(String time, boolean wallClock) {
        plans.flink.executeSql(
                "CREATE TABLE timed (n INT, s STRING, t AS %s, WATERMARK FOR t AS t) WITH ('own-watermark' = '')"
                        .formatted(time));

        List<PlanStep> steps = stepsOf("INSERT INTO pairs SELECT n, n FROM timed");
        PlanStep source = steps.get(steps.size() - 1);

        assertThat(source).asString().contains("watermark=[");
        assertThat(source.facts().computesWallClockWatermark()).as("%s", source).isEqualTo(wallClock);
    }

    @Test
    void valuesAreNoEndlessSource() {
        assertThat(stepsOf("INSERT INTO pairs VALUES (1, 2), (3, 4)")).noneMatch(PlanStep::isEndlessSource);
    }
}
