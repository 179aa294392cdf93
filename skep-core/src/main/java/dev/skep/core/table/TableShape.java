package dev.skep.core.table;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a job relies on in a table, kept so that a later change to the table is noticed.
 *
 * @param storage the kind of table and its format; null for a full ACID table
 */
public record TableShape(
        @JsonProperty("table") String table,
        @JsonProperty("createTime") int createTime,
        @JsonProperty("columns") List<String> columns,
        @JsonProperty("partitionKeys") List<String> partitionKeys,
        @JsonProperty("bucketing") String bucketing,
        @JsonProperty("storage") @Nullable String storage) {
    public static TableShape of(HiveTable table) {
        return new TableShape(
                table.name().qualified(),
                table.createTime(),
                table.columns().stream().map(TableShape::textOf).toList(),
                table.partitionKeys().stream().map(TableShape::textOf).toList(),
                textOf(table.bucketing()),
                storageOf(table));
    }

    // The texts below are stored, and compared with those of a later start. Changing one makes savepoints unusable.

    private static String textOf(Column column) {
        return column.name() + " " + column.type();
    }

    private static String textOf(Bucketing bucketing) {
        return bucketing.isBucketed()
                ? "%d buckets by (%s), bucketing version %d"
                        .formatted(bucketing.count(), String.join(", ", bucketing.columns()), bucketing.version())
                : "no buckets";
    }

    private static @Nullable String storageOf(HiveTable table) {
        return switch (table.kind()) {
            case FULL_ACID -> null;
            case INSERT_ONLY -> "INSERT_ONLY " + textOf(table.encoding());
            case PLAIN -> "PLAIN " + textOf(table.encoding());
        };
    }

    private static String textOf(FileEncoding encoding) {
        String format =
                switch (encoding.format()) {
                    case ORC -> "ORC";
                    case PARQUET -> "PARQUET";
                    case TEXT -> "TEXT";
                    case CSV -> "CSV";
                    case JSON -> "JSON";
                    case OTHER -> "OTHER";
                };
        return encoding.properties().isEmpty()
                ? format
                : encoding.properties().entrySet().stream()
                        .map(property -> property.getKey() + "=" + property.getValue())
                        .collect(Collectors.joining(", ", format + " {", "}"));
    }

    public void requireSameTable(HiveTable current) {
        if (!table.equals(current.name().qualified())) {
            throw new SkepException(
                            ErrorCode.TABLE_REPLACED,
                            "cannot resume writing to " + current.name(),
                            "The saved state belongs to a job that wrote to " + table + ".")
                    .withAdvice("Change the target back, or start the job without its state.");
        }
        if (createTime != current.createTime()) {
            throw new SkepException(
                    ErrorCode.TABLE_REPLACED,
                    table + " has been dropped and created again since the job began",
                    "What the job had read or written is not in the new table. Start it without its state.");
        }
    }

    /** Columns added at the end do no harm: a file that lacks them reads as NULL. */
    public void requireStillTrueOf(HiveTable table) {
        requireSameTable(table);
        TableShape current = of(table);
        if (!Objects.equals(storage, current.storage)) {
            throw new SkepException(
                            ErrorCode.SCHEMA_CHANGED,
                            "the storage of " + this.table + " has changed under the job",
                            "It began with %s; the table now has %s."
                                    .formatted(
                                            Objects.toString(storage, "full ACID"),
                                            Objects.toString(current.storage, "full ACID")))
                    .withAdvice("Undo the change, run the job and stop it with a savepoint; then change the table.");
        }
        if (!bucketing.equals(current.bucketing)) {
            throw new SkepException(
                            ErrorCode.BUCKET_COUNT_CHANGED,
                            "the buckets of " + this.table + " have changed under the job",
                            "It began with %s; the table now has %s.".formatted(bucketing, current.bucketing))
                    .withAdvice("Restore the old buckets, or start the job without its state.");
        }
        if (!partitionKeys.equals(current.partitionKeys)
                || current.columns.size() < columns.size()
                || !current.columns.subList(0, columns.size()).equals(columns)) {
            throw new SkepException(
                            ErrorCode.SCHEMA_CHANGED,
                            "the columns of " + this.table + " have changed under the job",
                            "It began with " + columns + ", partitioned by " + partitionKeys + ".",
                            "The table now has " + current.columns + ", partitioned by " + current.partitionKeys + ".")
                    .withAdvice("Undo the change, run the job and stop it with a savepoint; then change the table.");
        }
    }
}
