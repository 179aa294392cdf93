package dev.skep.core;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * How a record is kept in a checkpoint: as JSON, beside a format version. Each key and each enum
 * constant is written out in a {@link com.fasterxml.jackson.annotation.JsonProperty}, so Java's names are free to change. A
 * change to the keys needs a new version and a migration.
 *
 * @param migrations the first takes version 1 to version 2, the second takes that to version 3, and so on
 */
public record StoredForm<T>(String description, Class<T> type, int version, List<Migration> migrations) {
    /** Rewrites the JSON of one version, in place, as that of the next. */
    public interface Migration {
        void apply(ObjectNode value);
    }

    private static final ObjectMapper JSON = new ObjectMapper();

    public StoredForm {
        migrations = List.copyOf(migrations);
        if (migrations.size() != version - 1) {
            throw new IllegalArgumentException("Version %d of %s needs a migration from each earlier one, and has %d"
                    .formatted(version, description, migrations.size()));
        }
    }

    public StoredForm(String description, Class<T> type, int version, Migration... migrations) {
        this(description, type, version, List.of(migrations));
    }

    public byte[] write(T value) throws IOException {
        ObjectNode stored = JSON.createObjectNode().put("formatVersion", version);
        return JSON.writeValueAsBytes(stored.putPOJO("value", value));
    }

    public T read(byte[] bytes) throws IOException {
        JsonNode stored = JSON.readTree(bytes);
        int found = stored.required("formatVersion").asInt();
        requireKnown(description, found, version);
        return JSON.treeToValue(migrate(stored.required("value"), found), type);
    }

    /** Takes the JSON of a version that this form knows, step by step, to the current one. */
    public JsonNode migrate(JsonNode value, int found) throws IOException {
        if (found == version) {
            return value;
        }
        if (found < 1 || !(value.<JsonNode>deepCopy() instanceof ObjectNode migrated)) {
            throw new IOException("It is not a record of any format version.");
        }
        migrations.subList(found - 1, migrations.size()).forEach(step -> step.apply(migrated));
        return migrated;
    }

    public String toText(T value) {
        try {
            return new String(write(value), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public T fromText(String text) {
        try {
            return read(text.getBytes(StandardCharsets.UTF_8));
        } catch (IOException | IllegalArgumentException e) {
            throw new SkepException(
                    ErrorCode.UNREADABLE_FILE, e, description + " is damaged", String.valueOf(e.getMessage()));
        }
    }

    public static void requireKnown(String description, int found, int newestKnown) {
        if (found > newestKnown) {
            throw new SkepException(
                            ErrorCode.FORMAT_TOO_NEW,
                            "%s has format version %d, and this Skep knows versions up to %d"
                                    .formatted(description, found, newestKnown))
                    .withAdvice("Use the release of Skep that wrote it, or a later one.");
        }
    }
}
