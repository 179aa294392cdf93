package dev.skep.mysqlcdc.schema;

import org.jspecify.annotations.Nullable;

/**
 * A column as CREATE TABLE or ALTER TABLE defines it.
 *
 * @param fillsRows whether adding it gives the table's rows a value other than NULL
 * @param binaryCollation whether it has the attribute BINARY, which picks a collation of its character set
 * @param after the column to put it after, which is empty for FIRST
 */
record ColumnDefinition(
        MysqlColumn column,
        boolean fillsRows,
        boolean binaryCollation,
        boolean primary,
        boolean unique,
        @Nullable String after) {

    static ColumnDefinition parse(DdlTokens tokens) {
        String name = tokens.name();
        boolean serial = tokens.startsWith("SERIAL");
        ColumnType type = TypeParser.parse(tokens);
        Encoding encoding = type.encoding();
        boolean nullable =
                type.kind() != ColumnType.Kind.TIMESTAMP || tokens.session().plainTimestamps();
        boolean hasDefault = false;
        boolean generated = false;
        boolean autoIncrement = false;
        boolean binaryCollation = false;
        boolean primary = false;
        boolean unique = false;
        boolean complete = true;
        String after = null;
        while (tokens.hasNext() && !tokens.startsWithAny("PARTITION", "REMOVE")) {
            if (Encoding.comesNext(tokens)) {
                encoding = encoding.read(tokens);
            } else if (tokens.startsWithAny("ASCII", "UNICODE", "BYTE")) {
                Lexer.Token word = tokens.next();
                encoding = new Encoding(word.is("ASCII") ? "latin1" : word.is("BYTE") ? "binary" : "ucs2", "");
            } else if (tokens.accept("BINARY")) {
                binaryCollation = true;
            } else if (tokens.accept("NOT", "NULL")) {
                nullable = false;
            } else if (tokens.accept("NULL")) {
                nullable = true;
            } else if (tokens.accept("SERIAL", "DEFAULT", "VALUE")) {
                serial = true;
            } else if (tokens.accept("DEFAULT")) {
                hasDefault = !tokens.accept("NULL");
            } else if (tokens.accept("AS")) {
                generated = true;
            } else if (tokens.accept("AUTO_INCREMENT")) {
                autoIncrement = true;
            } else if (tokens.accept("UNIQUE", "KEY") || tokens.accept("UNIQUE")) {
                unique = true;
            } else if (tokens.accept("KEY")) {
                primary = true;
            } else if (tokens.accept("COMMENT")) {
                complete = !tokens.name().equals(MysqlColumn.INCOMPLETE);
            } else if (tokens.accept("FIRST")) {
                after = "";
            } else if (tokens.accept("AFTER")) {
                after = tokens.name();
            } else if (tokens.accept("REFERENCES")) {
                tokens.table();
            } else if (!tokens.accept("SET", "NULL") && !tokens.accept("SET", "DEFAULT")) {
                tokens.skip();
            }
        }
        autoIncrement |= serial;
        nullable &= !autoIncrement && !primary;
        return new ColumnDefinition(
                new MysqlColumn(new Object(), name, type.in(encoding), nullable, generated, autoIncrement, complete),
                hasDefault || generated || !nullable,
                binaryCollation,
                primary,
                unique || serial,
                after);
    }

    MysqlColumn in(Encoding ofTable) {
        Encoding encoding = column.type().encoding().orElse(ofTable);
        if (binaryCollation) {
            encoding = new Encoding(encoding.charset(), encoding.charset() + "_bin");
        }
        return column.withType(column.type().in(encoding));
    }
}
