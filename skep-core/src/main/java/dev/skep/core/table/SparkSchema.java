package dev.skep.core.table;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.orc.TypeDescription;

/** The schema that Spark keeps as JSON in a table's parameters. The partition keys come last. */
record SparkSchema(List<JsonNode> fields) {
    static final String KEY = "spark.sql.sources.schema";

    private static final String PARTS = KEY + ".numParts";
    private static final String PART = KEY + ".part.";

    /** A metastore's database may hold no longer value. */
    private static final int PART_LENGTH = 4000;

    private static final ObjectMapper JSON = new ObjectMapper();

    /** Empty if there is none, or if it is damaged. */
    static Optional<SparkSchema> of(Map<String, String> parameters) {
        try {
            String text = parameters.containsKey(KEY)
                    ? parameters.get(KEY)
                    : IntStream.range(0, Integer.parseInt(parameters.getOrDefault(PARTS, "0")))
                            .mapToObj(i -> parameters.getOrDefault(PART + i, ""))
                            .collect(Collectors.joining());
            JsonNode fields = JSON.readTree(text).path("fields");
            return fields.isArray()
                    ? Optional.of(new SparkSchema(fields.valueStream().toList()))
                    : Optional.empty();
        } catch (JsonProcessingException | NumberFormatException e) {
            return Optional.empty();
        }
    }

    void storeIn(Map<String, String> parameters) {
        ObjectNode struct = JSON.createObjectNode().put("type", "struct");
        struct.putArray("fields").addAll(fields);
        String text = struct.toString();
        parameters.keySet().removeIf(key -> key.equals(KEY) || key.startsWith(PART));
        // Every version of Spark reads a schema in parts.
        int count = 0;
        for (int start = 0; start < text.length(); start += PART_LENGTH) {
            parameters.put(PART + count++, text.substring(start, Math.min(text.length(), start + PART_LENGTH)));
        }
        parameters.put(PARTS, String.valueOf(count));
    }

    /** In Hive's spelling. */
    List<FieldDefinition> columns() {
        return fields.stream()
                .map(field -> new FieldDefinition(
                        nameOf(field),
                        field.path("metadata")
                                .path("__CHAR_VARCHAR_TYPE_STRING")
                                .asText(hiveType(field.path("type"))),
                        field.path("metadata").path("comment").textValue()))
                .toList();
    }

    static String nameOf(JsonNode field) {
        return field.path("name").asText().toLowerCase(Locale.ROOT);
    }

    /** The expression that a column has in files that lack it, unless that is NULL. */
    Optional<String> valueInOlderFiles(String column) {
        return fields.stream()
                .filter(field -> nameOf(field).equals(column))
                .map(field -> field.path("metadata").path("EXISTS_DEFAULT").asText("NULL"))
                .filter(text -> !text.matches("(?i)NULL|CAST\\(NULL AS .*"))
                .findFirst();
    }

    private static String hiveType(JsonNode type) {
        return switch (type.isTextual() ? type.asText() : type.path("type").asText()) {
            case "byte" -> "tinyint";
            case "short" -> "smallint";
            case "integer" -> "int";
            case "long" -> "bigint";
            case "array" -> "array<%s>".formatted(hiveType(type.path("elementType")));
            case "map" -> "map<%s,%s>".formatted(hiveType(type.path("keyType")), hiveType(type.path("valueType")));
            case "struct" ->
                type.path("fields")
                        .valueStream()
                        .map(field -> field.path("name").asText() + ":" + hiveType(field.path("type")))
                        .collect(Collectors.joining(",", "struct<", ">"));
            case "udt" -> hiveType(type.path("sqlType"));
            default -> type.asText();
        };
    }

    /** A column of Hive's, as Spark would note it. */
    static JsonNode fieldOf(Column column) {
        ObjectNode field = field(column.name(), column.type());

        if (column.type().toString().contains("char(")) {
            field.withObjectProperty("metadata")
                    .put("__CHAR_VARCHAR_TYPE_STRING", column.type().toString());
        }

        return field;
    }

    private static ObjectNode field(String name, TypeDescription type) {
        ObjectNode field = JSON.createObjectNode().put("name", name);
        field.set("type", sparkType(type));
        field.put("nullable", true).putObject("metadata");
        return field;
    }

    private static JsonNode sparkType(TypeDescription type) {
        ObjectNode nested =
                JSON.createObjectNode().put("type", type.getCategory().getName());
        List<TypeDescription> parts = type.getChildren();
        switch (type.getCategory()) {
            case LIST -> nested.put("containsNull", true).set("elementType", sparkType(parts.get(0)));
            case MAP -> {
                nested.put("valueContainsNull", true).set("keyType", sparkType(parts.get(0)));
                nested.set("valueType", sparkType(parts.get(1)));
            }
            case STRUCT -> {
                ArrayNode fields = nested.putArray("fields");
                for (int i = 0; i < parts.size(); i++) {
                    fields.add(field(type.getFieldNames().get(i), parts.get(i)));
                }
            }
            default -> {
                return nested.textNode(
                        switch (type.getCategory()) {
                            case BYTE -> "byte";
                            case SHORT -> "short";
                            case INT -> "integer";
                            case LONG -> "long";
                            case CHAR, VARCHAR -> "string";
                            default -> type.toString();
                        });
            }
        }
        return nested;
    }
}
