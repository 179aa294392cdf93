package dev.skep.jobs.compat.collect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.util.CollectionUtil;
import org.junit.jupiter.api.Test;

/** Flink's own client reads the sink, on a real cluster. A page holds 1 KiB, so the sink has to wait for the client. */
class ResultSinkTest {
    private static final int ROWS = 2000;
    private static final AtomicInteger CRASHES = new AtomicInteger();

    /** Fails twice, each time after a checkpoint and after rows that the client has fetched since. */
    private static final class Crashing extends RichMapFunction<Long, Long> implements CheckpointListener {
        private static final long serialVersionUID = 1L;

        private int rows;
        private int checkpointedAt = -1;

        @Override
        public void notifyCheckpointComplete(long checkpoint) {
            checkpointedAt = checkpointedAt < 0 && rows > 300 ? rows : checkpointedAt;
        }

        @Override
        public Long map(Long row) {
            if (++rows == checkpointedAt + 300 && checkpointedAt > 0 && CRASHES.get() < 2) {
                CRASHES.incrementAndGet();
                throw new IllegalStateException("A crash");
            }
            return row;
        }
    }

    private static StreamExecutionEnvironment environment(Map<String, String> options) {
        Configuration settings = Configuration.fromMap(options);
        Map.of(
                        "execution.target", "local",
                        "execution.attached", "true",
                        "parallelism.default", "1",
                        "collect-sink.batch-size.max", "1kb",
                        "rest.bind-address", "127.0.0.1",
                        "jobmanager.bind-host", "127.0.0.1",
                        "taskmanager.bind-host", "127.0.0.1")
                .forEach(settings::setString);
        return new StreamExecutionEnvironment(settings) {
            @Override
            public JobClient executeAsync(StreamGraph graph) throws Exception {
                ResultSinkFactory.replaceFlinksIn(graph);
                assertThat(graph.getStreamNodes())
                        .anyMatch(node -> node.getOperatorFactory() instanceof ResultSinkFactory);
                return super.executeAsync(graph);
            }
        };
    }

    private static <T> List<T> rowsOf(DataStream<T> query) throws Exception {
        return CollectionUtil.iteratorToList(query.executeAndCollect());
    }

    @Test
    void batchResultOfManyPagesArrivesWholeAndInOrder() throws Exception {
        assertThat(rowsOf(environment(Map.of("execution.runtime-mode", "batch")).fromSequence(1, ROWS)))
                .isEqualTo(LongStream.rangeClosed(1, ROWS).boxed().toList());
        assertThat(ResultCoordinator.OPEN).isEmpty();
    }

    @Test
    void restartsFromCheckpointsLoseAndRepeatNoRow() throws Exception {
        StreamExecutionEnvironment job = environment(Map.of(
                "execution.checkpointing.interval", "20 ms",
                "restart-strategy.type", "fixed-delay",
                "restart-strategy.fixed-delay.attempts", "2",
                "restart-strategy.fixed-delay.delay", "0 s"));

        assertThat(rowsOf(job.fromSequence(1, 2 * ROWS).map(new Crashing())))
                .isEqualTo(LongStream.rangeClosed(1, 2 * ROWS).boxed().toList());
        assertThat(CRASHES).hasValue(2);
    }

    @Test
    void rowLargerThanAPageFailsTheQueryAndNamesTheOption() {
        assertThatThrownBy(() -> rowsOf(environment(Map.of()).fromData("x".repeat(2000))))
                .hasStackTraceContaining("Raise collect-sink.batch-size.max");
    }
}
