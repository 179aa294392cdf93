package dev.skep.ingest.format;

import dev.skep.flink.compat.LogicalTypes;
import java.util.Collections;
import java.util.List;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * A column's definition in one of MySQL's statements.
 *
 * @param words those after its name, in upper case, with parentheses and commas
 */
record MysqlColumnDefinition(List<String> words) {
    private static final List<String> COMPUTED = List.of("AS", "AUTO_INCREMENT", "SERIAL");

    /** Whether the table's rows get a value when it is added. */
    boolean startsWithValues() {
        return !Collections.disjoint(words, COMPUTED)
                || has("NOT", "NULL")
                // So it is by default before MySQL 8.
                || (words.indexOf("TIMESTAMP") == 0 && !words.contains("NULL"))
                || (words.contains("DEFAULT") && !has("DEFAULT", "NULL"));
    }

    /**
     * Whether it leaves alone any value that was read as this type. The statement does not tell the column's old type. In
     * strict mode, which is its default, MySQL refuses to cut a value, but it rounds digits after the point.
     */
    boolean keepsValuesOf(LogicalType declared) {
        boolean whole = declared.is(LogicalTypeRoot.BOOLEAN)
                || (declared.is(LogicalTypeFamily.EXACT_NUMERIC) && LogicalTypes.scale(declared) == 0);
        boolean kept =
                switch (words.isEmpty() ? "" : words.get(0)) {
                    case "TINYINT",
                            "SMALLINT",
                            "MEDIUMINT",
                            "INT",
                            "INTEGER",
                            "BIGINT",
                            "SERIAL",
                            "BOOL",
                            "BOOLEAN",
                            "BIT" -> whole;
                    case "DECIMAL", "DEC", "NUMERIC", "FIXED" ->
                        whole || (declared.is(LogicalTypeRoot.DECIMAL) && LogicalTypes.scale(declared) <= argument(1));
                    case "FLOAT" -> declared.is(LogicalTypeRoot.FLOAT) && !hasArguments();
                    case "DOUBLE", "REAL" -> declared.is(LogicalTypeFamily.APPROXIMATE_NUMERIC) && !hasArguments();
                    case "DATE" -> declared.is(LogicalTypeRoot.DATE);
                    case "DATETIME", "TIMESTAMP" ->
                        declared.is(LogicalTypeRoot.DATE) || keepsFraction(declared, LogicalTypeFamily.TIMESTAMP);
                    case "TIME" -> keepsFraction(declared, LogicalTypeFamily.TIME);
                    case "CHAR",
                            "VARCHAR",
                            "NCHAR",
                            "NVARCHAR",
                            "TINYTEXT",
                            "TEXT",
                            "MEDIUMTEXT",
                            "LONGTEXT",
                            "ENUM",
                            "SET",
                            "JSON" -> declared.is(LogicalTypeFamily.CHARACTER_STRING);
                    case "VARBINARY", "TINYBLOB", "BLOB", "MEDIUMBLOB", "LONGBLOB" ->
                        declared.is(LogicalTypeFamily.BINARY_STRING);
                    default -> false;
                };
        return kept && !words.contains("AS");
    }

    private boolean keepsFraction(LogicalType declared, LogicalTypeFamily family) {
        return declared.is(family) && LogicalTypes.precision(declared) <= argument(0);
    }

    private boolean hasArguments() {
        int open = words.indexOf("(");
        return open == 1 || (open == 2 && words.get(1).equals("PRECISION"));
    }

    /** A number in the type's parentheses, or 0. */
    private int argument(int index) {
        int place = 2 + 2 * index;
        return hasArguments() && place < words.indexOf(")") && words.get(place).matches("\\d{1,9}")
                ? Integer.parseInt(words.get(place))
                : 0;
    }

    private boolean has(String... phrase) {
        return Collections.indexOfSubList(words, List.of(phrase)) >= 0;
    }
}
