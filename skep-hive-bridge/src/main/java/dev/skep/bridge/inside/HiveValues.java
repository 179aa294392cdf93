package dev.skep.bridge.inside;

import dev.skep.hiveql.HiveQl;
import dev.skep.hiveql.HiveQlException;
import dev.skep.hiveql.tree.Type;
import dev.skep.hiveql.tree.Type.Simple;
import dev.skep.hiveql.value.Misuse;
import dev.skep.hiveql.value.Numbers;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.common.type.Date;
import org.apache.hadoop.hive.common.type.HiveChar;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.common.type.HiveVarchar;
import org.apache.hadoop.hive.common.type.Timestamp;
import org.apache.hadoop.hive.serde2.io.ByteWritable;
import org.apache.hadoop.hive.serde2.io.DateWritableV2;
import org.apache.hadoop.hive.serde2.io.DoubleWritable;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import org.apache.hadoop.hive.serde2.io.ShortWritable;
import org.apache.hadoop.hive.serde2.io.TimestampWritableV2;
import org.apache.hadoop.hive.serde2.objectinspector.ListObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.MapObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.jspecify.annotations.Nullable;

/** Converts between Skep's values and Hive's. Functions get writables, as most do in Hive. */
final class HiveValues {
    private HiveValues() {}

    static ObjectInspector inspector(Type type) {
        if (type instanceof Type.Struct struct) {
            return ObjectInspectorFactory.getStandardStructObjectInspector(
                    struct.fields().stream().map(Type.Field::name).toList(),
                    struct.fields().stream()
                            .map(field -> inspector(field.type()))
                            .toList());
        }
        if (type instanceof Type.ArrayOf array) {
            return ObjectInspectorFactory.getStandardListObjectInspector(inspector(array.element()));
        }
        if (type instanceof Type.MapOf map) {
            return ObjectInspectorFactory.getStandardMapObjectInspector(inspector(map.key()), inspector(map.value()));
        }
        return TypeInfoUtils.getStandardWritableObjectInspectorFromTypeInfo(
                TypeInfoUtils.getTypeInfoFromTypeString(type.spelling()));
    }

    static Type typeOf(ObjectInspector inspector) {
        if (inspector instanceof StructObjectInspector struct) {
            return new Type.Struct(struct.getAllStructFieldRefs().stream()
                    .map(field -> new Type.Field(field.getFieldName(), typeOf(field.getFieldObjectInspector())))
                    .toList());
        }
        try {
            return inspector.getTypeName().equals("void") ? Simple.VOID : HiveQl.parseType(inspector.getTypeName());
        } catch (HiveQlException e) {
            throw new Misuse("the type " + inspector.getTypeName() + " is not supported", e);
        }
    }

    static @Nullable Object toHive(@Nullable Object value, Type type) {
        if (value == null) {
            return null;
        }
        if (type instanceof Type.MapOf map) {
            Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
            ((Map<?, ?>) value).forEach((key, item) -> entries.put(toHive(key, map.key()), toHive(item, map.value())));
            return entries;
        }
        if (value instanceof List<?> list) {
            return new ArrayList<>(IntStream.range(0, list.size())
                    .mapToObj(i -> toHive(
                            list.get(i),
                            type instanceof Type.ArrayOf array
                                    ? array.element()
                                    : ((Type.Struct) type).fields().get(i).type()))
                    .toList());
        }
        if (value instanceof BigDecimal number) {
            return new HiveDecimalWritable(HiveDecimal.create(number));
        }
        return switch ((Simple) type) {
            case BOOLEAN -> new BooleanWritable((Boolean) value);
            case TINYINT -> new ByteWritable((Byte) value);
            case SMALLINT -> new ShortWritable((Short) value);
            case INT -> new IntWritable((Integer) value);
            case BIGINT -> new LongWritable((Long) value);
            case FLOAT -> new FloatWritable((Float) value);
            case DOUBLE -> new DoubleWritable((Double) value);
            case BINARY -> new BytesWritable((byte[]) value);
            case STRING, VOID -> new Text((String) value);
            case DATE -> new DateWritableV2(Math.toIntExact(((LocalDate) value).toEpochDay()));
            case TIMESTAMP ->
                new TimestampWritableV2(Timestamp.ofEpochSecond(
                        ((LocalDateTime) value).toEpochSecond(ZoneOffset.UTC),
                        ((LocalDateTime) value).get(ChronoField.NANO_OF_SECOND)));
        };
    }

    /** The result shares nothing with the value, which Hive reuses. */
    static @Nullable Object fromHive(@Nullable Object value, ObjectInspector inspector) {
        if (value == null) {
            return null;
        }
        if (inspector instanceof StructObjectInspector struct) {
            return struct.getAllStructFieldRefs().stream()
                    .map(field -> fromHive(struct.getStructFieldData(value, field), field.getFieldObjectInspector()))
                    .toList();
        }
        if (inspector instanceof ListObjectInspector array) {
            List<?> elements = array.getList(value);
            return elements == null
                    ? null
                    : elements.stream()
                            .map(element -> fromHive(element, array.getListElementObjectInspector()))
                            .toList();
        }
        if (inspector instanceof MapObjectInspector map) {
            Map<?, ?> given = map.getMap(value);
            if (given == null) {
                return null;
            }
            Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
            given.forEach((key, item) -> entries.put(
                    fromHive(key, map.getMapKeyObjectInspector()), fromHive(item, map.getMapValueObjectInspector())));
            return entries;
        }
        PrimitiveObjectInspector primitive = (PrimitiveObjectInspector) inspector;
        return primitive.getPrimitiveCategory() == PrimitiveObjectInspector.PrimitiveCategory.VOID
                ? null
                : plain(primitive.getPrimitiveJavaObject(value), primitive);
    }

    private static @Nullable Object plain(@Nullable Object value, PrimitiveObjectInspector inspector) {
        if (value instanceof HiveDecimal number) {
            return Numbers.fit(number.bigDecimalValue(), new Type.Decimal(inspector.precision(), inspector.scale()));
        }
        if (value instanceof Timestamp time) {
            return LocalDateTime.ofEpochSecond(time.toEpochSecond(), time.getNanos(), ZoneOffset.UTC);
        }
        if (value instanceof Date date) {
            return LocalDate.ofEpochDay(date.toEpochDay());
        }
        if (value instanceof HiveChar text) {
            return text.getStrippedValue();
        }
        if (value instanceof byte[] bytes) {
            return bytes.clone();
        }
        return value instanceof HiveVarchar text ? text.getValue() : value;
    }
}
