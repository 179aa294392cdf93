package dev.skep.mysqlcdc.schema;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * A table as it is at some point of the binlog. One without columns is not there, or is not known.
 *
 * @param uniqueKeys the columns of each unique key by its name in lower case, with the primary key first
 * @param hiddenColumns whether its rows in the binlog may end in the columns of indexes on expressions
 */
public record TableSchema(
        MysqlTableName name,
        List<MysqlColumn> columns,
        Map<String, List<String>> uniqueKeys,
        Encoding encoding,
        boolean hiddenColumns) {

    static final String PRIMARY = "primary";

    public static TableSchema absent(MysqlTableName name) {
        return new TableSchema(name, List.of(), Map.of(), Encoding.UNSTATED, false);
    }

    /** Reads what {@link #sql} or {@code SHOW CREATE TABLE} gives. */
    public static TableSchema parse(MysqlTableName name, String sql) {
        if (LoggedStatement.parse(sql, StatementSettings.plain(name.database(), false))
                instanceof LoggedStatement.CreateTable create) {
            return create.schema(Encoding.UNSTATED).named(name);
        }
        throw new DdlException("it is not a table");
    }

    public boolean isAbsent() {
        return columns.isEmpty();
    }

    /** The position of a column, whose name matches in any case, or -1. */
    public int indexOf(String column) {
        for (int i = 0; i < columns.size(); i++) {
            if (columns.get(i).name().equalsIgnoreCase(column)) {
                return i;
            }
        }
        return -1;
    }

    public Optional<MysqlColumn> column(String column) {
        int index = indexOf(column);
        return index < 0 ? Optional.empty() : Optional.of(columns.get(index));
    }

    /** The keys that tell every two rows apart. A unique key with a nullable column does not. */
    public List<List<String>> identifyingKeys() {
        return uniqueKeys.values().stream()
                .filter(key -> key.stream()
                        .allMatch(part ->
                                column(part).filter(found -> !found.nullable()).isPresent()))
                .toList();
    }

    /** The first identifying key that has no column but these. */
    public Optional<List<String>> keyWithin(Collection<String> names) {
        return identifyingKeys().stream()
                .filter(key -> key.stream().allMatch(part -> names.stream().anyMatch(part::equalsIgnoreCase)))
                .findFirst();
    }

    public TableSchema named(MysqlTableName other) {
        return new TableSchema(other, columns, uniqueKeys, encoding, hiddenColumns);
    }

    public TableSchema map(UnaryOperator<MysqlColumn> change) {
        return new TableSchema(name, columns.stream().map(change).toList(), uniqueKeys, encoding, hiddenColumns);
    }

    /** This table, taken for an altered copy of the old one in which columns of the same name correspond. */
    public TableSchema copiedFrom(TableSchema old) {
        return map(column -> old.column(column.name())
                .map(before -> column.succeeding(before, false))
                .orElse(column.withComplete(false)));
    }

    /** The form in which checkpoints hold it. */
    public String sql() {
        List<String> parts =
                new ArrayList<>(columns.stream().map(MysqlColumn::sql).toList());
        uniqueKeys.forEach((key, names) ->
                parts.add((key.equals(PRIMARY) ? "PRIMARY KEY" : "UNIQUE KEY " + MysqlTableName.quote(key))
                        + names.stream().map(MysqlTableName::quote).collect(Collectors.joining(", ", " (", ")"))));
        if (hiddenColumns) {
            parts.add("KEY (())");
        }
        return "CREATE TABLE " + name.sql() + " (" + String.join(", ", parts) + ")" + encoding.sql();
    }
}
