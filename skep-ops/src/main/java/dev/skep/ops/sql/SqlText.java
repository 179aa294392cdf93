package dev.skep.ops.sql;

import dev.skep.core.table.TableName;
import java.util.List;
import java.util.stream.Collectors;

/** Quotes names and values for Flink SQL. */
public final class SqlText {
    private SqlText() {}

    public static String name(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    public static String name(TableName table) {
        return name(table.database()) + "." + name(table.table());
    }

    public static String string(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    public static String list(List<Field> fields) {
        return fields.stream().map(Field::quoted).collect(Collectors.joining(", "));
    }

    /** The columns as one text. */
    public static String rowText(List<Field> fields) {
        return fields.isEmpty() ? "CAST('[]' AS STRING)" : name(BatchSql.ROW_TEXT) + "(ROW(" + list(fields) + "))";
    }
}
