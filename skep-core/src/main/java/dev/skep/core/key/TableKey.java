package dev.skep.core.key;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.table.Column;
import dev.skep.core.table.HiveTable;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/**
 * The columns that identify a row.
 *
 * @param version the column whose highest value wins; without one the last change does
 */
public record TableKey(
        @JsonProperty("columns") List<String> columns,
        @JsonProperty("version") @Nullable String version,
        @JsonProperty("rules") KeyRules rules)
        implements Serializable {
    private static final Set<TypeDescription.Category> ORDERED = Set.of(
            TypeDescription.Category.BYTE,
            TypeDescription.Category.SHORT,
            TypeDescription.Category.INT,
            TypeDescription.Category.LONG,
            TypeDescription.Category.DECIMAL,
            TypeDescription.Category.DATE,
            TypeDescription.Category.TIMESTAMP,
            TypeDescription.Category.STRING,
            TypeDescription.Category.VARCHAR);

    private static final Set<TypeDescription.Category> ONLY_EQUAL =
            Set.of(TypeDescription.Category.BOOLEAN, TypeDescription.Category.CHAR, TypeDescription.Category.BINARY);

    public TableKey {
        columns = List.copyOf(columns);
    }

    public TableKey(List<String> columns, @Nullable String version) {
        this(columns, version, KeyRules.WHOLE_ROWS);
    }

    public boolean keepsDeletedVersions() {
        return version != null && rules.deleteRetentionMillis() > 0;
    }

    /** Refuses columns that the table lacks, or whose values have no exact equality or no order. */
    public TableKey requireFits(HiveTable table) {
        for (String name : columns) {
            TypeDescription type = typeOf(table, name);
            if (!ORDERED.contains(type.getCategory()) && !ONLY_EQUAL.contains(type.getCategory())) {
                throw new SkepException(
                        ErrorCode.UNSUPPORTED_TYPE,
                        "the key of %s cannot include %s, which is %s".formatted(table.name(), name, type),
                        "A key takes integers, decimals, text, bytes, booleans, dates and timestamps.");
            }
        }
        if (version != null
                && (!ORDERED.contains(typeOf(table, version).getCategory())
                        || table.indexOf(version) >= table.columns().size()
                        || columns.contains(version))) {
            throw new SkepException(
                    ErrorCode.INVALID_OPTION,
                    "%s cannot be the version column of %s".formatted(version, table.name()),
                    "It must be an integer, decimal, date, timestamp or string, outside the key and the partition keys.");
        }
        return this;
    }

    private static TypeDescription typeOf(HiveTable table, String column) {
        if (table.indexOf(column) < 0) {
            throw new SkepException(
                    ErrorCode.INVALID_OPTION,
                    "%s has no column '%s'".formatted(table.name(), column),
                    "Its columns are "
                            + table.allColumns().stream().map(Column::name).toList() + ".");
        }
        return table.allColumns().get(table.indexOf(column)).type();
    }
}
