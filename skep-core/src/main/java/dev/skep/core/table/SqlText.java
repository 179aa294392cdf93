package dev.skep.core.table;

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
}
