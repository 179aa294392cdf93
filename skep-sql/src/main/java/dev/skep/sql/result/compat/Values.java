package dev.skep.sql.result.compat;

import dev.skep.sql.result.Cells;
import dev.skep.sql.result.ResultReceiver;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RawValueData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RawType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** Turns Flink's rows into the plain values that a {@link ResultReceiver} takes. Times read as Hive prints them. */
public final class Values {
    private final ZoneId zone;

    public Values(ZoneId zone) {
        this.zone = zone;
    }

    public List<@Nullable Object> of(RowData row, List<LogicalType> types) {
        List<@Nullable Object> values = new ArrayList<>();
        for (int index = 0; index < types.size(); index++) {
            LogicalType type = types.get(index);
            values.add(
                    row.isNullAt(index)
                            ? null
                            : value(RowData.createFieldGetter(type, index).getFieldOrNull(row), type));
        }
        return values;
    }

    private @Nullable Object value(@Nullable Object data, LogicalType type) {
        if (data == null) {
            return null;
        }
        List<LogicalType> children = type.getChildren();
        return switch (type.getTypeRoot()) {
            case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, FLOAT, DOUBLE -> data;
            case DECIMAL -> ((DecimalData) data).toBigDecimal();
            case BINARY, VARBINARY -> HexFormat.of().formatHex((byte[]) data);
            case DATE -> LocalDate.ofEpochDay((Integer) data).toString();
            case TIME_WITHOUT_TIME_ZONE ->
                DateTimeFormatter.ISO_LOCAL_TIME.format(
                        LocalTime.ofNanoOfDay(TimeUnit.MILLISECONDS.toNanos((Integer) data)));
            case TIMESTAMP_WITHOUT_TIME_ZONE -> timestamp(((TimestampData) data).toLocalDateTime());
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                timestamp(LocalDateTime.ofInstant(((TimestampData) data).toInstant(), zone));
            case INTERVAL_YEAR_MONTH -> data + " months";
            case INTERVAL_DAY_TIME -> data + " ms";
            case ARRAY -> list((ArrayData) data, children.get(0));
            case MAP -> map((MapData) data, children.get(0), children.get(1));
            case MULTISET -> map((MapData) data, children.get(0), new IntType());
            case ROW, STRUCTURED_TYPE -> struct((RowData) data, type);
            case RAW -> raw(data, (RawType<?>) type);
            default -> data.toString();
        };
    }

    private static String timestamp(LocalDateTime time) {
        return time.toLocalDate() + " " + DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    }

    private List<@Nullable Object> list(ArrayData array, LogicalType type) {
        ArrayData.ElementGetter getter = ArrayData.createElementGetter(type.copy(true));
        List<@Nullable Object> values = new ArrayList<>();
        for (int index = 0; index < array.size(); index++) {
            values.add(value(getter.getElementOrNull(array, index), type));
        }
        return values;
    }

    private Map<String, @Nullable Object> map(MapData map, LogicalType keyType, LogicalType valueType) {
        List<String> keys =
                list(map.keyArray(), keyType).stream().map(Cells::plain).toList();
        return zip(keys, list(map.valueArray(), valueType));
    }

    private Map<String, @Nullable Object> struct(RowData row, LogicalType type) {
        return zip(LogicalTypeChecks.getFieldNames(type), of(row, LogicalTypeChecks.getFieldTypes(type)));
    }

    private static Map<String, @Nullable Object> zip(List<String> keys, List<@Nullable Object> values) {
        Map<String, @Nullable Object> entries = new LinkedHashMap<>();
        for (int index = 0; index < keys.size(); index++) {
            entries.put(keys.get(index), values.get(index));
        }
        return entries;
    }

    @SuppressWarnings("unchecked") // The type says what the value holds.
    private static <T> String raw(Object data, RawType<T> type) {
        return String.valueOf(((RawValueData<T>) data).toObject(type.getTypeSerializer()));
    }
}
