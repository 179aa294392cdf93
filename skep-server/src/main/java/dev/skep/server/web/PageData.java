package dev.skep.server.web;

import dev.skep.core.table.HiveTable;
import dev.skep.ops.alert.Notice;
import dev.skep.ops.check.CheckResult;
import dev.skep.ops.check.VerdictSummary;
import dev.skep.ops.history.HistoryDatabase;
import dev.skep.ops.history.RecordType;
import dev.skep.ops.survey.Accuracy;
import dev.skep.ops.survey.JobReading;
import dev.skep.ops.survey.LineageEdge;
import dev.skep.ops.survey.TableReading;
import io.javalin.http.NotFoundResponse;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the pages show, from what the monitor has kept. So a page costs Hive and Flink nothing. */
record PageData(HistoryDatabase history, Supplier<List<JobReading>> readings) {
    private static final int MOST_POINTS = 360;
    private static final int MOST_NOTICES = 100;

    record TableRow(
            String name,
            HiveTable.Kind kind,
            int partitions,
            String latest,
            long lastWrite,
            boolean materialized,
            Accuracy accuracy,
            TableReading.Sample now) {}

    record JobRow(JobReading job, boolean active, List<JobReading.Sample> series) {}

    private static long ago(Duration time) {
        return System.currentTimeMillis() - time.toMillis();
    }

    List<TableRow> tables() {
        return history.all(TableReading.LATEST).stream()
                .map(PageData::row)
                .sorted(Comparator.comparing(TableRow::name))
                .toList();
    }

    private static TableRow row(TableReading table) {
        return new TableRow(
                table.name().toString(),
                table.kind(),
                table.partitions(),
                table.parts().stream().map(TableReading.Part::name).findFirst().orElse(""),
                table.lastWrite(),
                !table.sources().isEmpty(),
                table.accuracy(),
                table.sample());
    }

    Map<String, Object> table(String name, Duration time) {
        TableReading table = history.get(TableReading.LATEST, name)
                .orElseThrow(() -> new NotFoundResponse("No table of that name has been seen."));
        return Map.of("table", row(table), "parts", table.parts(), "series", thinned(table.series(history, ago(time))));
    }

    private static <T> List<T> thinned(List<T> points) {
        int step = points.size() / MOST_POINTS + 1;
        return IntStream.range(0, points.size())
                .filter(i -> (points.size() - 1 - i) % step == 0)
                .mapToObj(points::get)
                .toList();
    }

    /** @param links gives the link to show for the address of a job's page in Flink */
    List<JobRow> jobs(UnaryOperator<String> links) {
        return readings.get().stream()
                .map(job -> new JobRow(
                        job.withPage(links.apply(job.page())),
                        !job.page().isEmpty(),
                        job.activity() == null
                                ? List.of()
                                : thinned(history.series(JobReading.SAMPLES, job.name(), ago(Duration.ofMinutes(30))))))
                .toList();
    }

    /** A definition names the real tables, where its job may read them under another name. */
    List<LineageEdge> flows() {
        List<TableReading> tables = history.all(TableReading.LATEST);
        Set<String> ordinary = tables.stream()
                .filter(table -> table.sources().isEmpty())
                .map(table -> table.name().toString())
                .collect(Collectors.toSet());
        return Stream.concat(
                        tables.stream()
                                .flatMap(table -> table.sources().stream()
                                        .map(source -> new LineageEdge(
                                                source, table.name().toString()))),
                        history.all(LineageEdge.KEPT).stream().filter(flow -> ordinary.contains(flow.to())))
                .distinct()
                .sorted(Comparator.comparing(LineageEdge::toString))
                .toList();
    }

    List<CheckResult> results(RecordType<CheckResult> type) {
        return history.all(type).stream()
                .sorted(Comparator.comparing(CheckResult::check))
                .toList();
    }

    List<VerdictSummary> reconciliations() {
        return history.all(VerdictSummary.KEPT);
    }

    List<Notice> notices() {
        List<Notice> all = history.since(Notice.KEPT, 0);
        return all.subList(Math.max(0, all.size() - MOST_NOTICES), all.size());
    }
}
