package dev.skep.ingest.format;

import dev.skep.ingest.dirty.BadRecordException;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Oracle GoldenGate's messages, which tell a column that was not logged from NULL by leaving it out. */
public final class OggDecoder extends ChangeDecoder {
    private static final long serialVersionUID = 1L;

    public OggDecoder(Settings settings) {
        super(settings);
    }

    @Override
    List<GenericRowData> changes(JsonFields message) throws IOException {
        String kind = required(message.text("op_type"), "op_type");
        return switch (kind) {
            case "I" -> List.of(image(plainImages(), RowKind.INSERT, required(message.object("after"), "after")));
            case "U" -> update(message);
            case "D" -> List.of(image(plainImages(), RowKind.DELETE, required(message.object("before"), "before")));
            case "T" -> tableChanged(message.text("table"), "was truncated", null);
            default -> throw unknown("op_type", kind);
        };
    }

    /** A column that only the row before has is unchanged. */
    private List<GenericRowData> update(JsonFields message) throws IOException {
        String old = required(message.object("before"), "before");
        String now = required(message.object("after"), "after");
        GenericRowData before =
                new GenericRowData(RowKind.UPDATE_BEFORE, settings.columns().getFieldCount());
        boolean[] logged = JsonValues.parse(old, json -> plainImages().readInto(before, json, old));
        for (int i = 0; i < logged.length; i++) {
            if (!logged[i]) {
                throw new BadRecordException("its 'before' lacks %s. Have GoldenGate log all columns of an update"
                        .formatted(settings.columns().getFieldNames().get(i)));
            }
        }
        GenericRowData after = copy(before, RowKind.UPDATE_AFTER, before.getArity());
        JsonValues.parse(now, json -> plainImages().readInto(after, json, now));
        return List.of(before, after);
    }

    @Override
    @Nullable
    Object metadata(String key, JsonFields message) throws IOException {
        return switch (key) {
            case "table" -> string(message.text(key));
            case "primary-keys" -> collection(key, message.array("primary_keys"));
            case "ingestion-timestamp" -> inUtc(message, "current_ts");
            case "event-timestamp" -> inUtc(message, "op_ts");
            default -> throw new IllegalArgumentException(key);
        };
    }

    private static @Nullable TimestampData inUtc(JsonFields message, String field) throws BadRecordException {
        String time = message.text(field);
        if (time == null) {
            return null;
        }
        try {
            return TimestampData.fromLocalDateTime(LocalDateTime.parse(time.replace(' ', 'T')));
        } catch (DateTimeException e) {
            throw notATime(field, time);
        }
    }
}
