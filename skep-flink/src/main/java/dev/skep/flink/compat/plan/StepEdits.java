package dev.skep.flink.compat.plan;

import dev.skep.flink.compat.FlinkFields;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.operators.KeyedProcessOperator;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamMap;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;
import org.apache.flink.streaming.api.transformations.SideOutputTransformation;
import org.apache.flink.streaming.api.transformations.UnionTransformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.OutputTag;

/** Changes the steps of a planned job, or copies them where other sinks may share them. */
public final class StepEdits {
    private StepEdits() {}

    /** Unless the parallelism is fixed, Flink may choose another when it runs a batch job. */
    public static void setParallelism(PlanStep step, int parallelism, boolean fixed) {
        step.ofRows().setParallelism(parallelism, fixed);
    }

    /** Keeps Flink from running two attempts of one of the operator's tasks at once. */
    public static void forbidSpeculation(PlanStep operator) {
        ((PhysicalTransformation<?>) operator.ofRows()).setSupportsConcurrentExecutionAttempts(false);
    }

    /** Keeps a checkpoint's barrier from overtaking the rows in this exchange. */
    public static void alignCheckpoints(PlanStep exchange) {
        ((PartitionTransformation<?>) exchange.ofRows()).getPartitioner().disableUnalignedCheckpoints();
    }

    public static PlanStep union(List<PlanStep> inputs) {
        return new PlanStep(
                new UnionTransformation<>(inputs.stream().map(PlanStep::ofRows).toList()));
    }

    /** The same exchange, of another input. */
    public static PlanStep copyExchange(PlanStep exchange, PlanStep input) {
        PartitionTransformation<RowData> model = (PartitionTransformation<RowData>) exchange.ofRows();
        return like(
                model, new PartitionTransformation<>(input.ofRows(), model.getPartitioner(), model.getExchangeMode()));
    }

    /** The same operator, which must have one input and no state, on another input. */
    public static PlanStep copyOperator(PlanStep operator, PlanStep input, Optional<String> uid) {
        return operatorLike(operator, input, oneInput(operator).getOperatorFactory(), uid);
    }

    /** An operator with the other's name and parallelism, which passes the rows of this input on as they are. */
    public static PlanStep passOnInPlaceOf(PlanStep operator, PlanStep input, Optional<String> uid) {
        return operatorLike(
                operator, input, SimpleOperatorFactory.of(new StreamMap<RowData, RowData>(row -> row)), uid);
    }

    private static PlanStep operatorLike(
            PlanStep operator, PlanStep input, StreamOperatorFactory<RowData> factory, Optional<String> uid) {
        Transformation<RowData> model = operator.ofRows();
        OneInputTransformation<RowData, RowData> copy = new OneInputTransformation<>(
                input.ofRows(), model.getName(), factory, model.getOutputType(), model.getParallelism(), false);
        uid.ifPresent(copy::setUid);
        return like(model, copy);
    }

    private static PlanStep like(Transformation<RowData> model, Transformation<RowData> copy) {
        copy.setParallelism(model.getParallelism(), model.isParallelismConfigured());
        if (model.getMaxParallelism() > 0) {
            copy.setMaxParallelism(model.getMaxParallelism());
        }
        Optional.ofNullable(model.getDescription()).ifPresent(copy::setDescription);
        return new PlanStep(copy);
    }

    /** The function of an operator with one input. Empty if it runs another kind, as it does with mini-batches. */
    public static Optional<KeyedProcessFunction<?, ?, ?>> keyedFunctionOf(PlanStep operator) {
        return keyedOperator(operator).map(KeyedProcessOperator::getUserFunction);
    }

    /** For an operator that {@link #keyedFunctionOf} has found one in. The operator keeps its id and its state. */
    public static void replaceKeyedFunction(PlanStep operator, KeyedProcessFunction<?, ?, ?> function) {
        FlinkFields.USER_FUNCTION.set(keyedOperator(operator).orElseThrow(), function);
    }

    private static Optional<KeyedProcessOperator<?, ?, ?>> keyedOperator(PlanStep operator) {
        return oneInput(operator).getOperatorFactory() instanceof SimpleOperatorFactory<RowData> factory
                        && factory.getOperator() instanceof KeyedProcessOperator<?, ?, ?> keyed
                ? Optional.of(keyed)
                : Optional.empty();
    }

    /** A side output for rows of the same type as the operator's own. */
    public static OutputTag<RowData> tagFor(PlanStep operator, String name) {
        return new OutputTag<>(name, operator.ofRows().getOutputType());
    }

    public static PlanStep sideOutput(PlanStep operator, OutputTag<RowData> tag) {
        return new PlanStep(new SideOutputTransformation<>(operator.ofRows(), tag));
    }

    @SuppressWarnings("unchecked") // The planner's steps all take rows.
    private static OneInputTransformation<RowData, RowData> oneInput(PlanStep operator) {
        return (OneInputTransformation<RowData, RowData>) operator.ofRows();
    }
}
