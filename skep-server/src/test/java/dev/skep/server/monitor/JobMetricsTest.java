package dev.skep.server.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.skep.core.table.TableName;
import dev.skep.flink.runtime.JobCounters;
import dev.skep.jobs.Target;
import dev.skep.jobs.cluster.Cluster;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.ops.survey.JobReading;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Reads a job that runs on a real Flink. Skep finds sources, windows and sinks by the names of their vertices and
 * metrics, and would report zeros without a word if Flink changed one.
 */
class JobMetricsTest {
    /** Longer than the 80 characters of an operator's name that Flink keeps in a metric's. */
    private static final TableName TABLE = new TableName("shop", "totals_" + "x".repeat(80));

    private static MiniCluster flink;
    private static Clusters clusters;
    private static Cluster cluster;
    private static JobID job;

    /** Stands in for an operator of Skep's that has a counter. */
    private static final class Counting extends RichMapFunction<Long, Long> {
        private static final long serialVersionUID = 1L;

        private final String counter;
        private final long count;

        Counting(String counter, long count) {
            this.counter = counter;
            this.count = count;
        }

        @Override
        public void open(OpenContext context) {
            getRuntimeContext().getMetricGroup().counter(counter).inc(count);
            getRuntimeContext().getLongCounter(counter).add(count);
        }

        @Override
        public Long map(Long value) {
            return value;
        }
    }

    @BeforeAll
    static void startJob() throws Exception {
        flink = new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(Configuration.fromMap(Map.of(
                        "rest.address", "127.0.0.1",
                        "rest.bind-address", "127.0.0.1",
                        "rest.bind-port", "0",
                        "jobmanager.bind-host", "127.0.0.1",
                        "taskmanager.bind-host", "127.0.0.1",
                        "web.refresh-interval", "100 ms",
                        "metrics.fetcher.update-interval", "100 ms")))
                .setNumSlotsPerTaskManager(2)
                .build());
        flink.start();
        clusters = new Clusters(new NoServices(), new Configuration());
        cluster = clusters.at(Target.parse(flink.getRestAddress().join().toString()));

        StreamExecutionEnvironment streams = environment();
        StreamTableEnvironment tables = StreamTableEnvironment.create(streams);
        // Every other event is from 1970, and so is late.
        tables.executeSql("""
                CREATE TABLE events (id INT, ts AS TO_TIMESTAMP_LTZ(IF(id % 2 = 0, id, 0), 0), WATERMARK FOR ts AS ts)
                WITH ('connector' = 'datagen', 'rows-per-second' = '50',
                      'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '100000')""");
        tables.toDataStream(tables.sqlQuery("""
                        SELECT COUNT(*) FROM TUMBLE(TABLE events, DESCRIPTOR(ts), INTERVAL '1' SECOND)
                        GROUP BY window_start, window_end"""))
                .map(row -> 1L)
                .returns(Types.LONG)
                .union(numbers(streams))
                .map(new Counting("stagedFiles", 3))
                .name(JobCounters.WRITER_OPERATOR + TABLE)
                .global()
                .map(new Counting("committedRows", 7))
                .name(JobCounters.COMMITTER_OPERATOR + TABLE)
                .sinkTo(new DiscardingSink<>());
        job = submit(streams);
    }

    private static StreamExecutionEnvironment environment() {
        return new StreamExecutionEnvironment(new Configuration())
                .setParallelism(1)
                .enableCheckpointing(500);
    }

    private static DataStream<Long> numbers(StreamExecutionEnvironment streams) {
        return streams.fromSource(
                        new DataGeneratorSource<>(
                                index -> index, Long.MAX_VALUE, RateLimiterStrategy.perSecond(50), Types.LONG),
                        WatermarkStrategy.noWatermarks(),
                        "numbers")
                .map(new Counting(JobCounters.SKIPPED_OFFSETS, 5));
    }

    private static JobID submit(StreamExecutionEnvironment streams) {
        return flink.submitJob(streams.getStreamGraph().getJobGraph()).join().getJobID();
    }

    @AfterAll
    static void stopFlink() throws Exception {
        clusters.close();
        flink.close();
    }

    private static void soon(ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(60)).untilAsserted(assertion);
    }

    private static JobReading.Activity activity() {
        return assertThat(new JobMetrics(cluster, job).activity())
                .isPresent()
                .actual()
                .orElseThrow();
    }

    @Test
    void aSourceIsNamedByItsTableOrElseByItsOperator() {
        soon(() -> assertThat(activity().sources())
                .extracting(JobReading.Source::name, source -> source.rows() > 0)
                .containsExactlyInAnyOrder(tuple("default_database.events", true), tuple("numbers", true)));
    }

    @Test
    void aSourceTellsHowLongItHasBeenIdle() {
        soon(() -> assertThat(activity().sources())
                .filteredOn(source -> source.name().equals("numbers"))
                .singleElement()
                .satisfies(source -> assertThat(source.idleMillis()).isNotNegative()));
    }

    @Test
    void aCounterInASourcesVertexIsFound() {
        soon(() -> assertThat(cluster.skippedOffsets(job)).contains(5L));
    }

    @Test
    void theRowsThatAWindowDropsAreCounted() {
        soon(() -> {
            assertThat(cluster.lateRows(job))
                    .hasValueSatisfying(rows -> assertThat(rows).isPositive());
            assertThat(activity().lateRows()).isPositive();
        });
    }

    @Test
    void aSinkIsFoundWithItsWriterAndItsSources() {
        soon(() -> {
            assertThat(cluster.committedRows(job)).contains(7L);
            assertThat(activity().sinks()).singleElement().satisfies(sink -> {
                assertThat(sink.table()).isEqualTo(TABLE);
                assertThat(sink.from()).containsExactlyInAnyOrder("default_database.events", "numbers");
                assertThat(sink.received()).isPositive();
                assertThat(sink.committed()).isEqualTo(7);
                assertThat(sink.files()).isEqualTo(3);
            });
        });
    }

    @Test
    void checkpointsAreReadWithTheirInterval() {
        soon(() -> {
            assertThat(activity().checkpoints()).isNotNull().satisfies(checkpoints -> {
                assertThat(checkpoints.intervalMillis()).isEqualTo(500);
                assertThat(checkpoints.completed()).isPositive();
            });
            assertThat(cluster.checkpoints(job).orElseThrow().lastCompletedAt())
                    .isGreaterThan(cluster.details(job).startTime());
        });
    }

    @Test
    void aStoppedJobTellsItsSavepointAndItsFinalCounts(@TempDir Path savepoints) {
        StreamExecutionEnvironment streams = environment();
        numbers(streams).sinkTo(new DiscardingSink<>());
        JobID stopped = submit(streams);
        soon(() -> assertThat(cluster.checkpoints(stopped))
                .hasValueSatisfying(summary -> assertThat(summary.completed()).isPositive()));
        assertThat(cluster.stoppingSavepoint(stopped)).isEmpty();

        String savepoint = cluster.stopWithSavepoint(stopped, savepoints.toUri().toString());

        soon(() -> assertThat(cluster.stoppingSavepoint(stopped)).contains(savepoint));
        assertThat(cluster.skippedOffsetsAtEnd(stopped)).contains(5L);
        assertThat(cluster.deadRecordsAtEnd(stopped)).isEmpty();
    }
}
