package dev.skep.flink.sink;

import dev.skep.core.HiveSettings;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.TableName;
import dev.skep.flink.source.ChangeSource;
import dev.skep.flink.source.FedTable;
import dev.skep.flink.source.HiveSource;
import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.InputFormatOperatorFactory;
import org.apache.flink.streaming.api.transformations.LegacySourceTransformation;
import org.apache.flink.streaming.api.transformations.SourceTransformation;
import org.apache.flink.streaming.api.transformations.WithBoundedness;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** What a sink can learn of its job from the steps that lead to it. */
final class Upstream {
    /** How the planner describes a watermark that it has moved into a source. */
    private static final Pattern PUSHED_WATERMARK = Pattern.compile("watermark=\\[([^\\]]*)");

    private final List<Transformation<?>> steps;

    Upstream(DataStream<RowData> input) {
        steps = input.getTransformation().getTransitivePredecessors();
    }

    boolean isEndless() {
        return steps.stream().anyMatch(Upstream::isEndless);
    }

    /** Flink calls VALUES unbounded in streaming mode, as it does every input format. */
    private static boolean isEndless(Transformation<?> step) {
        boolean inputFormat = step instanceof LegacySourceTransformation<?> legacy
                && legacy.getOperatorFactory() instanceof InputFormatOperatorFactory;
        return !inputFormat && step instanceof WithBoundedness source && source.getBoundedness() != Boundedness.BOUNDED;
    }

    /** Tells the job's change streams that they replace whole rows of this table. */
    void feedWholeRowsTo(HiveSettings hive, HiveTable table) {
        for (Transformation<?> step : steps) {
            if (step instanceof SourceTransformation<?, ?, ?> source
                    && source.getSource() instanceof ChangeSource changes) {
                changes.feeds(new FedTable(hive, table));
            }
        }
    }

    /** How many sources the job has, if they are all change streams. */
    OptionalInt changeStreams() {
        List<Transformation<?>> sources = steps.stream()
                .filter(step -> step.getInputs().isEmpty())
                .distinct()
                .toList();
        return sources.stream()
                        .allMatch(step -> step instanceof SourceTransformation<?, ?, ?> source
                                && source.getSource() instanceof ChangeSource)
                ? OptionalInt.of(sources.size())
                : OptionalInt.empty();
    }

    /** The planner may fold a source into a step with several inputs, which it still lists as one that came before. */
    boolean reads(TableName table) {
        return steps.stream()
                .anyMatch(step -> step instanceof SourceTransformation<?, ?, ?> source
                        && source.getSource() instanceof HiveSource hive
                        && hive.table().equals(table));
    }

    /**
     * Whether the watermark comes from a TIMESTAMP, and not from a TIMESTAMP_LTZ. The type of the time attribute
     * tells, unless it is a computed column that the source has taken over.
     */
    boolean watermarkIsWallClock() {
        return steps.stream()
                .flatMap(step -> step.getOutputType() instanceof InternalTypeInfo<?> rows
                        ? rows.toLogicalType().getChildren().stream()
                        : Stream.empty())
                .filter(type -> type.is(LogicalTypeFamily.TIMESTAMP) && LogicalTypeChecks.isRowtimeAttribute(type))
                .findFirst()
                .map(type -> type.is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE))
                .orElseGet(() -> steps.stream()
                        .flatMap(step -> PUSHED_WATERMARK
                                .matcher(String.valueOf(step.getDescription()))
                                .results())
                        .map(match -> match.group(1))
                        .anyMatch(expression -> expression.contains("TO_TIMESTAMP(")
                                || (expression.contains("AS TIMESTAMP(") && !expression.contains("LOCAL"))));
    }
}
