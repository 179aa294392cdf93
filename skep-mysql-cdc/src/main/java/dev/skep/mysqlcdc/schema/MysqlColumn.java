package dev.skep.mysqlcdc.schema;

/**
 * A column of a MySQL table.
 *
 * @param id stays the same object while ALTER TABLE renames, moves or modifies the column
 * @param complete whether the rows that were read so far held all the values that the column has
 */
public record MysqlColumn(
        Object id,
        String name,
        ColumnType type,
        boolean nullable,
        boolean generated,
        boolean autoIncrement,
        boolean complete) {

    /** The comment with which {@link #sql} marks a column that is not complete. It is part of a checkpoint. */
    static final String INCOMPLETE = "skep:incomplete";

    public MysqlColumn withComplete(boolean value) {
        return new MysqlColumn(id, name, type, nullable, generated, autoIncrement, value);
    }

    public MysqlColumn withType(ColumnType other) {
        return new MysqlColumn(id, name, other, nullable, generated, autoIncrement, complete);
    }

    MysqlColumn withName(String other) {
        return new MysqlColumn(id, other, type, nullable, generated, autoIncrement, complete);
    }

    MysqlColumn notNull() {
        return new MysqlColumn(id, name, type, false, generated, autoIncrement, complete);
    }

    /** This definition, as that of a column that was there before. */
    MysqlColumn succeeding(MysqlColumn old, boolean strict) {
        // A NULL becomes the current time even in strict mode, and AUTO_INCREMENT numbers each 0 and NULL.
        boolean keepsNulls = nullable || !old.nullable || (strict && type.kind() != ColumnType.Kind.TIMESTAMP);
        boolean keeps = old.type.keepsValuesIn(type, strict) && keepsNulls && (old.autoIncrement || !autoIncrement);
        return new MysqlColumn(old.id, name, type, nullable, generated, autoIncrement, old.complete && keeps);
    }

    String sql() {
        return MysqlTableName.quote(name) + " " + type.sql() + type.encoding().sql()
                + (generated ? " AS ()" : "")
                + (nullable ? " NULL" : " NOT NULL")
                + (autoIncrement ? " AUTO_INCREMENT" : "")
                + (complete ? "" : " COMMENT '" + INCOMPLETE + "'");
    }
}
