package dev.skep.flink.narrowing;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.flink.compat.LogicalTypes;
import dev.skep.flink.data.Decimals;
import dev.skep.flink.data.Excerpts;
import dev.skep.flink.runtime.Failures;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Stops the job at a value that the planner's cast into a narrower column would make NULL, or cut. */
public final class NarrowingCheck implements Serializable {
    private static final long serialVersionUID = 1L;

    private final String column;
    private final LogicalType from;
    private final LogicalType to;
    private final boolean checkText;
    private transient @Nullable List<Consumer<Object>> checks;

    public NarrowingCheck(String column, LogicalType from, LogicalType to, boolean checkText) {
        this.column = column;
        this.from = from;
        this.to = to;
        this.checkText = checkText;
    }

    /** Flink has an option by which a user asks for text to be cut. */
    public static boolean checksText(ReadableConfig session) {
        return session.get(ExecutionConfigOptions.TABLE_EXEC_SINK_TYPE_LENGTH_ENFORCER)
                != ExecutionConfigOptions.TypeLengthEnforcer.TRIM_PAD;
    }

    /** Empty if every value of the one type fits the other. */
    public static Optional<NarrowingCheck> ifNarrowing(
            String column, LogicalType from, LogicalType to, boolean checkText) {
        return Optional.of(new NarrowingCheck(column, from, to, checkText))
                .filter(check -> !check.checks(column, from, to).isEmpty());
    }

    public String column() {
        return column;
    }

    public LogicalType from() {
        return from;
    }

    public LogicalType to() {
        return to;
    }

    public boolean includesText() {
        return checkText;
    }

    /** Returns the value if it fits. */
    public @Nullable Object pass(@Nullable Object value) {
        if (checks == null) {
            checks = checks(column, from, to);
        }
        apply(checks, value);
        return value;
    }

    private static void apply(List<Consumer<Object>> checks, @Nullable Object value) {
        if (value != null) {
            checks.forEach(check -> check.accept(value));
        }
    }

    private List<Consumer<Object>> checks(String name, LogicalType given, LogicalType target) {
        if (given.is(LogicalTypeFamily.NUMERIC) && target instanceof DecimalType decimal) {
            return mayOverflow(given, decimal) ? List.of(value -> checkNumber(name, value, decimal)) : List.of();
        }
        if (given.is(LogicalTypeFamily.CHARACTER_STRING) && target.is(LogicalTypeFamily.CHARACTER_STRING)) {
            return checkText && LogicalTypes.length(given) > LogicalTypes.length(target)
                    ? List.of(value -> checkText(name, value.toString(), target))
                    : List.of();
        }
        List<Consumer<Object>> all = new ArrayList<>();
        List<LogicalType> parts = given.getChildren();
        if (given.getTypeRoot() == target.getTypeRoot()
                && parts.size() == target.getChildren().size()) {
            for (int i = 0; i < parts.size(); i++) {
                String part = target instanceof RowType row
                        ? name + "." + row.getFieldNames().get(i)
                        : name + "[]";
                List<Consumer<Object>> inner =
                        checks(part, parts.get(i), target.getChildren().get(i));
                if (!inner.isEmpty()) {
                    all.add(within(given, i, inner));
                }
            }
        }
        return all;
    }

    private static Consumer<Object> within(LogicalType whole, int index, List<Consumer<Object>> checks) {
        LogicalType part = whole.getChildren().get(index).copy(true);
        if (LogicalTypes.isComposite(whole)) {
            RowData.FieldGetter field = RowData.createFieldGetter(part, index);
            return row -> apply(checks, field.getFieldOrNull((RowData) row));
        }
        ArrayData.ElementGetter element = ArrayData.createElementGetter(part);
        Function<MapData, ArrayData> side = index == 0 ? MapData::keyArray : MapData::valueArray;
        return value -> {
            ArrayData array = value instanceof MapData map ? side.apply(map) : (ArrayData) value;
            for (int i = 0; i < array.size(); i++) {
                apply(checks, element.getElementOrNull(array, i));
            }
        };
    }

    private static boolean mayOverflow(LogicalType given, DecimalType target) {
        if (given.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
            return true;
        }
        int scale = LogicalTypes.scale(given);
        int carry = scale > target.getScale() ? 1 : 0;
        return LogicalTypes.precision(given) - scale + carry > target.getPrecision() - target.getScale();
    }

    private static void checkNumber(String name, Object value, DecimalType target) {
        BigDecimal number;
        if (value instanceof DecimalData decimal) {
            number = decimal.toBigDecimal();
        } else if (value instanceof Double || value instanceof Float) {
            double approximate = ((Number) value).doubleValue();
            number = Double.isFinite(approximate) ? BigDecimal.valueOf(approximate) : null;
        } else {
            number = BigDecimal.valueOf(((Number) value).longValue());
        }
        if (number == null || Decimals.rounded(number, target.getPrecision(), target.getScale()) == null) {
            throw refusal(
                    name,
                    number == null
                            ? value.toString()
                            : number.stripTrailingZeros().toPlainString(),
                    target);
        }
    }

    private static void checkText(String name, String text, LogicalType target) {
        int length = LogicalTypes.length(target);
        if (text.length() > length && text.codePoints().skip(length).anyMatch(c -> c != ' ')) {
            throw refusal(name, text, target);
        }
    }

    private static RuntimeException refusal(String name, String value, LogicalType target) {
        return Failures.forFlink(
                new SkepException(
                                ErrorCode.VALUE_DOES_NOT_FIT,
                                "%s does not fit %s, which is %s"
                                        .formatted(Excerpts.quoted(value), name, target.asSummaryString()))
                        .withAdvice(
                                "Widen the column, or change the value in the query.",
                                "To set such records aside, give the source's column this type, and the source a 'dead-letter.table'."));
    }
}
