package dev.skep.flink.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skep.core.table.Column;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionValues;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/** Converts between Flink's value of a partition key and the metastore's text for it. */
public final class PartitionData {
    private PartitionData() {}

    public static String toText(HiveTable table, Column key, @Nullable Object value) {
        return PartitionValues.format(key, value == null ? null : toJava(table, key, value));
    }

    private static Object toJava(HiveTable table, Column key, Object value) {
        return switch (key.type().getCategory()) {
            case STRING -> value.toString();
            case CHAR, VARCHAR ->
                new String(TextLengths.fit(table.name() + "." + key.name(), key.type(), (StringData) value), UTF_8);
            case DECIMAL -> ((DecimalData) value).toBigDecimal();
            case DATE -> LocalDate.ofEpochDay((Integer) value);
            case TIMESTAMP -> ((TimestampData) value).toLocalDateTime();
            default -> value;
        };
    }

    public static @Nullable Object fromText(Column key, String text) {
        Object value = PartitionValues.parse(key, text);
        if (value instanceof String string) {
            return StringData.fromString(string);
        }
        if (value instanceof BigDecimal decimal) {
            return DecimalData.fromBigDecimal(
                    decimal, key.type().getPrecision(), key.type().getScale());
        }
        if (value instanceof LocalDate date) {
            return (int) date.toEpochDay();
        }
        return value instanceof LocalDateTime time ? TimestampData.fromLocalDateTime(time) : value;
    }
}
