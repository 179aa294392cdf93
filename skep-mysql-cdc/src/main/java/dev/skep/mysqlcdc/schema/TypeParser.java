package dev.skep.mysqlcdc.schema;

import dev.skep.mysqlcdc.schema.ColumnType.Kind;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;

/** Reads a column's type, under any of the names that MySQL has for it. */
final class TypeParser {
    private TypeParser() {}

    static ColumnType parse(DdlTokens tokens) {
        boolean national = tokens.accept("NATIONAL") || tokens.startsWithAny("NCHAR", "NVARCHAR");
        String name = tokens.lowerCase();
        if (name.equals("enum") || name.equals("set")) {
            List<String> members =
                    tokens.group().stream().map(TypeParser::member).toList();
            return new ColumnType(name.equals("set") ? Kind.SET : Kind.ENUM, 0, 0, false, Encoding.UNSTATED, members);
        }
        if (name.equals("long")) {
            name = tokens.accept("VARBINARY") ? "mediumblob" : "mediumtext";
        } else if (tokens.acceptAny("VARYING", "VARCHAR", "VARCHARACTER")) {
            name = "varchar";
        }
        tokens.accept("PRECISION");
        List<Integer> sizes = tokens.startsWith("(")
                ? tokens.group().stream()
                        .map(size -> (int) Math.min(Long.parseLong(size.name()), Integer.MAX_VALUE))
                        .toList()
                : List.of();
        boolean unsigned = name.equals("serial");
        while (tokens.startsWithAny("SIGNED", "UNSIGNED", "ZEROFILL")) {
            unsigned |= !tokens.next().is("SIGNED");
        }
        ColumnType type = named(name, sizes, tokens.session());
        return new ColumnType(
                type.kind(),
                type.size(),
                type.scale(),
                unsigned && type.kind() != Kind.YEAR,
                national ? new Encoding("utf8", "") : Encoding.UNSTATED,
                List.of());
    }

    private static ColumnType named(String name, List<Integer> sizes, StatementSettings session) {
        int first = sizes.isEmpty() ? 0 : sizes.get(0);
        int length = sizes.isEmpty() ? 1 : first;
        int scale = sizes.size() > 1 ? sizes.get(1) : -1;
        int lengthBytes = first == 0 ? 2 : (Integer.SIZE + 7 - Integer.numberOfLeadingZeros(first)) / 8;
        return switch (name) {
            case "tinyint", "int1", "bool", "boolean" -> ColumnType.of(Kind.INTEGER, 1, 0);
            case "smallint", "int2" -> ColumnType.of(Kind.INTEGER, 2, 0);
            case "mediumint", "middleint", "int3" -> ColumnType.of(Kind.INTEGER, 3, 0);
            case "int", "integer", "int4" -> ColumnType.of(Kind.INTEGER, 4, 0);
            case "bigint", "int8", "serial" -> ColumnType.of(Kind.INTEGER, 8, 0);
            case "decimal", "dec", "numeric", "fixed" ->
                ColumnType.of(Kind.DECIMAL, first == 0 ? 10 : first, Math.max(scale, 0));
            case "float", "float4" ->
                ColumnType.of(scale < 0 && first > 24 ? Kind.DOUBLE : Kind.FLOAT, scale < 0 ? 0 : first, scale);
            case "double", "float8" -> ColumnType.of(Kind.DOUBLE, first, scale);
            case "real" -> ColumnType.of(session.realIsFloat() ? Kind.FLOAT : Kind.DOUBLE, first, scale);
            case "bit" -> ColumnType.of(Kind.BIT, length, 0);
            case "year", "sql_tsi_year" -> ColumnType.of(Kind.YEAR, 0, 0);
            case "char", "character", "nchar" -> ColumnType.of(Kind.CHAR, length, 0);
            case "varchar", "varcharacter", "nvarchar" -> ColumnType.of(Kind.VARCHAR, length, 0);
            case "binary" -> ColumnType.of(Kind.BINARY, length, 0);
            case "varbinary" -> ColumnType.of(Kind.VARBINARY, length, 0);
            case "tinytext" -> ColumnType.of(Kind.TEXT, 1, 0);
            case "text" -> ColumnType.of(Kind.TEXT, lengthBytes, 0);
            case "mediumtext" -> ColumnType.of(Kind.TEXT, 3, 0);
            case "longtext" -> ColumnType.of(Kind.TEXT, 4, 0);
            case "tinyblob" -> ColumnType.of(Kind.BLOB, 1, 0);
            case "blob" -> ColumnType.of(Kind.BLOB, lengthBytes, 0);
            case "mediumblob" -> ColumnType.of(Kind.BLOB, 3, 0);
            case "longblob" -> ColumnType.of(Kind.BLOB, 4, 0);
            case "json" -> ColumnType.of(Kind.JSON, 0, 0);
            case "date" -> ColumnType.of(Kind.DATE, 0, 0);
            case "datetime" -> ColumnType.of(Kind.DATETIME, 0, first);
            case "timestamp" -> ColumnType.of(Kind.TIMESTAMP, 0, first);
            case "time" -> ColumnType.of(Kind.TIME, 0, first);
            case "geometry",
                    "point",
                    "linestring",
                    "polygon",
                    "multipoint",
                    "multilinestring",
                    "multipolygon",
                    "geometrycollection",
                    "geomcollection" -> ColumnType.of(Kind.GEOMETRY, 0, 0);
            default -> throw new DdlException("the type " + name + " is unknown");
        };
    }

    /** MySQL drops the spaces at the end of a member. */
    private static String member(DdlTokens member) {
        String text;
        if (member.accept("x")) {
            text = fromHex(member.name());
        } else {
            Lexer.Token token = member.next();
            if (token.kind() != Lexer.Kind.STRING && !token.text().startsWith("0x")) {
                throw new DdlException("a member of an ENUM or SET is not a string");
            }
            text = token.kind() == Lexer.Kind.STRING
                    ? token.text()
                    : fromHex(token.text().substring(2));
        }
        return text.replaceFirst(" +\\z", "");
    }

    private static String fromHex(String digits) {
        return new String(HexFormat.of().parseHex(digits), StandardCharsets.UTF_8);
    }
}
