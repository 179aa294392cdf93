package dev.skep.flink.partition;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.table.Column;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionNames;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.connector.file.table.PartitionTimeExtractor;

/** The wall-clock time that a partition stands for. */
public final class PartitionTimes {
    private final HiveTable table;
    private final PartitionTimeExtractor extractor;

    public PartitionTimes(HiveTable table, ReadableConfig options, ClassLoader classes) {
        this.table = table;
        String kind = options.get(PartitionOptions.EXTRACTOR);
        if (kind.equals(PartitionTimeExtractor.CUSTOM)
                && options.getOptional(PartitionOptions.EXTRACTOR_CLASS).isEmpty()) {
            throw PartitionOptions.invalid(PartitionOptions.EXTRACTOR_CLASS, "must name the custom extractor", null);
        }
        try {
            options.getOptional(PartitionOptions.FORMATTER)
                    .ifPresent(pattern -> Objects.requireNonNull(DateTimeFormatter.ofPattern(pattern, Locale.ROOT)));
            this.extractor = PartitionTimeExtractor.create(
                    classes,
                    kind,
                    options.get(PartitionOptions.EXTRACTOR_CLASS),
                    options.get(PartitionOptions.PATTERN),
                    options.get(PartitionOptions.FORMATTER));
        } catch (RuntimeException e) {
            throw new SkepException(
                    ErrorCode.INVALID_OPTION,
                    e,
                    "the partition.time-extractor of " + table.name() + " is not valid",
                    String.valueOf(e.getMessage()));
        }
    }

    /** Empty for a partition whose time would come from a NULL. */
    public Optional<LocalDateTime> of(String partition) {
        List<String> values = PartitionNames.valuesOf(partition);
        try {
            return Optional.of(extractor.extract(
                    table.partitionKeys().stream().map(Column::name).toList(), values));
        } catch (RuntimeException e) {
            if (values.contains(PartitionNames.DEFAULT_VALUE)) {
                return Optional.empty();
            }
            throw new SkepException(
                            ErrorCode.INVALID_OPTION,
                            e,
                            "cannot tell the time of the partition %s of %s".formatted(partition, table.name()),
                            String.valueOf(e.getMessage()))
                    .withAdvice("Set %s and %s."
                            .formatted(PartitionOptions.PATTERN.key(), PartitionOptions.FORMATTER.key()));
        }
    }
}
