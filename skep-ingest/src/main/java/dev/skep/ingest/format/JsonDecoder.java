package dev.skep.ingest.format;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Reads an object as a row, and an array of objects as several. */
public final class JsonDecoder extends TextDecoder {
    private static final long serialVersionUID = 1L;

    private final boolean requireAllFields;
    private final TimeSyntax times;
    private transient @Nullable JsonRow root;

    public JsonDecoder(RowType type, boolean requireAllFields, TimeSyntax times) {
        super(type);
        this.requireAllFields = requireAllFields;
        this.times = times;
        // Refuses an unreadable type before the job starts.
        this.root = root();
    }

    private JsonRow root() {
        return new JsonValues(requireAllFields, times).row("", type);
    }

    @Override
    List<RowData> rows(String text) throws IOException {
        return JsonValues.parse(text, json -> {
            List<RowData> rows = new ArrayList<>(1);
            if (json.hasToken(JsonToken.START_ARRAY)) {
                while (json.nextToken() != JsonToken.END_ARRAY) {
                    rows.add(object(json, text));
                }
            } else if (json.hasCurrentToken()) {
                rows.add(object(json, text));
            }
            return rows;
        });
    }

    private RowData object(JsonParser json, String text) throws IOException {
        JsonValues.expectObject(json, text);
        if (root == null) {
            root = root();
        }
        return root.read(json, text);
    }
}
