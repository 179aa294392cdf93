package dev.skep.server.hive;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RawValueData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.CharType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RawType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.StructuredType;
import org.jspecify.annotations.Nullable;

/**
 * Spells Flink's values as HiveServer2 sends them.
 *
 * @param zone in which an instant is shown
 */
record WireValues(ZoneId zone) {
    private static final int MONTHS_IN_YEAR = 12;

    /** A Boolean, a Number or the bytes for the types that the protocol has, and text for all others. */
    @Nullable
    Object cell(RowData row, int index, LogicalType type) {
        Object data = field(row, index, type);
        if (data == null) {
            return null;
        }
        return switch (type.getTypeRoot()) {
            case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, FLOAT, DOUBLE, BINARY, VARBINARY -> data;
            case DECIMAL -> ((DecimalData) data).toBigDecimal().toPlainString();
            default -> text(data, type);
        };
    }

    private static @Nullable Object field(RowData row, int index, LogicalType type) {
        return row.isNullAt(index)
                ? null
                : RowData.createFieldGetter(type, index).getFieldOrNull(row);
    }

    private String text(Object data, LogicalType type) {
        List<LogicalType> children = type.getChildren();
        return switch (type.getTypeRoot()) {
            case CHAR -> padded(data.toString(), ((CharType) type).getLength());
            case BINARY, VARBINARY -> new String((byte[]) data, UTF_8);
            case DECIMAL ->
                ((DecimalData) data).toBigDecimal().stripTrailingZeros().toPlainString();
            case DATE -> LocalDate.ofEpochDay((Integer) data).toString();
            case TIME_WITHOUT_TIME_ZONE ->
                DateTimeFormatter.ISO_LOCAL_TIME.format(
                        LocalTime.ofNanoOfDay(TimeUnit.MILLISECONDS.toNanos((Integer) data)));
            case TIMESTAMP_WITHOUT_TIME_ZONE -> timestamp(((TimestampData) data).toLocalDateTime());
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                timestamp(LocalDateTime.ofInstant(((TimestampData) data).toInstant(), zone));
            case INTERVAL_YEAR_MONTH -> months((Integer) data);
            case INTERVAL_DAY_TIME -> duration(Duration.ofMillis((Long) data));
            case ARRAY -> "[" + String.join(",", elements((ArrayData) data, children.get(0))) + "]";
            case MAP -> map((MapData) data, children.get(0), children.get(1));
            case MULTISET -> map((MapData) data, children.get(0), new IntType());
            case ROW, STRUCTURED_TYPE -> struct((RowData) data, type);
            case RAW -> raw(data, (RawType<?>) type);
            default -> data.toString();
        };
    }

    /** Inside another value. That is JSON, except that keys and bytes have no quotes unless they are text. */
    private String nested(@Nullable Object data, LogicalType type) {
        if (data == null) {
            return "null";
        }
        return switch (type.getTypeRoot()) {
            case CHAR,
                    VARCHAR,
                    DATE,
                    TIME_WITHOUT_TIME_ZONE,
                    TIMESTAMP_WITHOUT_TIME_ZONE,
                    TIMESTAMP_WITH_LOCAL_TIME_ZONE,
                    RAW -> quoted(text(data, type));
            default -> text(data, type);
        };
    }

    private static String quoted(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (int index = 0; index < text.length(); index++) {
            char character = text.charAt(index);
            int escape = "\"\\\b\f\n\r\t".indexOf(character);
            if (escape >= 0) {
                quoted.append('\\').append("\"\\bfnrt".charAt(escape));
            } else if (character < ' ') {
                quoted.append("\\u").append(HexFormat.of().toHexDigits(character));
            } else {
                quoted.append(character);
            }
        }
        return quoted.append('"').toString();
    }

    private static String padded(String text, int length) {
        return text + " ".repeat(Math.max(0, length - text.codePointCount(0, text.length())));
    }

    private static String timestamp(LocalDateTime time) {
        return time.toLocalDate() + " " + DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    }

    private static String months(long months) {
        return (months < 0 ? "-" : "") + Math.abs(months) / MONTHS_IN_YEAR + "-" + Math.abs(months) % MONTHS_IN_YEAR;
    }

    private static String duration(Duration signed) {
        Duration length = signed.abs();
        return String.format(
                Locale.ROOT,
                "%s%d %02d:%02d:%02d.%09d",
                signed.isNegative() ? "-" : "",
                length.toDays(),
                length.toHoursPart(),
                length.toMinutesPart(),
                length.toSecondsPart(),
                length.toNanosPart());
    }

    private List<String> elements(ArrayData array, LogicalType type) {
        return IntStream.range(0, array.size())
                .mapToObj(index -> nested(
                        array.isNullAt(index)
                                ? null
                                : ArrayData.createElementGetter(type).getElementOrNull(array, index),
                        type))
                .toList();
    }

    private String map(MapData map, LogicalType keyType, LogicalType valueType) {
        return entries(elements(map.keyArray(), keyType), elements(map.valueArray(), valueType));
    }

    private String struct(RowData row, LogicalType type) {
        List<LogicalType> types = type.getChildren();
        Stream<String> names = type instanceof StructuredType structured
                ? structured.getAttributes().stream().map(StructuredType.StructuredAttribute::getName)
                : ((RowType) type).getFieldNames().stream();
        return entries(
                names.map(WireValues::quoted).toList(),
                IntStream.range(0, types.size())
                        .mapToObj(index -> nested(field(row, index, types.get(index)), types.get(index)))
                        .toList());
    }

    private static String entries(List<String> keys, List<String> values) {
        return IntStream.range(0, keys.size())
                .mapToObj(index -> keys.get(index) + ":" + values.get(index))
                .collect(Collectors.joining(",", "{", "}"));
    }

    @SuppressWarnings("unchecked") // The type says what the value holds.
    private static <T> String raw(Object data, RawType<T> type) {
        return String.valueOf(((RawValueData<T>) data).toObject(type.getTypeSerializer()));
    }
}
