package dev.skep.ingest.format;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.skep.flink.data.Excerpts;
import dev.skep.ingest.dirty.BadRecordException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An object's fields, each still as text: what a message's rows mean may be said only after them. */
final class JsonFields {
    /** @param text a scalar's value, or an object or array as it was written */
    private record Field(JsonToken first, String text) {}

    private final Map<String, Field> fields = new HashMap<>();
    private final Map<String, JsonFields> opened = new HashMap<>();

    private JsonFields() {}

    static JsonFields of(String text) throws IOException {
        return JsonValues.parse(text, json -> at(json, text));
    }

    static JsonFields at(JsonParser json, String text) throws IOException {
        if (!json.hasCurrentToken()) {
            throw new BadRecordException("it holds no row");
        }
        JsonValues.expectObject(json, text);
        JsonFields object = new JsonFields();
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            if (object.fields.put(name, new Field(json.nextToken(), JsonValues.textOf(json, text))) != null) {
                throw new BadRecordException(Excerpts.quoted(name) + " is given twice");
            }
        }
        return object;
    }

    /** Includes the fields that are null. */
    Set<String> names() {
        return fields.keySet();
    }

    /** Null if the field is null or missing, as for each method below. */
    @Nullable
    String text(String name) {
        Field field = fields.get(name);
        return field == null || field.first == JsonToken.VALUE_NULL ? null : field.text;
    }

    /** The text of an object. */
    @Nullable
    String object(String name) throws BadRecordException {
        return opening(name, JsonToken.START_OBJECT, "an object");
    }

    /** The text of an array. */
    @Nullable
    String array(String name) throws BadRecordException {
        return opening(name, JsonToken.START_ARRAY, "an array");
    }

    /** Has no fields if the object is null or missing. */
    JsonFields fields(String name) throws IOException {
        JsonFields inner = opened.get(name);
        if (inner == null) {
            String object = object(name);
            inner = object == null ? new JsonFields() : of(object);
            opened.put(name, inner);
        }
        return inner;
    }

    /** The text of each object in an array, and none if the array is null or missing. */
    List<String> objects(String name) throws IOException {
        String array = array(name);
        return array == null
                ? List.of()
                : JsonValues.parse(array, json -> {
                    List<String> objects = new ArrayList<>();
                    while (json.nextToken() != JsonToken.END_ARRAY) {
                        JsonValues.expectObject(json, array);
                        objects.add(JsonValues.textOf(json, array));
                    }
                    return objects;
                });
    }

    private @Nullable String opening(String name, JsonToken first, String kind) throws BadRecordException {
        Field field = fields.get(name);
        if (field != null && field.first != first && field.first != JsonToken.VALUE_NULL) {
            throw new BadRecordException("its '%s' is not %s".formatted(name, kind));
        }
        return text(name);
    }
}
