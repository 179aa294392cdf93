package dev.skep.core.table;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.ErrorCode;
import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.orc.TypeDescription;

/**
 * A table, as the metastore described it at one moment.
 *
 * @param createTime tells this table from an earlier or later one of the same name
 * @param columns the columns that the files hold, which leaves out the partition keys
 */
public record HiveTable(
        TableName name,
        int createTime,
        String location,
        List<Column> columns,
        List<Column> partitionKeys,
        Bucketing bucketing,
        Map<String, String> parameters,
        HiveVersion hive,
        Kind kind,
        FileEncoding encoding)
        implements Serializable {
    /** What decides which of a table's files count. */
    public enum Kind {
        /** Write ids, down to each row. */
        @JsonProperty("FULL_ACID")
        FULL_ACID,
        /** Write ids, by directory. */
        @JsonProperty("INSERT_ONLY")
        INSERT_ONLY,
        /** Nothing: every file counts. External tables are plain too. */
        @JsonProperty("PLAIN")
        PLAIN
    }

    public HiveTable {
        columns = List.copyOf(columns);
        partitionKeys = List.copyOf(partitionKeys);
        parameters = Map.copyOf(parameters);
    }

    /** Refuses what Skep cannot read faithfully, by name. */
    public static HiveTable of(TableDefinition table, HiveVersion hive) {
        TableName name = table.name();
        otherKind(table, hive).ifPresent(kind -> {
            throw new SkepException(
                    ErrorCode.UNSUPPORTED_TABLE,
                    "%s is %s".formatted(name, kind),
                    "Skep reads and writes Hive's own tables, and transactional ones on Hive 3.1 or later.");
        });
        SparkTable.of(table).ifPresent(SparkTable::requireSameForBoth);
        SparkAvro.requireReadable(table);
        FileEncoding encoding = FileEncoding.of(table);
        return new HiveTable(
                name,
                table.createTime(),
                table.storage().location(),
                Column.allOf(name, StorageFormat.columnsOf(table.storage())),
                Column.allOf(name, table.partitionKeys()),
                bucketingOf(table),
                table.parameters(),
                hive,
                kindOf(table),
                encoding);
    }

    public static Kind kindOf(TableDefinition table) {
        if (!Boolean.parseBoolean(table.parameters().get("transactional"))) {
            return Kind.PLAIN;
        }
        return "insert_only".equalsIgnoreCase(table.parameters().get("transactional_properties"))
                ? Kind.INSERT_ONLY
                : Kind.FULL_ACID;
    }

    private static Optional<String> otherKind(TableDefinition table, HiveVersion hive) {
        Map<String, String> parameters = table.parameters();
        String inputFormat = String.valueOf(table.storage().inputFormat());
        String marks = String.join(
                        " ",
                        inputFormat,
                        parameters.getOrDefault("table_type", ""),
                        parameters.getOrDefault("storage_handler", ""),
                        parameters.getOrDefault("spark.sql.sources.provider", ""))
                .toLowerCase(Locale.ROOT);
        for (String format : List.of("Iceberg", "Hudi", "Paimon", "Delta")) {
            if (marks.contains(format.toLowerCase(Locale.ROOT))) {
                return Optional.of("a table of " + format + "'s");
            }
        }
        if (parameters.containsKey("storage_handler")) {
            return Optional.of("stored by " + parameters.get("storage_handler"));
        }
        if (kindOf(table) == Kind.FULL_ACID
                && !StorageFormat.of(table.storage()).equals(Optional.of(StorageFormat.ORC))) {
            return Optional.of("a full ACID table stored with " + inputFormat);
        }
        return hive == HiveVersion.HIVE_2 && kindOf(table) != Kind.PLAIN
                ? Optional.of("a transactional table of Hive 2")
                : Optional.empty();
    }

    private static Bucketing bucketingOf(TableDefinition table) {
        StorageDefinition storage = table.storage();
        if (storage.bucketCount() < 1 || storage.bucketColumns().isEmpty()) {
            return Bucketing.NONE;
        }
        return new Bucketing(
                storage.bucketColumns().stream()
                        .map(column -> column.toLowerCase(Locale.ROOT))
                        .toList(),
                storage.bucketCount(),
                "2".equals(table.parameters().get("bucketing_version")) ? 2 : 1);
    }

    public boolean isTransactional() {
        return kind != Kind.PLAIN;
    }

    public boolean isPartitioned() {
        return !partitionKeys.isEmpty();
    }

    /** The columns as a query sees them, partition keys last. */
    public List<Column> allColumns() {
        return Stream.concat(columns.stream(), partitionKeys.stream()).toList();
    }

    /** The position of a column in {@link #allColumns()}, or -1. */
    public int indexOf(String column) {
        return allColumns().stream().map(Column::name).toList().indexOf(column);
    }

    /** A new struct of the columns that the files hold. */
    public TypeDescription rowType() {
        return Column.struct(columns);
    }
}
