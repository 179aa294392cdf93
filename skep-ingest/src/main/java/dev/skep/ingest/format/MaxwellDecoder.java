package dev.skep.ingest.format;

import dev.skep.ingest.dirty.BadRecordException;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Maxwell's messages, each of which holds one row or one statement. */
public final class MaxwellDecoder extends ChangeDecoder {
    private static final long serialVersionUID = 1L;

    public MaxwellDecoder(Settings settings) {
        super(settings);
    }

    @Override
    List<GenericRowData> changes(JsonFields message) throws IOException {
        String kind = required(message.text("type"), "type");
        String table = message.text("table");
        return switch (kind) {
            case "insert", "bootstrap-insert" -> List.of(image(plainImages(), RowKind.INSERT, data(message)));
            // Maxwell leaves 'old' out if none of the columns that it sends has changed.
            case "update" ->
                update(plainImages(), Objects.requireNonNullElse(message.object("old"), "{}"), data(message));
            case "delete" -> List.of(image(plainImages(), RowKind.DELETE, data(message)));
            case "bootstrap-start", "bootstrap-complete", "database-create", "database-alter" -> List.of();
            case "table-create", "table-alter" -> statement(table, message.text("sql"));
            case "table-drop" -> tableChanged(table, "was dropped", message.text("sql"));
            case "database-drop" -> tableChanged(table, "was dropped with its database", message.text("sql"));
            default -> throw unknown("type", kind);
        };
    }

    private static String data(JsonFields message) throws BadRecordException {
        return required(message.object("data"), "data");
    }

    @Override
    @Nullable
    Object metadata(String key, JsonFields message) throws IOException {
        return switch (key) {
            case "database", "table" -> string(message.text(key));
            case "primary-key-columns" -> collection(key, message.array("primary_key_columns"));
            case "ingestion-timestamp" -> instant(message, "ts", 1000);
            default -> throw new IllegalArgumentException(key);
        };
    }
}
