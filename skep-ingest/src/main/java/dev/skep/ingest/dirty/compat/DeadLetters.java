package dev.skep.ingest.dirty.compat;

import dev.skep.flink.runtime.JobCounters;
import dev.skep.ingest.dirty.CheckedSource;
import dev.skep.ingest.dirty.CheckedSource.Scan;
import dev.skep.ingest.dirty.DeadLetterCounter;
import dev.skep.ingest.dirty.DeadLetterTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.runtime.jobgraph.JobType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.operators.SourceOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.transformations.SideOutputTransformation;
import org.apache.flink.streaming.api.transformations.SourceTransformation;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.OutputTag;

/**
 * Adds the dead-letter tables to a planned job. Dirty records leave by a side output of the source operator itself,
 * so they are in the same checkpoint as its position, and the query's own operators and state are as they would be
 * without them.
 */
public final class DeadLetters {

    private static final OutputTag<RowData> TAG = new OutputTag<>("dead-letters", DeadLetterTable.ROWS);

    /** @param recorded false if another scan of the job reports the same records */
    private record Tap(SourceTransformation<RowData, ?, ?> step, CheckedSource<?, ?> source, boolean recorded) {}

    private final List<Tap> taps = new ArrayList<>();

    @SuppressWarnings("unchecked") // A checked source gives rows.
    public DeadLetters(List<Transformation<?>> sinks, Consumer<String> warn) {
        Set<Scan> seen = new HashSet<>();
        sinks.stream()
                .flatMap(sink -> sink.getTransitivePredecessors().stream())
                .distinct()
                .sorted(Comparator.comparing(Transformation::getId))
                .forEach(step -> {
                    if (step instanceof SourceTransformation<?, ?, ?> read
                            && read.getSource() instanceof CheckedSource<?, ?> source
                            && source.scan().deadLetterTable() != null) {
                        Scan scan = source.scan();
                        if (seen.stream()
                                .anyMatch(other -> other.table().equals(scan.table()) && !other.equals(scan))) {
                            warn.accept(scan.table().getObjectName() + " is read in more than one way, so a dirty"
                                    + " record may be set aside more than once.");
                        }
                        taps.add(new Tap((SourceTransformation<RowData, ?, ?>) read, source, seen.add(scan)));
                    }
                });
    }

    /**
     * The further sinks of the job, one for each table.
     *
     * @param tableOf empty where the records are only to be counted
     */
    public List<Transformation<?>> sinks(
            StreamExecutionEnvironment environment, Function<Scan, Optional<DeadLetterTable>> tableOf) {
        Map<Optional<DeadLetterTable>, DataStream<RowData>> streams = new LinkedHashMap<>();
        for (Tap tap : taps) {
            if (tap.recorded) {
                streams.merge(
                        tableOf.apply(tap.source.scan()),
                        new DataStream<>(environment, new SideOutputTransformation<>(tap.step, TAG)),
                        DeadLetters::union);
            }
        }
        List<Transformation<?>> sinks = new ArrayList<>();
        streams.forEach((table, records) -> {
            DataStream<RowData> counted = records.global()
                    .map(new DeadLetterCounter(), DeadLetterTable.ROWS)
                    .name(JobCounters.DEAD_RECORDS_OPERATOR
                            + table.map(known -> " for " + known.name()).orElse(""))
                    .setParallelism(1);
            DataStreamSink<?> end = table.isPresent()
                    ? table.get().append(counted)
                    : counted.sinkTo(new DiscardingSink<>()).setParallelism(1);
            sinks.add(end.getTransformation());
        });
        return sinks;
    }

    @SuppressWarnings("unchecked") // The array of one stream is only read.
    private static DataStream<RowData> union(DataStream<RowData> one, DataStream<RowData> other) {
        return one.union(other);
    }

    /** Opens the side outputs, in the graph that was made with {@link #sinks}. */
    public void connect(StreamGraph graph) {
        for (Tap tap : taps) {
            Operator operator = new Operator(
                    tap.source, tap.step.getWatermarkStrategy(), graph.getJobType() == JobType.STREAMING, tap.recorded);
            operator.setChainingStrategy(tap.step.getChainingStrategy());
            operator.setCoordinatorListeningID(tap.step.getCoordinatorListeningID());
            graph.getStreamNode(tap.step.getId()).setOperatorFactory(operator);
        }
    }

    private static final class Operator extends SourceOperatorFactory<RowData> {
        private static final long serialVersionUID = 1L;

        private final CheckedSource<?, ?> source;
        private final WatermarkStrategy<RowData> watermarks;
        private final boolean streaming;
        private final boolean recorded;

        Operator(
                CheckedSource<?, ?> source,
                WatermarkStrategy<RowData> watermarks,
                boolean streaming,
                boolean recorded) {
            super(source, watermarks, streaming);
            this.source = source;
            this.watermarks = watermarks;
            this.streaming = streaming;
            this.recorded = recorded;
        }

        @Override
        @SuppressWarnings("TypeParameterUnusedInFormals") // Flink's signature.
        public <T extends StreamOperator<RowData>> T createStreamOperator(StreamOperatorParameters<RowData> task) {
            String table = source.scan().table().toObjectPath().getFullName();
            CheckedSource<?, ?> draining = source.drainingTo(dirty -> {
                if (recorded) {
                    task.getOutput().collect(TAG, new StreamRecord<>(dirty.asDeadLetter(table)));
                }
            });
            return new SourceOperatorFactory<>(draining, watermarks, streaming).createStreamOperator(task);
        }
    }
}
