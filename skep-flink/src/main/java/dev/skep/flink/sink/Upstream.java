package dev.skep.flink.sink;

import dev.skep.core.HiveSettings;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.TableName;
import dev.skep.flink.compat.plan.PlanStep;
import dev.skep.flink.source.ChangeSource;
import dev.skep.flink.source.FedTable;
import dev.skep.flink.source.HiveSource;
import java.util.List;
import java.util.OptionalInt;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** What a sink can learn of its job from the steps that lead to it. */
final class Upstream {
    private final List<PlanStep> steps;

    Upstream(DataStream<RowData> input) {
        steps = PlanStep.of(input).withPredecessors();
    }

    boolean isEndless() {
        return steps.stream().anyMatch(PlanStep::isEndlessSource);
    }

    /** Tells the job's change streams that they replace whole rows of this table. */
    void feedWholeRowsTo(HiveSettings hive, HiveTable table) {
        for (PlanStep step : steps) {
            if (step.source().orElse(null) instanceof ChangeSource changes) {
                changes.feeds(new FedTable(hive, table));
            }
        }
    }

    /** How many sources the job has, if they are all change streams. */
    OptionalInt changeStreams() {
        List<PlanStep> sources = steps.stream()
                .filter(step -> step.inputs().isEmpty())
                .distinct()
                .toList();
        return sources.stream().allMatch(step -> step.source().orElse(null) instanceof ChangeSource)
                ? OptionalInt.of(sources.size())
                : OptionalInt.empty();
    }

    boolean reads(TableName table) {
        return steps.stream()
                .anyMatch(step -> step.source().orElse(null) instanceof HiveSource hive
                        && hive.table().equals(table));
    }

    /**
     * Whether the watermark comes from a TIMESTAMP, and not from a TIMESTAMP_LTZ. The type of the time attribute
     * tells, unless it is a computed column that the source has taken over.
     */
    boolean watermarkIsWallClock() {
        return steps.stream()
                .flatMap(step -> step.eventTimeType().stream())
                .findFirst()
                .map(type -> type.is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE))
                .orElseGet(() -> steps.stream().anyMatch(step -> step.facts().computesWallClockWatermark()));
    }
}
