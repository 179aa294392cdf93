package dev.skep.mysqlcdc.schema;

import java.util.Locale;

/** A table of a MySQL server. On a server that ignores the case of such names, both parts are in lower case. */
public record MysqlTableName(String database, String table) {
    public static MysqlTableName of(String database, String table, boolean anyCase) {
        return anyCase
                ? new MysqlTableName(database.toLowerCase(Locale.ROOT), table.toLowerCase(Locale.ROOT))
                : new MysqlTableName(database, table);
    }

    public static String quote(String identifier) {
        return "`" + identifier.replace("`", "``") + "`";
    }

    public String sql() {
        return quote(database) + "." + quote(table);
    }

    @Override
    public String toString() {
        return database + "." + table;
    }
}
