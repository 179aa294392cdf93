package dev.skep.ingest.format;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.skep.ingest.dirty.BadRecordException;
import dev.skep.ingest.format.JsonValues.Value;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * Reads the values that Debezium encodes: times as counts since 1970 or midnight, and decimals as Base64. Only the
 * message's schema gives their units and scales, which are never guessed. A column of another kind, such as a BIGINT
 * for a time, takes the value as it was sent.
 */
final class DebeziumTypes {
    /** Stands for a large value that an update left alone, and that the database so did not log. */
    private static final String UNAVAILABLE = "__debezium_unavailable_value";

    private static final List<String> PLACEHOLDERS =
            List.of(UNAVAILABLE, Base64.getEncoder().encodeToString(UNAVAILABLE.getBytes(StandardCharsets.UTF_8)));
    private static final String DECIMAL = "org.apache.kafka.connect.data.Decimal";
    private static final int LONGEST_DECIMAL = 600;
    private static final Map<String, ChronoUnit> SINCE_1970 = Map.of(
            "io.debezium.time.Date", ChronoUnit.DAYS,
            "org.apache.kafka.connect.data.Date", ChronoUnit.DAYS,
            "io.debezium.time.Timestamp", ChronoUnit.MILLIS,
            "org.apache.kafka.connect.data.Timestamp", ChronoUnit.MILLIS,
            "io.debezium.time.MicroTimestamp", ChronoUnit.MICROS,
            "io.debezium.time.NanoTimestamp", ChronoUnit.NANOS);
    private static final Map<String, ChronoUnit> SINCE_MIDNIGHT = Map.of(
            "io.debezium.time.Time", ChronoUnit.MILLIS,
            "org.apache.kafka.connect.data.Time", ChronoUnit.MILLIS,
            "io.debezium.time.MicroTime", ChronoUnit.MICROS,
            "io.debezium.time.NanoTime", ChronoUnit.NANOS);

    /** @param name of the logical type, and empty for a plain one */
    private record Encoding(String name, @Nullable String scale) {}

    /** The columns that have had a value which can only be Base64. */
    private final Set<String> sentInBase64 = new HashSet<>();

    private final Map<String, Encoding> byColumn = new HashMap<>();
    private final Map<String, Encoding> inAnyCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /** @param schema of the whole event, and without fields if the message has none */
    DebeziumTypes(JsonFields schema) throws IOException {
        for (String part : schema.objects("fields")) {
            JsonFields image = JsonFields.of(part);
            if ("before".equals(image.text("field")) || "after".equals(image.text("field"))) {
                addFields("", image);
            }
        }
    }

    private void addFields(String prefix, JsonFields struct) throws IOException {
        for (String text : struct.objects("fields")) {
            JsonFields field = JsonFields.of(text);
            add(prefix + field.text("field"), field);
        }
    }

    private void add(String column, JsonFields schema) throws IOException {
        Encoding encoding = new Encoding(
                Objects.requireNonNullElse(schema.text("name"), ""),
                schema.fields("parameters").text("scale"));
        byColumn.put(column, encoding);
        inAnyCase.put(column, encoding);
        addFields(column + ".", schema);
        for (String element : List.of("items", "values")) {
            if (schema.text(element) != null) {
                add(column + "[]", schema.fields(element));
            }
        }
    }

    Value reader(ScalarReader scalar, Value plain) {
        Encoding encoding = byColumn.getOrDefault(scalar.column, inAnyCase.get(scalar.column));
        if (scalar.type.is(LogicalTypeFamily.DATETIME)) {
            return (json, text) -> json.hasToken(JsonToken.VALUE_NUMBER_INT)
                    ? time(scalar, encoding, json.getText())
                    : plain.read(json, text);
        }
        if (scalar.type.is(LogicalTypeFamily.NUMERIC)) {
            return (json, text) ->
                    json.currentToken().isNumeric() ? plain.read(json, text) : number(scalar, encoding, json, text);
        }
        return (json, text) -> {
            if (json.hasToken(JsonToken.VALUE_STRING) && PLACEHOLDERS.contains(json.getText())) {
                throw BadRecordException.of(
                        scalar.column,
                        scalar.type,
                        "Debezium could not send its value. In PostgreSQL, set REPLICA IDENTITY FULL");
            }
            return plain.read(json, text);
        };
    }

    private static Object time(ScalarReader scalar, @Nullable Encoding encoding, String count)
            throws BadRecordException {
        // Whatever its settings, Debezium counts a date in days.
        String name =
                encoding != null ? encoding.name : scalar.type.is(LogicalTypeRoot.DATE) ? "io.debezium.time.Date" : "";
        ChronoUnit since1970 = SINCE_1970.get(name);
        ChronoUnit sinceMidnight = SINCE_MIDNIGHT.get(name);
        try {
            if (since1970 != null) {
                return scalar.read(DateTimeFormatter.ISO_LOCAL_DATE_TIME
                        .format(LocalDate.EPOCH.atStartOfDay().plus(Long.parseLong(count), since1970))
                        .replace('T', ' '));
            }
            if (sinceMidnight != null) {
                long nanos = Duration.of(Long.parseLong(count), sinceMidnight).toNanos();
                return scalar.read(LocalTime.ofNanoOfDay(nanos).toString());
            }
        } catch (NumberFormatException | ArithmeticException | DateTimeException e) {
            throw scalar.misfit(count, "is out of range");
        }
        throw scalar.misfit(
                count, "has no known unit. Have Debezium send its schema, or declare the column BIGINT and convert it");
    }

    private Object number(ScalarReader scalar, @Nullable Encoding encoding, JsonParser json, String text)
            throws IOException {
        String value = JsonValues.textOf(json, text);
        if (json.hasToken(JsonToken.END_OBJECT)) {
            // A number whose scale varies from row to row carries it along.
            JsonFields parts = JsonFields.of(value);
            String scale = parts.text("scale");
            String unscaled = parts.text("value");
            return scale == null || unscaled == null ? scalar.read(value) : decimal(scalar, unscaled, scale);
        }
        if (encoding != null && encoding.name.equals(DECIMAL) && encoding.scale != null) {
            return decimal(scalar, value, encoding.scale);
        }
        if (encoding == null && isBase64InDisguise(scalar, value)) {
            throw unknownScale(scalar, value);
        }
        try {
            return scalar.read(value);
        } catch (BadRecordException e) {
            throw encoding == null && value.length() % 4 == 0 && value.matches("\\d*+[A-Za-z+/][\\w+/]*+=*+|\\d++=++")
                    ? unknownScale(scalar, value)
                    : e;
        }
    }

    /** Text such as 1234 is Base64 too. Debezium's text for a decimal with a scale has a point, which Base64 never has. */
    private boolean isBase64InDisguise(ScalarReader scalar, String value) {
        return value.length() % 4 == 0
                && value.matches("[0-9eE+]++")
                && (sentInBase64.contains(scalar.column)
                        || (scalar.type instanceof DecimalType decimal && decimal.getScale() > 0));
    }

    private BadRecordException unknownScale(ScalarReader scalar, String value) {
        if (!value.matches("[0-9eE+]++")) {
            sentInBase64.add(scalar.column);
        }
        return scalar.misfit(
                value,
                "may be Base64 of an unknown scale. Have Debezium send its schema, or set its"
                        + " decimal.handling.mode to string and declare the source's scale");
    }

    private static Object decimal(ScalarReader scalar, String unscaled, String scale) throws BadRecordException {
        if (unscaled.length() > LONGEST_DECIMAL) {
            throw scalar.misfit(unscaled, "is too long for a number");
        }
        try {
            return scalar.read(
                    new BigDecimal(new BigInteger(Base64.getDecoder().decode(unscaled)), Integer.parseInt(scale))
                            .toString());
        } catch (IllegalArgumentException e) {
            throw scalar.misfit(unscaled, "is not a decimal in Base64");
        }
    }
}
