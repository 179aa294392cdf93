package dev.skep.sql.layout;

import dev.skep.core.metastore.NamedConstraint;
import dev.skep.core.table.FieldDefinition;
import dev.skep.core.table.PartitionDefinition;
import dev.skep.core.table.StorageDefinition;
import dev.skep.core.table.TableDefinition;
import dev.skep.hiveql.statement.HiveListing;
import dev.skep.jobs.Secrets;
import dev.skep.sql.engine.Rows;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The rows of one DESCRIBE. Its padding, and which cells are empty and which NULL, are Hive's too, since parsers go by them. */
final class TableDescription {
    private static final int WIDTH = 20;
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("EEE MMM dd HH:mm:ss zzz yyyy", Locale.US);

    private final TextRows rows = new TextRows(List.of("col_name", "data_type", "comment"));
    private final ShownTable shown;
    private final TableDefinition table;
    private final ZoneId zone;

    TableDescription(ShownTable shown, ZoneId zone) {
        this.shown = shown;
        this.table = shown.definition();
        this.zone = zone;
    }

    Rows answer(HiveListing.DescribeTable statement) {
        Optional<PartitionDefinition> partition = statement.partition().isEmpty()
                ? Optional.empty()
                : Optional.of(ShownPartitions.of(shown).get(statement.partition()));
        columns(statement.detail() == HiveListing.Detail.FORMATTED ? shown.dataColumns() : shown.allColumns());
        if (table.isPartitioned()) {
            section("Partition Information");
            rows.add("# col_name", "data_type", "comment");
            columns(table.partitionKeys());
        }
        if (statement.detail() == HiveListing.Detail.FORMATTED) {
            partition.ifPresentOrElse(this::formatted, () -> formatted(withTotals()));
            formatted(shown.constraints());
        } else if (statement.detail() == HiveListing.Detail.EXTENDED) {
            rows.add("");
            partition.ifPresentOrElse(
                    found -> rows.add("Detailed Partition Information", found.wholeRecord(), ""),
                    () -> rows.add(
                            "Detailed Table Information",
                            Escapes.readable(Secrets.hide(withTotals().wholeRecord())),
                            ""));
            extended(shown.constraints());
        }
        return rows;
    }

    private TableDefinition withTotals() {
        return table.isPartitioned() ? ShownPartitions.of(shown).withTotals() : table;
    }

    private void columns(List<FieldDefinition> columns) {
        columns.forEach(column ->
                rows.add(column.name(), column.type(), Escapes.readable(Objects.toString(column.comment(), ""))));
    }

    private void formatted(TableDefinition whole) {
        section("Detailed Table Information");
        field("Database:", whole.name().database());
        field("OwnerType:", whole.ownerType());
        field("Owner:", whole.owner());
        field("CreateTime:", time(whole.createTime()));
        field("LastAccessTime:", time(whole.lastAccessTime()));
        field("Retention:", whole.retention());
        if (!whole.isView()) {
            field("Location:", whole.storage().location());
        }
        field("Table Type:", whole.typeName());
        parameters("Table Parameters:", whole.parameters(), Escapes::readable);
        storage(whole.storage());
        if (whole.isView() || whole.is(TableDefinition.Type.MATERIALIZED_VIEW)) {
            section(whole.isView() ? "View Information" : "Materialized View Information");
            field("Original Query:", whole.originalQuery());
            field("Expanded Query:", whole.expandedQuery());
        }
    }

    private void formatted(PartitionDefinition partition) {
        section("Detailed Partition Information");
        field("Partition Value:", partition.values());
        field("Database:", table.name().database());
        field("Table:", table.name().table());
        field("CreateTime:", time(partition.createTime()));
        field("LastAccessTime:", time(partition.lastAccessTime()));
        field("Location:", partition.storage().location());
        parameters("Partition Parameters:", partition.parameters(), Escapes::ascii);
        storage(partition.storage());
    }

    private void storage(StorageDefinition storage) {
        section("Storage Information");
        field("SerDe Library:", storage.serde());
        field("InputFormat:", storage.inputFormat());
        field("OutputFormat:", storage.outputFormat());
        field("Compressed:", storage.isCompressed() ? "Yes" : "No");
        field("Num Buckets:", storage.bucketCount());
        field("Bucket Columns:", storage.bucketColumns());
        field(
                "Sort Columns:",
                storage.sortKeys().stream()
                        .map(key -> "Order(col:%s, order:%s)".formatted(key.column(), key.descending() ? 0 : 1))
                        .toList());
        parameters("Storage Desc Params:", storage.serdeParameters(), Escapes::ascii);
    }

    private void formatted(List<NamedConstraint> constraints) {
        if (!constraints.isEmpty()) {
            section("Constraints");
        }
        for (NamedConstraint key : only(NamedConstraint.Kind.PRIMARY_KEY, constraints)) {
            section("Primary Key");
            field("Table:", table.name());
            constraint(key);
        }
        List<NamedConstraint> notNull = only(NamedConstraint.Kind.NOT_NULL, constraints);
        if (!notNull.isEmpty()) {
            section("Not Null Constraints");
            field("Table:", table.name());
        }
        for (NamedConstraint constraint : notNull) {
            constraint(constraint);
            rows.add("");
        }
    }

    private void constraint(NamedConstraint constraint) {
        field("Constraint Name:", constraint.name());
        constraint.columns().forEach(column -> field("Column Name:", column));
    }

    private void extended(List<NamedConstraint> constraints) {
        List<NamedConstraint> keys = only(NamedConstraint.Kind.PRIMARY_KEY, constraints);
        for (NamedConstraint key : keys) {
            rows.add(
                    "Constraints",
                    "Primary Key for %s:[%s], Constraint Name: %s"
                            .formatted(table.name(), String.join(",", key.columns()), key.name()));
        }
        if (keys.size() < constraints.size()) {
            String notNull = only(NamedConstraint.Kind.NOT_NULL, constraints).stream()
                    .map(one -> " {Constraint Name: %s, Column Name: %s}"
                            .formatted(one.name(), one.columns().get(0)))
                    .collect(Collectors.joining(",", "Not Null Constraints for " + table.name() + ":[", "]"));
            rows.add(keys.isEmpty() ? new String[] {"Constraints", notNull} : new String[] {notNull});
        }
    }

    private static List<NamedConstraint> only(NamedConstraint.Kind kind, List<NamedConstraint> constraints) {
        return constraints.stream().filter(one -> one.kind() == kind).toList();
    }

    private void parameters(String heading, Map<String, String> parameters, UnaryOperator<String> escape) {
        if (!parameters.isEmpty()) {
            rows.add(heading);
        }
        Map<String, String> sorted = new TreeMap<>(parameters);
        sorted.remove("numFilesErasureCoded", "0");
        sorted.remove("created_with_ctas");
        sorted.forEach((key, value) -> rows.add("", padded(key), padded(escape.apply(value))));
    }

    private void section(String title) {
        rows.add("");
        rows.add("# " + title);
    }

    /** The later lines of a value, such as a view's query, go on in the third column. */
    private void field(String label, @Nullable Object value) {
        List<String> lines = Secrets.hide(String.valueOf(value)).lines().toList();
        rows.add(padded(label), padded(lines.isEmpty() ? "" : lines.get(0)));
        lines.stream().skip(1).forEach(line -> rows.add("", padded(""), padded(line)));
    }

    private String time(int seconds) {
        return seconds == 0
                ? "UNKNOWN"
                : TIME.format(Instant.ofEpochSecond(seconds).atZone(zone));
    }

    private static String padded(String text) {
        return StringUtils.rightPad(text, WIDTH);
    }
}
