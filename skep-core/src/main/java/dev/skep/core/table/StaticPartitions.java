package dev.skep.core.table;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** The values in a statement's PARTITION clause. Hive converts each to its key's type, and names the partition so. */
public final class StaticPartitions {
    private StaticPartitions() {}

    /** Also of a table whose other columns Skep cannot read. */
    public static List<Column> keysOf(TableDefinition table) {
        return Column.allOf(table.name(), table.partitionKeys());
    }

    /** The value as it stands in the partition's name. One that Hive would cut or wrap around is refused. */
    public static String spell(Column key, @Nullable String text) {
        if (text == null || text.isEmpty() || text.equals(PartitionNames.DEFAULT_VALUE)) {
            return PartitionNames.DEFAULT_VALUE;
        }
        if (isOpaque(key)) {
            return text;
        }
        Object value =
                switch (key.type().getCategory()) {
                    case BOOLEAN -> truth(text);
                    case DATE ->
                        PartitionValues.parse(new Column(key.name(), TypeDescription.createTimestamp()), text)
                                        instanceof LocalDateTime time
                                ? time.toLocalDate()
                                : null;
                    default -> PartitionValues.parse(key, text);
                };
        if (value == null || !fits(value, key.type())) {
            throw new SkepException(
                    ErrorCode.VALUE_DOES_NOT_FIT,
                    "'%s' does not fit the partition column `%s` %s".formatted(text, key.name(), key.type()));
        }
        return PartitionValues.format(key, value);
    }

    /** Whether a partition's value is the one that {@link #spell} gave. A directory that MSCK found has its own spelling. */
    public static boolean isSame(Column key, String stored, String spelled) {
        if (stored.equals(spelled) || isOpaque(key)) {
            return stored.equals(spelled);
        }
        Object value = PartitionValues.parse(key, stored);
        return value != null && Objects.equals(value, PartitionValues.parse(key, spelled));
    }

    private static boolean isOpaque(Column key) {
        return key.type().getCategory() == TypeDescription.Category.BINARY
                || key.type().getCategory() == TypeDescription.Category.TIMESTAMP_INSTANT;
    }

    /** Hive and Flink agree on these words, and on no others. */
    private static @Nullable Boolean truth(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "1" -> true;
            case "false", "no", "0" -> false;
            default -> null;
        };
    }

    private static boolean fits(Object value, TypeDescription type) {
        return switch (type.getCategory()) {
            case CHAR, VARCHAR -> ((String) value).codePoints().count() <= type.getMaxLength();
            case DECIMAL -> ((BigDecimal) value).precision() <= type.getPrecision();
            default -> true;
        };
    }
}
