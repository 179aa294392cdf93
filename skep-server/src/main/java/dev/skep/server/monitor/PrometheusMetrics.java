package dev.skep.server.monitor;

import dev.skep.ops.check.CheckResult;
import dev.skep.ops.history.HistoryDatabase;
import dev.skep.ops.survey.Accuracy;
import dev.skep.ops.survey.JobReading;
import dev.skep.ops.survey.TableReading;
import io.prometheus.metrics.config.EscapingScheme;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The last readings and results, for Prometheus. */
public final class PrometheusMetrics {
    public static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

    private final Map<String, GaugeSnapshot.Builder> gauges = new TreeMap<>();
    private final Map<String, CounterSnapshot.Builder> counters = new TreeMap<>();
    private final Set<List<Object>> given = new HashSet<>();

    private PrometheusMetrics() {}

    public static void write(HistoryDatabase history, List<JobReading> jobs, OutputStream out) throws IOException {
        PrometheusMetrics metrics = new PrometheusMetrics();
        history.all(TableReading.LATEST).forEach(metrics::add);
        history.all(CheckResult.KEPT).forEach(metrics::add);
        jobs.forEach(metrics::add);
        MetricSnapshots.Builder all = MetricSnapshots.builder();
        metrics.gauges.values().forEach(gauge -> all.metricSnapshot(gauge.build()));
        metrics.counters.values().forEach(counter -> all.metricSnapshot(counter.build()));
        PrometheusTextFormatWriter.create().write(out, all.build(), EscapingScheme.UNDERSCORE_ESCAPING);
    }

    private void add(TableReading table) {
        Labels labels = Labels.of("table", table.name().toString());
        TableReading.Sample now = table.sample();
        if (now.rows() != TableReading.UNCOUNTED && table.accuracy() != Accuracy.GUESS) {
            gauge("table_rows", "Rows, estimated for large text files and many partitions", labels, now.rows());
        }
        gauge("table_files", "Files, estimated for many partitions", labels, now.files());
        gauge("table_bytes", "Bytes, estimated for many partitions", labels, now.bytes());
        gauge("table_deltas", "Deltas in the partition that has the most", labels, now.deltas());
        counter("table_written_rows", "Rows written since the table was first seen", labels, now.written());
        if (table.lastWrite() > 0) {
            seconds("table_last_write_timestamp", "When the table was last written", labels, table.lastWrite());
        }
    }

    private void add(CheckResult result) {
        Labels labels = Labels.of("check", result.check(), "kind", result.kind(), "subject", result.subject());
        gauge("check_failing", "1 if the check fails or cannot run", labels, result.faulty() ? 1 : 0);
        seconds("check_timestamp", "When the check last ran", labels, result.time());
    }

    private void add(JobReading job) {
        JobReading.Activity activity = job.activity();
        if (job.run().isEmpty() && (activity == null || activity.sinks().isEmpty())) {
            return;
        }
        // Prometheus has its own use for the label "job".
        Labels labels = Labels.of("run", job.name());
        gauge("job_running", "1 while the job runs", labels, activity == null ? 0 : 1);
        if (activity == null) {
            return;
        }
        counter("job_late_rows", "Rows that windows have dropped as late", labels, activity.lateRows());
        counter("job_dead_rows", "Records sent to a dead-letter table", labels, activity.deadRows());
        Optional.ofNullable(activity.checkpoints()).ifPresent(checkpoints -> {
            seconds(
                    "job_checkpoint",
                    "The longer of the last checkpoint and one in progress",
                    labels,
                    Math.max(checkpoints.lastMillis(), checkpoints.runningMillis()));
            counter("job_failed_checkpoints", "Checkpoints that have failed", labels, checkpoints.failed());
        });
        activity.sources()
                .forEach(source ->
                        counter("source_rows", "Rows read", labels.add("source", source.name()), source.rows()));
        for (JobReading.Sink sink : activity.sinks()) {
            Labels own = labels.add("table", sink.table().toString());
            counter("sink_received_rows", "Rows that have reached the sink", own, sink.received());
            counter("sink_committed_rows", "Rows committed", own, sink.committed());
            seconds("sink_since_commit", "Time since the last commit", own, sink.millisSinceCommit());
        }
    }

    private void gauge(String name, String help, Labels labels, long value) {
        point(name, help, labels, (double) value);
    }

    private void seconds(String name, String help, Labels labels, long millis) {
        point(name + "_seconds", help, labels, (double) millis / 1000);
    }

    private void point(String name, String help, Labels labels, double value) {
        if (given.add(List.of(name, labels))) {
            gauges.computeIfAbsent(
                            name,
                            first ->
                                    GaugeSnapshot.builder().name("skep_" + name).help(help))
                    .dataPoint(GaugeSnapshot.GaugeDataPointSnapshot.builder()
                            .labels(labels)
                            .value(value)
                            .build());
        }
    }

    private void counter(String name, String help, Labels labels, long value) {
        if (given.add(List.of(name, labels))) {
            counters.computeIfAbsent(
                            name,
                            first -> CounterSnapshot.builder()
                                    .name("skep_" + name)
                                    .help(help))
                    .dataPoint(CounterSnapshot.CounterDataPointSnapshot.builder()
                            .labels(labels)
                            .value((double) value)
                            .build());
        }
    }
}
