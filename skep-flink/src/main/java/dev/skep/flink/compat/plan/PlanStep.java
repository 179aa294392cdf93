package dev.skep.flink.compat.plan;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.InputFormatOperatorFactory;
import org.apache.flink.streaming.api.transformations.KeyedMultipleInputTransformation;
import org.apache.flink.streaming.api.transformations.LegacySourceTransformation;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.SourceTransformation;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.streaming.api.transformations.UnionTransformation;
import org.apache.flink.streaming.api.transformations.WithBoundedness;
import org.apache.flink.streaming.runtime.partitioner.ForwardPartitioner;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** One step of a job that has been planned and not yet submitted: an operator, a shuffle or a union. */
public final class PlanStep {
    private final Transformation<?> step;

    PlanStep(Transformation<?> step) {
        this.step = step;
    }

    /** The step that gives these records. */
    public static PlanStep of(DataStream<?> records) {
        return new PlanStep(records.getTransformation());
    }

    /** The rows of this step, to which further steps can be added. */
    public DataStream<RowData> rowsIn(StreamExecutionEnvironment environment) {
        return new DataStream<>(environment, ofRows());
    }

    @SuppressWarnings("unchecked") // The planner's steps all give rows.
    Transformation<RowData> ofRows() {
        return (Transformation<RowData>) step;
    }

    public StepFacts facts() {
        return new StepFacts(this, String.valueOf(step.getDescription()));
    }

    public StepKind kind() {
        return facts().kind();
    }

    public boolean is(StepKind... kinds) {
        return List.of(kinds).contains(kind());
    }

    public List<PlanStep> inputs() {
        return step.getInputs().stream().map(PlanStep::new).toList();
    }

    /** The inputs whose rows it passes on. The second input of a temporal join only lends its columns. */
    public List<PlanStep> rowInputs() {
        return is(StepKind.TEMPORAL_JOIN) ? inputs().subList(0, 1) : inputs();
    }

    /** This step and all that lead to it. A source that the planner has folded into another step is among them. */
    public List<PlanStep> withPredecessors() {
        return step.getTransitivePredecessors().stream().map(PlanStep::new).toList();
    }

    public int parallelism() {
        return step.getParallelism();
    }

    /** False if Flink may choose another parallelism when it runs a batch job. */
    public boolean hasFixedParallelism() {
        return step.isParallelismConfigured();
    }

    public boolean isKeyed() {
        return step instanceof KeyedMultipleInputTransformation
                || (step instanceof OneInputTransformation<?, ?> one && one.getStateKeySelector() != null)
                || (step instanceof TwoInputTransformation<?, ?, ?> two && two.getStateKeySelector1() != null);
    }

    public boolean isOneInputOperator() {
        return step instanceof OneInputTransformation;
    }

    public boolean isUnion() {
        return step instanceof UnionTransformation;
    }

    /** Whether it only says which task gets each row of its input. */
    public boolean isExchange() {
        return step instanceof PartitionTransformation;
    }

    /** Whether it is an exchange that can send a row to a task other than the one with the same index. */
    public boolean isShuffle() {
        return step instanceof PartitionTransformation<?> exchange
                && !(exchange.getPartitioner() instanceof ForwardPartitioner);
    }

    /** Empty for any step but a source, and for a source of Flink's older interfaces. */
    public Optional<Source<?, ?, ?>> source() {
        return step instanceof SourceTransformation<?, ?, ?> scan ? Optional.of(scan.getSource()) : Optional.empty();
    }

    /** In streaming mode, Flink calls every input format unbounded. VALUES are read through one, and end. */
    public boolean isEndlessSource() {
        boolean inputFormat = step instanceof LegacySourceTransformation<?> legacy
                && legacy.getOperatorFactory() instanceof InputFormatOperatorFactory;
        return !inputFormat && step instanceof WithBoundedness source && source.getBoundedness() != Boundedness.BOUNDED;
    }

    /** Without fields if the step does not give the planner's rows. */
    public RowType rowType() {
        return step.getOutputType() instanceof InternalTypeInfo<?> rows ? rows.toRowType() : new RowType(List.of());
    }

    public List<String> fieldNames() {
        return rowType().getFieldNames();
    }

    /** The type of the field that has the rows' event time, if there is one. */
    public Optional<LogicalType> eventTimeType() {
        return step.getOutputType() instanceof InternalTypeInfo<?> rows
                ? rows.toLogicalType().getChildren().stream()
                        .filter(type ->
                                type.is(LogicalTypeFamily.TIMESTAMP) && LogicalTypeChecks.isRowtimeAttribute(type))
                        .findFirst()
                : Optional.empty();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PlanStep that && step.equals(that.step);
    }

    @Override
    public int hashCode() {
        return step.hashCode();
    }

    @Override
    public String toString() {
        return Objects.requireNonNullElse(step.getDescription(), step.getName());
    }
}
