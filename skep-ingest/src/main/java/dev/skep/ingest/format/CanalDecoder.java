package dev.skep.ingest.format;

import com.fasterxml.jackson.core.JsonToken;
import dev.skep.ingest.dirty.BadRecordException;
import dev.skep.ingest.format.JsonValues.Value;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Canal's flat messages, each of which holds the rows of one statement. */
public final class CanalDecoder extends ChangeDecoder {
    private static final long serialVersionUID = 1L;

    /** The types that change no row, unless their statement does. The last is TiCDC's. */
    private static final List<String> NOTICES =
            List.of("CREATE", "ALTER", "QUERY", "CINDEX", "DINDEX", "GTID", "XACOMMIT", "MHEARTBEAT", "TIDB_WATERMARK");

    private final @Nullable Pattern databases;
    private final @Nullable Pattern tables;
    private transient @Nullable JsonRow canalImages;

    /** Reads only the databases and tables whose names match, or all for null. */
    public CanalDecoder(Settings settings, @Nullable Pattern databases, @Nullable Pattern tables) {
        super(settings);
        this.databases = databases;
        this.tables = tables;
    }

    @Override
    List<GenericRowData> changes(JsonFields message) throws IOException {
        String kind = required(message.text("type"), "type");
        if (!List.of("INSERT", "UPDATE", "DELETE").contains(kind)) {
            return notice(kind, message);
        }
        if (!includes(databases, message, "database") || !includes(tables, message, "table")) {
            return List.of();
        }
        String sql = message.text("sql");
        if (message.text("data") == null && sql != null && !sql.isBlank()) {
            return tableChanged(message.text("table"), "was changed while MySQL's binlog_format was not ROW", sql);
        }
        required(message.text("data"), "data");
        List<String> data = message.objects("data");
        List<String> old = kind.equals("UPDATE") ? message.objects("old") : data;
        if (old.size() != data.size()) {
            throw new BadRecordException(
                    "it updates %d rows, and has the 'old' values of %d".formatted(data.size(), old.size()));
        }
        JsonRow reader = reader(message);
        List<GenericRowData> rows = new ArrayList<>();
        for (int i = 0; i < data.size(); i++) {
            if (kind.equals("UPDATE")) {
                rows.addAll(update(reader, old.get(i), data.get(i)));
            } else {
                rows.add(image(reader, kind.equals("INSERT") ? RowKind.INSERT : RowKind.DELETE, data.get(i)));
            }
        }
        return rows;
    }

    private static boolean includes(@Nullable Pattern names, JsonFields message, String field)
            throws BadRecordException {
        return names == null
                || names.matcher(required(message.text(field), field)).matches();
    }

    private List<GenericRowData> notice(String kind, JsonFields message) throws BadRecordException {
        String sql = Objects.requireNonNullElse(message.text("sql"), "");
        String table = message.text("table");
        MysqlStatement statement = new MysqlStatement(sql);
        boolean ofAnyTable = statement.dropsDatabase() || kind.equals("XAROLLBACK");
        if (!mayConcern(databases, message.text("database"), statement) && !kind.equals("XAROLLBACK")) {
            return List.of();
        }
        if (!mayConcern(tables, table, statement) && !ofAnyTable) {
            return List.of();
        }
        return switch (kind) {
            case "TRUNCATE" -> tableChanged(table, "was truncated", sql);
            // The statement may drop only a temporary table.
            case "ERASE" -> sql.isBlank() ? tableChanged(table, "was dropped", sql) : statement(table, sql);
            case "RENAME" -> tableChanged(table, "was renamed or replaced", sql);
            case "XAROLLBACK" -> tableChanged(table, "may have had rows rolled back after Canal sent them", sql);
            default -> {
                if (!NOTICES.contains(kind) && !"true".equals(message.text("isDdl"))) {
                    throw unknown("type", kind);
                }
                yield statement(table, sql);
            }
        };
    }

    private static boolean mayConcern(@Nullable Pattern names, @Nullable String name, MysqlStatement statement) {
        return names == null || name == null || names.matcher(name).matches() || statement.moves(names);
    }

    /** Canal itself names the columns' types. Flink's writer of this format does not, and uses Base64. */
    private JsonRow reader(JsonFields message) {
        if (message.text("mysqlType") == null) {
            return plainImages();
        }
        if (canalImages == null) {
            canalImages = images(settings, CanalDecoder::withBytesAsCharacters);
        }
        return canalImages;
    }

    private static Value withBytesAsCharacters(ScalarReader scalar, Value plain) {
        if (!scalar.type.is(LogicalTypeFamily.BINARY_STRING)) {
            return plain;
        }
        return (json, text) -> {
            if (!json.hasToken(JsonToken.VALUE_STRING)) {
                return plain.read(json, text);
            }
            String characters = json.getText();
            if (characters.chars().anyMatch(c -> c > 0xFF)) {
                throw scalar.misfit(characters, "is text, not bytes");
            }
            return scalar.read(Base64.getEncoder().encodeToString(characters.getBytes(StandardCharsets.ISO_8859_1)));
        };
    }

    @Override
    @Nullable
    Object metadata(String key, JsonFields message) throws IOException {
        return switch (key) {
            case "database", "table" -> string(message.text(key));
            case "sql-type" -> collection(key, message.object("sqlType"));
            case "pk-names" -> collection(key, message.array("pkNames"));
            case "ingestion-timestamp" -> instant(message, "ts", 1);
            case "event-timestamp" -> instant(message, "es", 1);
            default -> throw new IllegalArgumentException(key);
        };
    }
}
