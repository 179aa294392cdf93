package dev.skep.mysqlcdc.schema;

/**
 * What a statement's meaning depends on, besides its text.
 *
 * @param sqlMode the bits of {@code sql_mode}, as the binlog has them
 * @param plainTimestamps whether {@code explicit_defaults_for_timestamp} is on
 * @param anyCase whether the server ignores the case of tables' names
 */
public record StatementSettings(String database, long sqlMode, boolean plainTimestamps, boolean anyCase) {
    /** For the output of {@code SHOW CREATE TABLE} under an empty {@code sql_mode}. */
    public static StatementSettings plain(String database, boolean anyCase) {
        return new StatementSettings(database, 0, true, anyCase);
    }

    boolean realIsFloat() {
        return (sqlMode & 1) != 0;
    }

    boolean ansiQuotes() {
        return (sqlMode & 1 << 2) != 0;
    }

    boolean backslashEscapes() {
        return (sqlMode & 1 << 20) == 0;
    }

    /** In strict mode, an ALTER TABLE fails where it would otherwise cut a value. */
    public boolean strict() {
        return (sqlMode & 3 << 21) != 0;
    }
}
