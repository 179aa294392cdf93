package dev.skep.ops.sql;

import dev.skep.core.table.SqlText;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A column of a query.
 *
 * @param type as a CAST spells it
 * @param digits how many leading digits of its numbers stay the same when they are summed in another order; 0 for all
 */
public record Field(String name, String type, Kind kind, int digits) {
    /** Columns of two kinds have no equal values. */
    public enum Kind {
        NUMBER,
        TEXT,
        PADDED_TEXT,
        OTHER
    }

    public String quoted() {
        return SqlText.name(name);
    }

    /** The quoted names, with commas between them. */
    public static String quotedList(List<Field> fields) {
        return fields.stream().map(Field::quoted).collect(Collectors.joining(", "));
    }

    /** The columns as one text. */
    public static String rowText(List<Field> fields) {
        return fields.isEmpty()
                ? "CAST('[]' AS STRING)"
                : SqlText.name(BatchSql.ROW_TEXT) + "(ROW(" + quotedList(fields) + "))";
    }
}
