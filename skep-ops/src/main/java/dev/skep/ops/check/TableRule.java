package dev.skep.ops.check;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.ops.survey.CompactionBacklog;
import dev.skep.ops.survey.Humanize;
import dev.skep.ops.survey.PartitionTimeline;
import dev.skep.ops.survey.TableReading;
import dev.skep.ops.survey.TableReading.Part;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** A check that needs only metadata. */
@FunctionalInterface
public interface TableRule {
    String COMPACTION = "compaction";

    /** A commit makes its partition a moment before its files. */
    long FILLING_MILLIS = 10_000;

    /** What is known of the table. */
    interface Facts {
        TableReading reading();

        List<TableReading.Sample> series(long from);

        /** The partitions that have these values. */
        List<Part> partsWith(Map<String, String> values);

        CompactionBacklog backlog();
    }

    RuleOutcome judge(Facts facts);

    static TableRule freshness(Duration limit) {
        return facts -> {
            TableReading table = facts.reading();
            long age = table.time() - table.lastWrite();
            return table.lastWrite() == 0
                    ? RuleOutcome.of(false, "nothing has been written")
                    : RuleOutcome.of(
                            age <= limit.toMillis(),
                            "last written %s ago; the limit is %s"
                                    .formatted(Humanize.time(age), Humanize.time(limit.toMillis())));
        };
    }

    static TableRule latestPartition() {
        return facts -> {
            TableReading table = facts.reading();
            if (!table.partitioned()) {
                throw new SkepException(ErrorCode.INVALID_OPTION, table.name() + " is not partitioned");
            }
            List<Part> settled = table.parts().stream()
                    .filter(part -> part.files() > 0 || table.time() - part.created() > FILLING_MILLIS)
                    .toList();
            if (settled.isEmpty()) {
                return table.parts().isEmpty()
                        ? RuleOutcome.of(false, "it has no partition")
                        : new RuleOutcome(CheckResult.Status.WAITING, "its first partition is new");
            }
            List<String> latest =
                    new PartitionTimeline(settled.stream().map(Part::name).toList()).latest();
            List<Part> parts = settled.stream()
                    .filter(part -> latest.contains(part.name()))
                    .toList();
            return filled(
                    parts.stream()
                            .filter(part -> part.rows() != 0)
                            .findFirst()
                            .orElse(parts.get(0))
                            .name(),
                    parts);
        };
    }

    /** The partition of the time that is the delay ago. */
    static TableRule expectedPartition(Map<String, DateTimeFormatter> formats, Duration delay) {
        return facts -> {
            Instant time = Instant.ofEpochMilli(facts.reading().time()).minus(delay);
            Map<String, String> values = new LinkedHashMap<>();
            formats.forEach((key, format) -> values.put(key, format.format(time)));
            return filled(
                    values.entrySet().stream().map(Object::toString).collect(Collectors.joining("/")),
                    facts.partsWith(values));
        };
    }

    private static RuleOutcome filled(String name, List<Part> parts) {
        boolean filled = parts.stream().anyMatch(part -> part.rows() != 0);
        return RuleOutcome.of(
                filled,
                "the partition " + name + (parts.isEmpty() ? " is missing" : filled ? " has rows" : " is empty"));
    }

    static TableRule minRows(long floor, Duration per) {
        return facts -> written(facts, Duration.ZERO, per)
                .map(rows -> RuleOutcome.of(
                        rows >= floor,
                        String.format(
                                Locale.ROOT,
                                "%s in the last %s; the floor is %,d",
                                Humanize.count(rows, "row"),
                                Humanize.time(per.toMillis()),
                                floor)))
                .orElse(waiting(per));
    }

    static TableRule maxDrop(double percent, Duration per, Duration ago) {
        return facts -> written(facts, ago, per)
                .flatMap(then -> written(facts, Duration.ZERO, per)
                        .map(rows -> RuleOutcome.of(
                                rows >= then * (1 - percent / 100),
                                String.format(
                                        Locale.ROOT,
                                        "%s in the last %s, against %,d %s before",
                                        Humanize.count(rows, "row"),
                                        Humanize.time(per.toMillis()),
                                        then,
                                        Humanize.time(ago.toMillis())))))
                .orElse(waiting(per.plus(ago)));
    }

    private static RuleOutcome waiting(Duration needed) {
        return new RuleOutcome(
                CheckResult.Status.WAITING, "needs readings of " + Humanize.time(needed.toMillis()) + " ago");
    }

    private static Optional<Long> written(Facts facts, Duration ago, Duration per) {
        long end = facts.reading().time() - ago.toMillis();
        List<TableReading.Sample> series = new ArrayList<>(facts.series(end - per.toMillis()));
        int last = series.size() - 1;
        long lastWrite = facts.reading().lastWrite();
        if (last > 0
                && series.get(last - 1).time() < lastWrite
                && lastWrite < series.get(last).time()) {
            // No row has arrived since the last write, so the latest count already held then.
            series.add(
                    last,
                    new TableReading.Sample(
                            lastWrite, 0, 0, 0, 0, series.get(last).written()));
        }
        return series.get(0).time() > end - per.toMillis()
                ? Optional.empty()
                : Optional.of(Math.round(writtenAt(series, end) - writtenAt(series, end - per.toMillis())));
    }

    /** Between two readings, rows are taken to have come evenly. */
    private static double writtenAt(List<TableReading.Sample> series, long time) {
        TableReading.Sample before = series.get(0);
        for (TableReading.Sample after : series) {
            if (after.time() > time) {
                return before.written()
                        + (double) (after.written() - before.written())
                                * (time - before.time())
                                / (after.time() - before.time());
            }
            before = after;
        }
        return before.written();
    }

    static TableRule maxFiles(long limit) {
        return atMost(limit, Part::files, "file");
    }

    static TableRule maxDeltas(long limit) {
        return atMost(limit, Part::deltas, "delta");
    }

    private static TableRule atMost(long limit, ToLongFunction<Part> count, String noun) {
        return facts -> facts.reading().parts().stream()
                .max(Comparator.comparingLong(count))
                .map(part -> RuleOutcome.of(
                        count.applyAsLong(part) <= limit,
                        String.format(
                                Locale.ROOT,
                                "%s%s; the limit is %,d",
                                Humanize.count(count.applyAsLong(part), noun),
                                part.name().isEmpty() ? "" : " in " + part.name(),
                                limit)))
                .orElse(RuleOutcome.of(true, "it has no partition"));
    }

    static TableRule compaction(Duration limit) {
        return facts -> {
            List<CompactionBacklog.Request> requests =
                    facts.backlog().of(facts.reading().name());
            List<String> troubles = requests.stream()
                    .flatMap(request -> facts
                            .backlog()
                            .trouble(request, limit, facts.reading().time())
                            .stream())
                    .toList();
            return RuleOutcome.of(
                    troubles.isEmpty(), troubles.isEmpty() ? "no compaction is stalled" : Humanize.some(troubles));
        };
    }
}
