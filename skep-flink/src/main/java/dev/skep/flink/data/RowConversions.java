package dev.skep.flink.data;

import dev.skep.core.format.Conversion;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.hadoop.io.Text;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** Converts between Flink's values and those of the formats that are handled by rows. */
public final class RowConversions {
    private RowConversions() {}

    /** The column's name is for messages. */
    public static Conversion toFlink(String column, TypeDescription type) {
        List<Conversion> parts =
                childrenOf(type).stream().map(child -> toFlink(column, child)).toList();
        return switch (type.getCategory()) {
            case BOOLEAN, BYTE, SHORT, INT, LONG, FLOAT, DOUBLE, BINARY -> Conversion.NONE;
            case STRING, VARCHAR, CHAR -> value -> StringData.fromBytes(((Text) value).copyBytes());
            case DECIMAL ->
                value -> DecimalData.fromBigDecimal((BigDecimal) value, type.getPrecision(), type.getScale());
            case DATE -> value -> Math.toIntExact(((LocalDate) value).toEpochDay());
            case TIMESTAMP -> value -> TimestampData.fromLocalDateTime((LocalDateTime) value);
            case LIST ->
                value -> new GenericArrayData(
                        ((List<?>) value).stream().map(parts.get(0)::apply).toArray());
            case MAP ->
                value -> {
                    Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
                    ((Map<?, ?>) value)
                            .forEach((key, item) -> entries.put(
                                    parts.get(0).apply(key), parts.get(1).apply(item)));
                    return new GenericMapData(entries);
                };
            case STRUCT ->
                value -> GenericRowData.of(IntStream.range(0, parts.size())
                        .mapToObj(i -> parts.get(i).apply(((List<?>) value).get(i)))
                        .toArray());
            default -> throw VectorReader.unsupported(column, type);
        };
    }

    private static List<TypeDescription> childrenOf(TypeDescription type) {
        return Objects.requireNonNullElse(type.getChildren(), List.of());
    }

    /** Gives a struct's fields, and ignores any further ones. */
    public static Function<RowData, List<@Nullable Object>> fromFlink(
            String name, TypeDescription struct, LogicalType flinkType) {
        List<RowData.FieldGetter> getters = new ArrayList<>();
        List<Conversion> fields = new ArrayList<>();
        for (int i = 0; i < struct.getChildren().size(); i++) {
            LogicalType field = flinkType.getChildren().get(i);
            getters.add(RowData.createFieldGetter(field.copy(true), i));
            fields.add(valueFromFlink(
                    name + "." + struct.getFieldNames().get(i),
                    struct.getChildren().get(i),
                    field));
        }
        return row -> {
            List<@Nullable Object> values = new ArrayList<>(fields.size());
            for (int i = 0; i < fields.size(); i++) {
                values.add(fields.get(i).apply(getters.get(i).getFieldOrNull(row)));
            }
            return values;
        };
    }

    private static Conversion valueFromFlink(String column, TypeDescription type, LogicalType flinkType) {
        return switch (type.getCategory()) {
            case BOOLEAN, BYTE, SHORT, INT, LONG, FLOAT, DOUBLE, BINARY -> Conversion.NONE;
            case STRING -> value -> new Text(((StringData) value).toBytes());
            case CHAR, VARCHAR -> value -> new Text(TextLengths.fit(column, type, (StringData) value));
            case DECIMAL -> value -> ((DecimalData) value).toBigDecimal();
            case DATE -> value -> LocalDate.ofEpochDay((Integer) value);
            case TIMESTAMP -> value -> ((TimestampData) value).toLocalDateTime();
            case LIST -> {
                Function<ArrayData, List<@Nullable Object>> elements = elements(column, type, flinkType, 0);
                yield value -> elements.apply((ArrayData) value);
            }
            case MAP -> {
                Function<ArrayData, List<@Nullable Object>> keys = elements(column, type, flinkType, 0);
                Function<ArrayData, List<@Nullable Object>> values = elements(column, type, flinkType, 1);
                yield value -> {
                    Iterator<@Nullable Object> items =
                            values.apply(((MapData) value).valueArray()).iterator();
                    Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
                    keys.apply(((MapData) value).keyArray()).forEach(key -> entries.put(key, items.next()));
                    return entries;
                };
            }
            case STRUCT -> {
                Function<RowData, List<@Nullable Object>> fields = fromFlink(column, type, flinkType);
                yield value -> fields.apply((RowData) value);
            }
            default -> throw VectorReader.unsupported(column, type);
        };
    }

    private static Function<ArrayData, List<@Nullable Object>> elements(
            String column, TypeDescription parent, LogicalType flinkParent, int child) {
        LogicalType type = flinkParent.getChildren().get(child);
        ArrayData.ElementGetter getter = ArrayData.createElementGetter(type.copy(true));
        Conversion element = valueFromFlink(column, parent.getChildren().get(child), type);
        return array -> {
            List<@Nullable Object> values = new ArrayList<>(array.size());
            for (int i = 0; i < array.size(); i++) {
                values.add(element.apply(getter.getElementOrNull(array, i)));
            }
            return values;
        };
    }
}
