package dev.skep.ingest.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.skep.flink.data.Excerpts;
import dev.skep.ingest.dirty.BadRecordException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.MultisetType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Makes the reader of a JSON value for each type of column. Numbers are read from their text. */
final class JsonValues {
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
            // The table of names is shared, and a record whose names collide in it would be refused.
            .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();

    /** Begins at a value's first token, and ends at its last. */
    @FunctionalInterface
    interface Value {
        @Nullable
        Object read(JsonParser json, String text) throws IOException;
    }

    @FunctionalInterface
    interface Reading<T> {
        T from(JsonParser json) throws IOException;
    }

    private final boolean requireAllFields;
    private final TimeSyntax times;
    private final BiFunction<ScalarReader, Value, Value> spelling;

    JsonValues(boolean requireAllFields, TimeSyntax times) {
        this(requireAllFields, times, (scalar, plain) -> plain);
    }

    /** @param spelling is given each scalar's plain reader, and adds a producer's own spellings to it */
    JsonValues(boolean requireAllFields, TimeSyntax times, BiFunction<ScalarReader, Value, Value> spelling) {
        this.requireAllFields = requireAllFields;
        this.times = times;
        this.spelling = spelling;
    }

    /** Reads a text that must hold no more than one value, from that value's first token. */
    static <T> T parse(String text, Reading<T> reading) throws IOException {
        try (JsonParser json = JSON.createParser(text)) {
            json.nextToken();
            T result = reading.from(json);
            if (json.hasCurrentToken()
                    && !text.substring((int) json.currentLocation().getCharOffset())
                            .isBlank()) {
                throw new BadRecordException("more follows the first JSON value");
            }
            return result;
        } catch (JsonProcessingException e) {
            String problem =
                    e.getOriginalMessage().split(" \\(start marker| \\(for |: was expecting \\(|: enable `", 2)[0];
            throw new BadRecordException("it is not JSON: " + problem);
        }
    }

    static void expectObject(JsonParser json, String text) throws IOException {
        if (!json.isExpectedStartObjectToken()) {
            throw new BadRecordException(Excerpts.quoted(textOf(json, text)) + " is not a JSON object");
        }
    }

    Value value(String column, LogicalType type) {
        Value present;
        if (type instanceof RowType row) {
            present = opening(JsonToken.START_OBJECT, column, type, row(column + ".", row));
        } else if (type instanceof ArrayType array) {
            present = opening(JsonToken.START_ARRAY, column, type, array(column, array.getElementType()));
        } else if (type instanceof MapType map) {
            present = opening(JsonToken.START_OBJECT, column, type, map(column, map.getKeyType(), map.getValueType()));
        } else if (type instanceof MultisetType set) {
            present = opening(JsonToken.START_OBJECT, column, type, map(column, set.getElementType(), new IntType()));
        } else {
            present = scalar(column, type);
        }
        return (json, text) ->
                json.hasToken(JsonToken.VALUE_NULL) ? ScalarReader.absent(column, type) : present.read(json, text);
    }

    private Value scalar(String column, LogicalType type) {
        ScalarReader scalar = new ScalarReader(column, type, times);
        Value any = (json, text) -> scalar.read(textOf(json, text));
        // The digits of 1234 would pass for Base64.
        return spelling.apply(
                scalar,
                type.is(LogicalTypeFamily.BINARY_STRING) ? opening(JsonToken.VALUE_STRING, column, type, any) : any);
    }

    private static Value opening(JsonToken first, String column, LogicalType type, Value value) {
        String kind = first.isScalarValue() ? "a string" : first == JsonToken.START_ARRAY ? "an array" : "an object";
        return (json, text) -> {
            if (!json.hasToken(first)) {
                throw BadRecordException.of(column, type, Excerpts.quoted(textOf(json, text)) + " is not " + kind);
            }
            return value.read(json, text);
        };
    }

    /** An object or array is given as it was written. */
    static String textOf(JsonParser json, String text) throws IOException {
        if (json.currentToken().isScalarValue()) {
            return json.getText();
        }
        int start = (int) json.currentTokenLocation().getCharOffset();
        return text.substring(start, (int) json.skipChildren().currentLocation().getCharOffset());
    }

    JsonRow row(String prefix, RowType row) {
        return new JsonRow(prefix, row, requireAllFields, this::value);
    }

    private Value array(String column, LogicalType elementType) {
        Value element = value(column + "[]", elementType);
        return (json, text) -> {
            List<@Nullable Object> elements = new ArrayList<>();
            while (json.nextToken() != JsonToken.END_ARRAY) {
                elements.add(element.read(json, text));
            }
            return new GenericArrayData(elements.toArray());
        };
    }

    private Value map(String column, LogicalType keyType, LogicalType valueType) {
        ScalarReader key = new ScalarReader("a key of " + column, keyType, times);
        Value value = value(column + "[]", valueType);
        return (json, text) -> {
            Map<Object, @Nullable Object> entries = new HashMap<>();
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                json.nextToken();
                int before = entries.size();
                entries.put(key.read(name), value.read(json, text));
                if (entries.size() == before) {
                    throw new BadRecordException(column + " has the key " + Excerpts.quoted(name) + " twice");
                }
            }
            return new GenericMapData(entries);
        };
    }
}
