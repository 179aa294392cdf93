package dev.skep.flink.source;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.read.Follower;
import dev.skep.core.read.TablePart;
import dev.skep.core.table.Column;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionNames;
import dev.skep.core.table.PartitionValues;
import dev.skep.flink.compat.FileConnector;
import dev.skep.flink.partition.PartitionTimes;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The order of a table's partitions, and where a stream starts in it. */
final class PartitionOrder {
    private static final Pattern WRITE_ID = Pattern.compile("write-id:\\s*([1-9][0-9]{0,17})");

    private final SourcePlan plan;
    private final SourceOptions.Order order;
    private final Optional<PartitionTimes> times;
    private final OptionalLong firstWriteId;
    private final Optional<String> start;
    private final Optional<Instant> startTime;

    PartitionOrder(SourcePlan plan, ClassLoader classes) {
        HiveTable table = plan.table();
        this.plan = plan;
        this.order = plan.options().get(SourceOptions.ORDER);
        this.times = order == SourceOptions.Order.PARTITION_TIME && table.isPartitioned()
                ? Optional.of(new PartitionTimes(table, plan.options(), classes))
                : Optional.empty();
        Optional<String> offset =
                plan.options().getOptional(SourceOptions.START).map(String::strip);
        Matcher writeId = WRITE_ID.matcher(offset.orElse(""));
        this.firstWriteId = writeId.matches() && table.isTransactional()
                ? OptionalLong.of(Long.parseLong(writeId.group(1)))
                : OptionalLong.empty();
        this.start = offset.filter(text -> firstWriteId.isEmpty());
        boolean byName = table.isPartitioned() && order == SourceOptions.Order.PARTITION_NAME;
        this.startTime = start.filter(text -> !byName).map(this::parseTime);
        String firstKey = byName ? table.partitionKeys().get(0).name() + "=" : "";
        if (start.filter(text -> !text.startsWith(firstKey)).isPresent()) {
            throw invalidStart("Write a partition's name, such as %sVALUE, or choose another %s."
                    .formatted(firstKey, SourceOptions.ORDER.key()));
        }
    }

    private Instant parseTime(String text) {
        try {
            return FileConnector.parsePartitionTime(text).atZone(plan.zone()).toInstant();
        } catch (DateTimeException e) {
            throw invalidStart("Write a time, such as 2024-05-20 or 2024-05-20 10:00:00.");
        }
    }

    private SkepException invalidStart(String advice) {
        return new SkepException(
                        ErrorCode.INVALID_OPTION,
                        "cannot start reading %s at '%s'"
                                .formatted(plan.table().name(), plan.options().get(SourceOptions.START)))
                .withAdvice(advice);
    }

    Follower.Settings following() {
        return new Follower.Settings(
                plan.table(),
                plan.sizes(),
                parts -> inOrder(parts).filter(this::isFromStart).toList(),
                startTime.filter(time -> !plan.table().isPartitioned()),
                firstWriteId,
                plan.options().get(SourceOptions.ON_CHANGE),
                plan.options().get(SourceOptions.MEMORY));
    }

    /** The NULL partition, whose name sorts after every date, is never the latest. */
    List<TablePart> latest(List<TablePart> parts, Set<String> passedOver) {
        return inOrder(parts)
                .filter(part -> !PartitionNames.valuesOf(part.name()).contains(PartitionNames.DEFAULT_VALUE))
                .filter(part -> !passedOver.contains(part.name()))
                .reduce((earlier, later) -> later)
                .stream()
                .toList();
    }

    private Stream<TablePart> inOrder(List<TablePart> parts) {
        Comparator<TablePart> byValues =
                Comparator.comparing(part -> PartitionNames.valuesOf(part.name()), this::compareValues);
        return parts.stream()
                .sorted(
                        order == SourceOptions.Order.PARTITION_NAME
                                ? byValues
                                : Comparator.comparing(this::timeOf).thenComparing(byValues));
    }

    /** As far as both go. Keys that are numbers compare as numbers, so that hr=10 follows hr=9. */
    private int compareValues(List<String> left, List<String> right) {
        List<Column> keys = plan.table().partitionKeys();
        int common = Math.min(keys.size(), Math.min(left.size(), right.size()));
        for (int i = 0; i < common; i++) {
            int result = compareValue(keys.get(i), left.get(i), right.get(i));
            if (result != 0) {
                return result;
            }
        }
        return 0;
    }

    /** So 05 is the same as 5, and what is no number comes after all numbers. */
    private static int compareValue(Column key, String left, String right) {
        Object first = PartitionValues.parse(key, left);
        Object second = PartitionValues.parse(key, right);
        if (first instanceof Number one && second instanceof Number other) {
            return one instanceof Long
                    ? Long.compare(one.longValue(), other.longValue())
                    : Double.compare(one.doubleValue(), other.doubleValue());
        }
        return first instanceof Number ? -1 : second instanceof Number ? 1 : left.compareTo(right);
    }

    private Instant timeOf(TablePart part) {
        return times.map(extractor -> extractor
                        .of(part.name())
                        .map(time -> time.atZone(plan.zone()).toInstant())
                        .orElse(Instant.MAX))
                .orElse(part.created());
    }

    private boolean isFromStart(TablePart part) {
        if (start.isEmpty() || !plan.table().isPartitioned()) {
            return true;
        }
        return startTime
                .map(time -> !timeOf(part).isBefore(time))
                .orElseGet(() ->
                        compareValues(PartitionNames.valuesOf(part.name()), PartitionNames.valuesOf(start.get())) >= 0);
    }
}
