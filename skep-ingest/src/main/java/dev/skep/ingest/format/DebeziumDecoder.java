package dev.skep.ingest.format;

import dev.skep.ingest.dirty.BadRecordException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Debezium's messages, with or without the schema that Kafka Connect can put around them. */
public final class DebeziumDecoder extends ChangeDecoder {
    private static final long serialVersionUID = 1L;
    private static final int SCHEMAS_REMEMBERED = 64;
    private static final Set<String> HEARTBEAT = Set.of("ts_ms", "ts_us", "ts_ns");

    private transient @Nullable Map<String, JsonRow> readersBySchema;

    public DebeziumDecoder(Settings settings) {
        super(settings);
    }

    @Override
    List<GenericRowData> changes(JsonFields message) throws IOException {
        if (message.names().equals(Set.of("schema", "payload")) && message.text("payload") == null) {
            // A tombstone, as older versions of Kafka Connect wrap it.
            return List.of();
        }
        JsonFields event = event(message);
        String op = event.text("op");
        if (op == null) {
            return notice(event);
        }
        return switch (op) {
            case "c", "r" -> List.of(image(reader(message), RowKind.INSERT, required(event.object("after"), "after")));
            case "u" -> {
                JsonRow reader = reader(message);
                yield List.of(
                        image(reader, RowKind.UPDATE_BEFORE, before(event)),
                        image(reader, RowKind.UPDATE_AFTER, required(event.object("after"), "after")));
            }
            case "d" -> List.of(image(reader(message), RowKind.DELETE, before(event)));
            case "t" -> tableChanged(event.fields("source").text("table"), "was truncated", null);
            // An application's own note in PostgreSQL's log.
            case "m" -> List.of();
            default -> throw unknown("op", op);
        };
    }

    private static boolean hasSchema(JsonFields message) {
        return message.text("op") == null && message.text("payload") != null;
    }

    private static JsonFields event(JsonFields message) throws IOException {
        return hasSchema(message) ? message.fields("payload") : message;
    }

    private static String before(JsonFields event) throws BadRecordException {
        String before = event.object("before");
        if (before == null) {
            throw new BadRecordException(
                    "it has no 'before', the row as it was. In PostgreSQL, set REPLICA IDENTITY FULL");
        }
        return before;
    }

    /** Heartbeats, the bounds of transactions and changes of schema have topics that a pattern may take in. */
    private List<GenericRowData> notice(JsonFields event) throws IOException {
        if (event.names().contains("ddl") && event.names().contains("source")) {
            JsonFields source = event.fields("source");
            // A snapshot begins by describing each table with a DROP and a CREATE.
            boolean ran =
                    Objects.requireNonNullElse(source.text("snapshot"), "false").equals("false");
            return ran ? statement(source.text("table"), event.text("ddl")) : List.of();
        }
        boolean heartbeat = !event.names().isEmpty() && HEARTBEAT.containsAll(event.names());
        if (heartbeat || event.names().containsAll(List.of("status", "id", "event_count"))) {
            return List.of();
        }
        throw new BadRecordException("it has no 'op'. A row without Debezium's envelope needs the format json");
    }

    private JsonRow reader(JsonFields message) throws IOException {
        if (readersBySchema == null || readersBySchema.size() > SCHEMAS_REMEMBERED) {
            readersBySchema = new HashMap<>();
        }
        String schema = Objects.requireNonNullElse(hasSchema(message) ? message.object("schema") : null, "{}");
        JsonRow reader = readersBySchema.get(schema);
        if (reader == null) {
            reader = images(settings, new DebeziumTypes(JsonFields.of(schema))::reader);
            readersBySchema.put(schema, reader);
        }
        return reader;
    }

    @Override
    @Nullable
    Object metadata(String key, JsonFields message) throws IOException {
        JsonFields event = event(message);
        return switch (key) {
            case "schema" -> string(message.text("schema"));
            case "ingestion-timestamp" -> instant(event, "ts_ms", 1);
            case "source.timestamp" -> instant(event.fields("source"), "ts_ms", 1);
            case "source.database" -> string(event.fields("source").text("db"));
            case "source.schema" -> string(event.fields("source").text("schema"));
            case "source.table" -> string(event.fields("source").text("table"));
            case "source.properties" -> collection(key, event.object("source"));
            default -> throw new IllegalArgumentException(key);
        };
    }
}
