package dev.skep.mysqlcdc.capture;

import static dev.skep.mysqlcdc.SourceException.Code.CANNOT_RESUME;
import static dev.skep.mysqlcdc.SourceException.Code.SOURCE_CHANGED;
import static dev.skep.mysqlcdc.SourceException.START_OVER;

import com.google.common.base.Strings;
import dev.skep.mysqlcdc.SourceException;
import dev.skep.mysqlcdc.schema.ColumnType;
import dev.skep.mysqlcdc.schema.ColumnType.Kind;
import dev.skep.mysqlcdc.schema.MysqlColumn;
import dev.skep.mysqlcdc.schema.MysqlTableName;
import dev.skep.mysqlcdc.schema.TableSchema;
import dev.skep.mysqlcdc.server.Server;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The column by which a table is cut into chunks. Only the server knows its order, unless its values are numbers. */
final class ChunkColumn {
    private static final int LONGEST_QUERY = 200_000;
    private static final int MOST_COMPARISONS = 1000;

    private final Server server;
    private final TableSchema schema;
    private final MysqlColumn column;
    private @Nullable String collation;

    ChunkColumn(Server server, TableSchema schema, String name) {
        this.server = server;
        this.schema = schema;
        this.column = schema.column(name).orElseThrow(() -> changed(schema.name(), name));
    }

    static ChunkColumn of(Server server, Subscription subscription, TableSchema schema, Chunk.Bound bound) {
        String name = !bound.column().isEmpty()
                ? bound.column()
                : subscription
                        .chunkColumn()
                        .orElseGet(() -> schema.uniqueKeys().values().stream()
                                .map(key -> key.get(0))
                                .findFirst()
                                .orElse(""));
        return new ChunkColumn(server, schema, name);
    }

    static SourceException changed(MysqlTableName table, String column) {
        return SOURCE_CHANGED.error(
                "the column " + column + " of MySQL's table " + table + " has changed during its snapshot",
                "The snapshot is cut into chunks by the order of that column.",
                START_OVER);
    }

    MysqlColumn column() {
        return column;
    }

    /** MySQL sorts an ENUM or SET by its number, but compares it as text. */
    String expression() {
        String name = MysqlTableName.quote(column.name());
        return column.type().hasMembers() ? "CAST(" + name + " AS UNSIGNED)" : name;
    }

    private boolean isNumber() {
        return switch (column.type().kind()) {
            case INTEGER, YEAR, BIT, ENUM, SET, DECIMAL, FLOAT, DOUBLE -> true;
            default -> false;
        };
    }

    private String literal(Object value) {
        ColumnType type = column.type();
        if (value instanceof byte[] bytes) {
            return "_" + (type.isText() ? type.encoding().charset() : "binary") + " X'"
                    + HexFormat.of().formatHex(bytes) + "'";
        }
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        String text = value.toString();
        if (value instanceof Number) {
            return value instanceof Double && !text.contains("E") ? text + "E0" : text;
        }
        // With all six digits of a fraction, the texts of dates sort as the dates do.
        return type.kind() == Kind.TIME
                ? "CAST('" + text + "' AS TIME(6))"
                : "'"
                        + (type.kind() == Kind.DATE
                                ? text
                                : Strings.padEnd(text + (text.contains(".") ? "" : "."), 26, '0'))
                        + "'";
    }

    Chunk.Bound bound(Object value) {
        return new Chunk.Bound(
                column.name(), literal(value) + (column.type().isText() ? " COLLATE " + collation() : ""));
    }

    /** A bound's literal. One that Flink CDC has chosen lacks the collation. */
    String sql(Chunk.Bound bound) {
        String literal = bound.literal();
        if (isNumber() != (literal.charAt(0) == '-' || Character.isDigit(literal.charAt(0)))) {
            throw CANNOT_RESUME.error(
                    "the savepoint's chunks of MySQL's table " + schema.name() + " are not in the order of its column "
                            + column.name(),
                    START_OVER);
        }
        return !column.type().isText() || literal.contains(" COLLATE ")
                ? literal
                : "CONVERT(" + literal + " USING " + column.type().encoding().charset() + ") COLLATE " + collation();
    }

    private String collation() {
        if (collation == null) {
            collation = server.query(
                            "SELECT COLLATION(MAX(" + expression() + ")) FROM "
                                    + schema.name().sql() + " WHERE FALSE",
                            row -> row.getString(1))
                    .get(0);
        }
        return collation;
    }

    /** For each row, how many of the ascending bounds are at or below its value. All rows are searched in step. */
    int[] locate(List<@Nullable Object[]> rows, List<Chunk.Bound> bounds) {
        int place = schema.indexOf(column.name());
        int[] low = new int[rows.size()];
        int[] high = new int[rows.size()];
        String[] values = new String[rows.size()];
        List<Integer> open = new ArrayList<>();
        for (int i = 0; i < low.length; i++) {
            Object value = rows.get(i)[place];
            if (value != null && !bounds.isEmpty()) {
                values[i] = literal(value);
                high[i] = bounds.size();
                open.add(i);
            }
        }
        while (!open.isEmpty()) {
            List<Boolean> reached = compare(
                    open.stream().map(i -> values[i]).toList(),
                    open.stream()
                            .map(i -> sql(bounds.get((low[i] + high[i]) / 2)))
                            .toList());
            for (int k = 0; k < open.size(); k++) {
                int i = open.get(k);
                int middle = (low[i] + high[i]) / 2;
                if (reached.get(k)) {
                    low[i] = middle + 1;
                } else {
                    high[i] = middle;
                }
            }
            open.removeIf(i -> low[i] == high[i]);
        }
        return low;
    }

    /** Whether each value is at or above its bound. */
    private List<Boolean> compare(List<String> values, List<String> bounds) {
        List<Boolean> reached = new ArrayList<>();
        while (reached.size() < values.size()) {
            int first = reached.size();
            if (isNumber()) {
                reached.add(new BigDecimal(values.get(first)).compareTo(new BigDecimal(bounds.get(first))) >= 0);
                continue;
            }
            StringJoiner query = new StringJoiner(", ", "SELECT CONCAT(", ")");
            int last = Math.min(values.size(), first + MOST_COMPARISONS);
            for (int i = first; i < last && query.length() < LONGEST_QUERY; i++) {
                query.add(values.get(i) + " >= " + bounds.get(i));
            }
            server.query(query + " AS reached", row -> row.getString(1))
                    .get(0)
                    .chars()
                    .forEach(digit -> reached.add(digit == '1'));
        }
        return reached;
    }
}
