package dev.skep.core.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.ql.exec.vector.expressions.StringExpr;
import org.apache.hadoop.io.Text;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** Work on the values of a {@link RowReader}. */
final class ReaderValues {
    private ReaderValues() {}

    static List<@Nullable Object> nulls(int count) {
        return Arrays.asList(new Object[count]);
    }

    /** Null if it is too large for the type, as in Hive. */
    static @Nullable BigDecimal decimal(@Nullable HiveDecimal value, TypeDescription type) {
        HiveDecimal fitted = HiveDecimal.enforcePrecisionScale(value, type.getPrecision(), type.getScale());
        return fitted == null ? null : fitted.bigDecimalValue().setScale(type.getScale(), RoundingMode.UNNECESSARY);
    }

    /** Cuts it to the length of a CHAR or VARCHAR, and takes the padding off a CHAR. */
    static Text text(byte[] bytes, int start, int length, TypeDescription type) {
        int kept =
                switch (type.getCategory()) {
                    case CHAR -> StringExpr.rightTrimAndTruncate(bytes, start, length, type.getMaxLength());
                    case VARCHAR -> StringExpr.truncate(bytes, start, length, type.getMaxLength());
                    default -> length;
                };
        Text text = new Text();
        text.set(bytes, start, kept);
        return text;
    }

    static Text text(String string, TypeDescription type) {
        byte[] bytes = string.getBytes(UTF_8);
        return text(bytes, 0, bytes.length, type);
    }

    static boolean same(@Nullable Object left, @Nullable Object right, boolean emptyIsNull) {
        if (left instanceof List<?> these && right instanceof List<?> those) {
            return these.size() == those.size()
                    && IntStream.range(0, these.size()).allMatch(i -> same(these.get(i), those.get(i), emptyIsNull));
        }
        if (left instanceof Map<?, ?> these && right instanceof Map<?, ?> those) {
            return same(new ArrayList<>(these.keySet()), new ArrayList<>(those.keySet()), false)
                    && same(new ArrayList<>(these.values()), new ArrayList<>(those.values()), emptyIsNull);
        }
        return Objects.deepEquals(left, right) || (emptyIsNull && isEmpty(left) && isEmpty(right));
    }

    private static boolean isEmpty(@Nullable Object value) {
        return value == null
                || (value instanceof Text text && text.getLength() == 0)
                || (value instanceof byte[] bytes && bytes.length == 0)
                || (value instanceof List<?> list && list.isEmpty())
                || (value instanceof Map<?, ?> map && map.isEmpty());
    }

    /** On one line, for a message. */
    static String show(@Nullable Object value) {
        if (value instanceof List<?> list) {
            return list.stream().map(ReaderValues::show).collect(Collectors.joining(", ", "(", ")"));
        }
        if (value instanceof byte[] bytes) {
            return "x'" + HexFormat.of().formatHex(bytes) + "'";
        }
        String text = value instanceof Text ? "'" + value + "'" : Objects.toString(value, "NULL");
        return text.replace("\n", "\\n").replace("\r", "\\r");
    }
}
