package dev.skep.core.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.skep.core.HiveVersion;
import dev.skep.core.table.FileEncoding;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.io.Text;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** One JSON object to a line. Hive 4 makes what it can of a value of the wrong type, where Hive 3 stops. */
final class JsonLines implements LineSyntax {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Pattern POSITION = Pattern.compile("_col([0-9]{1,9})");

    /** A double holds this many digits. */
    private static final int EXACT_DIGITS = 15;

    private final TypeDescription row;
    private final Scalars scalars;
    private final boolean lenient;
    private final boolean base64;
    private final boolean emptyLineIsRow;
    private final boolean allowsExtraFields;
    private final boolean allowsObjectAsString;
    private final IdentityHashMap<TypeDescription, Map<String, Integer>> fieldsByName = new IdentityHashMap<>();

    JsonLines(FileEncoding encoding, HiveVersion hive) {
        this.row = encoding.row();
        this.scalars = new Scalars(hive, encoding.get("timestamp.formats"));
        this.lenient = hive == HiveVersion.HIVE_4;
        this.base64 =
                lenient && encoding.get("json.binary.format").orElse("base64").equalsIgnoreCase("base64");
        this.emptyLineIsRow = lenient && encoding.flag("text.null.empty.line", false);
        this.allowsExtraFields = !lenient || encoding.flag("text.ignore.extra.fields", true);
        this.allowsObjectAsString = lenient && encoding.flag("json.stringify.complex.fields", true);
    }

    @Override
    public @Nullable List<@Nullable Object> parse(byte[] bytes, int length, Set<Integer> columns) throws IOException {
        try (JsonParser parser = JSON.createParser(bytes, 0, length)) {
            if (parser.nextToken() == null) {
                return emptyLineIsRow ? ReaderValues.nulls(row.getChildren().size()) : null;
            }
            return struct(parser, row, columns::contains);
        }
    }

    private static void expect(JsonParser parser, JsonToken token, TypeDescription type) throws IOException {
        if (parser.currentToken() != token) {
            throw misfit(parser.getText(), type);
        }
    }

    private static IOException misfit(String text, TypeDescription type) {
        return new IOException("'%.40s' is not of the type %.60s".formatted(text, type));
    }

    private List<@Nullable Object> struct(JsonParser parser, TypeDescription type, IntPredicate wanted)
            throws IOException {
        expect(parser, JsonToken.START_OBJECT, type);
        List<@Nullable Object> fields = ReaderValues.nulls(type.getChildren().size());
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
            String name = parser.currentName();
            int index = indexOf(name, type);
            if (index < 0 && !allowsExtraFields) {
                throw new IOException("the table has no column " + name);
            }
            parser.nextToken();
            if (index >= 0 && wanted.test(index)) {
                fields.set(index, value(parser, type.getChildren().get(index)));
            } else {
                parser.skipChildren();
            }
        }
        return fields;
    }

    /** Some of Hive's own writers call a field by its position. */
    private int indexOf(String name, TypeDescription struct) {
        Integer index = fieldsByName
                .computeIfAbsent(struct, type -> {
                    Map<String, Integer> names = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
                    type.getFieldNames()
                            .forEach(field ->
                                    names.put(field, type.getFieldNames().indexOf(field)));
                    return names;
                })
                .get(name);
        if (index != null) {
            return index;
        }
        Matcher position = POSITION.matcher(name);
        int number = position.matches() ? Integer.parseInt(position.group(1)) : -1;
        return number < struct.getChildren().size() ? number : -1;
    }

    private @Nullable Object value(JsonParser parser, TypeDescription type) throws IOException {
        if (parser.currentToken() == JsonToken.VALUE_NULL) {
            return null;
        }
        return switch (type.getCategory()) {
            case STRUCT -> struct(parser, type, field -> true);
            case LIST -> {
                expect(parser, JsonToken.START_ARRAY, type);
                List<@Nullable Object> elements = new ArrayList<>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    elements.add(value(parser, type.getChildren().get(0)));
                }
                yield elements;
            }
            case MAP -> {
                expect(parser, JsonToken.START_OBJECT, type);
                Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
                while (parser.nextToken() == JsonToken.FIELD_NAME) {
                    TypeDescription keyType = type.getChildren().get(0);
                    Object key = lenient
                            ? coerce(TextNode.valueOf(parser.currentName()), keyType)
                            : fromText(parser.currentName(), keyType);
                    parser.nextToken();
                    entries.put(key, value(parser, type.getChildren().get(1)));
                }
                yield entries;
            }
            default -> lenient ? coerce(JSON.readTree(parser), type) : exactly(parser, type);
        };
    }

    private @Nullable Object coerce(JsonNode node, TypeDescription type) throws IOException {
        if (node.isContainerNode()) {
            if (type.getCategory() == TypeDescription.Category.STRING && allowsObjectAsString) {
                return new Text(node.toString());
            }
            throw misfit(node.toString(), type);
        }
        return switch (type.getCategory()) {
            case BOOLEAN -> node.asBoolean();
            case BYTE -> (byte) node.asInt();
            case SHORT -> (short) node.asInt();
            case INT -> node.asInt();
            case LONG -> node.asLong();
            case FLOAT -> (float) node.asDouble();
            case DOUBLE -> node.asDouble();
            case TIMESTAMP -> scalars.parse(node.asText(), type);
            case BINARY -> base64 ? node.binaryValue() : fromText(node.asText(), type);
            default -> fromText(node.asText(), type);
        };
    }

    private @Nullable Object exactly(JsonParser parser, TypeDescription type) throws IOException {
        if (parser.currentToken().isStructStart()) {
            throw misfit(parser.getText(), type);
        }
        return switch (type.getCategory()) {
            case BYTE -> parser.getByteValue();
            case SHORT -> parser.getShortValue();
            case INT -> parser.getIntValue();
            case LONG -> parser.getLongValue();
            case FLOAT -> (float) parser.getDoubleValue();
            case DOUBLE -> parser.getDoubleValue();
            default -> fromText(parser.getText(), type);
        };
    }

    private @Nullable Object fromText(String text, TypeDescription type) throws IOException {
        return switch (type.getCategory()) {
            case BOOLEAN -> Boolean.valueOf(text);
            case STRING, VARCHAR, CHAR -> ReaderValues.text(text, type);
            case BINARY -> text.getBytes(UTF_8);
            case DECIMAL -> scalars.parse(text, type);
            default -> Optional.ofNullable(scalars.parse(text, type)).orElseThrow(() -> misfit(text, type));
        };
    }

    @Override
    public byte[] print(List<@Nullable Object> fields) throws IOException {
        // A generator on bytes would write each half of a surrogate pair as an escape.
        StringWriter line = new StringWriter();
        try (JsonGenerator out = JSON.createGenerator(line)) {
            print(out, fields, row);
        }
        return line.toString().getBytes(UTF_8);
    }

    private void print(JsonGenerator out, @Nullable Object value, TypeDescription type) throws IOException {
        if (value instanceof List<?> fields && type.getCategory() == TypeDescription.Category.STRUCT) {
            out.writeStartObject();
            for (int i = 0; i < fields.size(); i++) {
                out.writeFieldName(type.getFieldNames().get(i));
                print(out, fields.get(i), type.getChildren().get(i));
            }
            out.writeEndObject();
        } else if (value instanceof List<?> elements) {
            out.writeStartArray();
            for (Object element : elements) {
                print(out, element, type.getChildren().get(0));
            }
            out.writeEndArray();
        } else if (value instanceof Map<?, ?> entries) {
            out.writeStartObject();
            for (Map.Entry<?, ?> entry : entries.entrySet()) {
                out.writeFieldName(asText(Objects.requireNonNullElse(entry.getKey(), "null")));
                print(out, entry.getValue(), type.getChildren().get(1));
            }
            out.writeEndObject();
        } else if (value instanceof BigDecimal decimal) {
            // Hive 4 reads a number by way of a double, and a string exactly.
            if (lenient && decimal.stripTrailingZeros().precision() > EXACT_DIGITS) {
                out.writeString(decimal.toPlainString());
            } else {
                out.writeNumber(decimal.toPlainString());
            }
        } else if (value == null || value instanceof Number || value instanceof Boolean) {
            out.writeObject(value);
        } else {
            out.writeString(asText(value));
        }
    }

    private String asText(Object value) {
        if (value instanceof byte[] bytes) {
            return base64 ? Base64.getEncoder().encodeToString(bytes) : new String(bytes, UTF_8);
        }
        return Scalars.print(value);
    }

    @Override
    public boolean mergesEmptyAndNull() {
        return false;
    }

    @Override
    public String advice() {
        return "Change the value in the query, or store the table as ORC or Parquet.";
    }

    @Override
    public Charset charset() {
        return UTF_8;
    }
}
