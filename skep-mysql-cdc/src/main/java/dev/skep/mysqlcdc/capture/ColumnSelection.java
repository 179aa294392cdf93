package dev.skep.mysqlcdc.capture;

import dev.skep.mysqlcdc.schema.MysqlColumn;
import dev.skep.mysqlcdc.schema.MysqlTableName;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Selects a column so that its values are those that the binlog gives, untouched by the driver's conversions. */
final class ColumnSelection {
    private static final BigDecimal LARGEST_LONG = BigDecimal.valueOf(Long.MAX_VALUE);

    private ColumnSelection() {}

    static String of(MysqlColumn column) {
        String name = MysqlTableName.quote(column.name());
        return switch (column.type().kind()) {
            case INTEGER, DECIMAL, BINARY, VARBINARY, BLOB, GEOMETRY -> name;
            case YEAR, BIT, ENUM, SET -> "CAST(" + name + " AS UNSIGNED)";
            // MySQL sends a FLOAT with only six digits.
            case FLOAT, DOUBLE -> name + " * 1e0";
            case CHAR, VARCHAR, TEXT -> "CAST(" + name + " AS BINARY)";
            case JSON, DATE, DATETIME, TIMESTAMP, TIME -> "CAST(" + name + " AS CHAR)";
        };
    }

    static @Nullable Object read(ResultSet row, int place, MysqlColumn column) throws SQLException {
        return switch (column.type().kind()) {
            case INTEGER, YEAR, BIT, ENUM, SET -> {
                BigDecimal number = row.getBigDecimal(place);
                yield number == null || number.compareTo(LARGEST_LONG) > 0 ? number : (Object) number.longValue();
            }
            case DECIMAL -> row.getBigDecimal(place);
            case FLOAT, DOUBLE -> {
                String number = row.getString(place);
                yield number == null ? null : Double.valueOf(number);
            }
            case CHAR, VARCHAR, TEXT, BINARY, VARBINARY, BLOB, GEOMETRY -> row.getBytes(place);
            case JSON, DATE, DATETIME, TIMESTAMP, TIME -> row.getString(place);
        };
    }
}
