package dev.skep.core.format;

import dev.skep.core.HiveVersion;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.io.Text;
import org.apache.orc.TypeDescription;
import org.apache.orc.TypeDescription.Category;
import org.jspecify.annotations.Nullable;

/** Gives a value that was stored as one type the type that its column has now. */
@FunctionalInterface
public interface Conversion {
    Conversion NONE = value -> value;

    @Nullable
    Object of(Object value);

    default @Nullable Object apply(@Nullable Object value) {
        return value == null ? null : of(value);
    }

    /** Throws IllegalArgumentException if Skep cannot be sure of what Hive would make of it. */
    static Conversion between(TypeDescription from, TypeDescription to, HiveVersion hive) {
        if (from.equals(to, false)) {
            return NONE;
        }
        if (!from.getCategory().isPrimitive() && from.getCategory() == to.getCategory()) {
            return nested(from, to, hive);
        }
        if (from.getCategory() == Category.DECIMAL && isString(to) && hive == HiveVersion.HIVE_4) {
            return value -> ReaderValues.text(((BigDecimal) value).toPlainString(), to);
        }
        if (from.getCategory().isPrimitive() && isString(to)) {
            return value -> value instanceof Text text
                    ? ReaderValues.text(text.getBytes(), 0, text.getLength(), to)
                    : value instanceof byte[] bytes
                            ? ReaderValues.text(bytes, 0, bytes.length, to)
                            : ReaderValues.text(print(value), to);
        }
        if (isNumber(from) && isNumber(to)) {
            return value -> number((Number) value, to);
        }
        boolean toTime = to.getCategory() == Category.DATE || to.getCategory() == Category.TIMESTAMP;
        if (isString(from) && (isNumber(to) || toTime)) {
            Scalars scalars = new Scalars(hive, Optional.empty());
            return value -> {
                String text = value.toString().trim();
                boolean bareDate = to.getCategory() == Category.TIMESTAMP && text.length() == "2024-05-20".length();
                return scalars.parse(bareDate ? text + " 00:00:00" : text, to);
            };
        }
        if (isString(from) && to.getCategory() == Category.BINARY) {
            return value -> ((Text) value).copyBytes();
        }
        if (from.getCategory() == Category.DATE && toTime) {
            return value -> ((LocalDate) value).atStartOfDay();
        }
        if (from.getCategory() == Category.TIMESTAMP && toTime) {
            return value -> ((LocalDateTime) value).toLocalDate();
        }
        throw new IllegalArgumentException("It holds %s where the table has %s".formatted(from, to));
    }

    private static boolean isString(TypeDescription type) {
        return EnumSet.of(Category.STRING, Category.VARCHAR, Category.CHAR).contains(type.getCategory());
    }

    private static boolean isNumber(TypeDescription type) {
        return EnumSet.of(
                        Category.BYTE,
                        Category.SHORT,
                        Category.INT,
                        Category.LONG,
                        Category.FLOAT,
                        Category.DOUBLE,
                        Category.DECIMAL)
                .contains(type.getCategory());
    }

    private static String print(Object value) {
        if (value instanceof BigDecimal decimal) {
            return decimal.stripTrailingZeros().toPlainString();
        }
        return value instanceof Boolean flag ? (flag ? "TRUE" : "FALSE") : Scalars.print(value);
    }

    private static @Nullable Object number(Number value, TypeDescription to) {
        try {
            return switch (to.getCategory()) {
                case FLOAT -> value.floatValue();
                case DOUBLE -> value.doubleValue();
                case DECIMAL -> ReaderValues.decimal(HiveDecimal.create(value.toString()), to);
                case LONG -> whole(value);
                case INT -> Math.toIntExact(whole(value));
                case SHORT -> BigDecimal.valueOf(whole(value)).shortValueExact();
                default -> BigDecimal.valueOf(whole(value)).byteValueExact();
            };
        } catch (ArithmeticException | NumberFormatException e) {
            // Hive's readers do not agree among themselves on such a value.
            throw new IllegalArgumentException("It holds %s where the table has %s".formatted(value, to), e);
        }
    }

    private static long whole(Number value) {
        return value instanceof Float || value instanceof Double || value instanceof BigDecimal
                ? new BigDecimal(value.toString()).longValueExact()
                : value.longValue();
    }

    /** A struct's fields go by position. */
    private static Conversion nested(TypeDescription from, TypeDescription to, HiveVersion hive) {
        List<Conversion> parts = IntStream.range(
                        0, Math.min(from.getChildren().size(), to.getChildren().size()))
                .mapToObj(
                        i -> between(from.getChildren().get(i), to.getChildren().get(i), hive))
                .toList();
        return switch (to.getCategory()) {
            case LIST ->
                value -> ((List<?>) value).stream().map(parts.get(0)::apply).toList();
            case MAP ->
                value -> {
                    Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
                    ((Map<?, ?>) value)
                            .forEach((key, item) -> entries.put(
                                    parts.get(0).apply(key), parts.get(1).apply(item)));
                    return entries;
                };
            default ->
                value -> {
                    List<@Nullable Object> fields =
                            ReaderValues.nulls(to.getChildren().size());
                    for (int i = 0; i < parts.size(); i++) {
                        fields.set(i, parts.get(i).apply(((List<?>) value).get(i)));
                    }
                    return fields;
                };
        };
    }
}
