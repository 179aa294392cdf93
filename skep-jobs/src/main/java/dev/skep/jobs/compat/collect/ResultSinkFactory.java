package dev.skep.jobs.compat.collect;

import dev.skep.flink.compat.FlinkFields;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.CoordinatedOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.operators.collect.CollectSinkFunction;
import org.apache.flink.streaming.api.operators.collect.CollectSinkOperatorFactory;

/**
 * Takes the place of Flink's sink for a query's result, on a cluster that is one process. Flink's sink listens on a
 * port, and gives the rows to whoever connects first. This one opens no port, and Flink's client reads it the same way.
 */
public final class ResultSinkFactory extends AbstractStreamOperatorFactory<Object>
        implements CoordinatedOperatorFactory<Object> {
    private static final long serialVersionUID = 1L;

    private final TypeSerializer<?> serializer;
    private final long pageBytes;
    private final String accumulator;

    private ResultSinkFactory(CollectSinkOperatorFactory<?> replaced) {
        CollectSinkFunction<?> function = (CollectSinkFunction<?>) replaced.getUserFunction();
        this.serializer = FlinkFields.COLLECT_SERIALIZER.get(function);
        this.pageBytes = function.getMaxBytesPerBatch();
        this.accumulator = FlinkFields.COLLECT_ACCUMULATOR.get(function);
        setChainingStrategy(replaced.getChainingStrategy());
    }

    /** Leaves a job without a result as it is. */
    public static void replaceFlinksIn(StreamGraph graph) {
        for (StreamNode node : graph.getStreamNodes()) {
            if (node.getOperatorFactory() instanceof CollectSinkOperatorFactory<?> flinks) {
                node.setOperatorFactory(new ResultSinkFactory(flinks));
            }
        }
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Flink's signature.
    public <T extends StreamOperator<Object>> T createStreamOperator(StreamOperatorParameters<Object> parameters) {
        return (T) new ResultSink<>(parameters, serializer.duplicate(), pageBytes, accumulator);
    }

    @Override
    public OperatorCoordinator.Provider getCoordinatorProvider(String name, OperatorID operator) {
        return new ResultCoordinator.Factory(operator);
    }

    @Override
    @SuppressWarnings("rawtypes") // Flink's signature.
    public Class<? extends StreamOperator> getStreamOperatorClass(ClassLoader loader) {
        return ResultSink.class;
    }
}
