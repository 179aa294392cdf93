package dev.skep.ingest.format;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.flink.data.Excerpts;
import dev.skep.ingest.dirty.BadRecordException;
import dev.skep.ingest.format.JsonValues.Value;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * A format whose messages tell of changes to a table's rows. A message gives rows, or gives none because it changes
 * none, or is dirty. One that changes rows without listing them stops the job with a {@link SkepException}.
 */
public abstract class ChangeDecoder extends TextDecoder {
    private static final long serialVersionUID = 1L;
    private static final Pattern ZERO_DATE = Pattern.compile("0000-00-00( 00:00:00(\\.0+)?)?");
    private static final int SHOWN = 200;

    /** Sets the keys of metadata apart from columns of the same names. */
    private static final String METADATA = "$metadata$";

    /**
     * What all of these formats are told.
     *
     * @param metadata the values that follow the columns in each row, by Flink's keys and with Flink's types
     * @param skipOption the key of the option that sets {@code skipsTableChanges}
     */
    public record Settings(
            RowType columns,
            List<RowType.RowField> metadata,
            TimeSyntax times,
            String skipOption,
            boolean skipsTableChanges)
            implements Serializable {}

    final Settings settings;
    private transient @Nullable JsonRow plainImages;
    private transient @Nullable Map<String, Value> metadataReaders;

    ChangeDecoder(Settings settings) {
        super(new RowType(Stream.concat(
                        settings.columns.getFields().stream(),
                        settings.metadata.stream()
                                .map(field -> new RowType.RowField(METADATA + field.getName(), field.getType())))
                .toList()));
        this.settings = settings;
        // Refuses an unreadable type before the job starts.
        this.plainImages = images(settings, (scalar, plain) -> plain);
    }

    abstract List<GenericRowData> changes(JsonFields message) throws IOException;

    abstract @Nullable Object metadata(String key, JsonFields message) throws IOException;

    @Override
    final List<RowData> rows(String text) throws IOException {
        // Tombstones, as a topic has them and as a dump of one does.
        if (text.isEmpty() || text.equals("null")) {
            return List.of();
        }
        JsonFields message = JsonFields.of(text);
        List<GenericRowData> changes = changes(message);
        if (changes.isEmpty() || settings.metadata.isEmpty()) {
            return List.copyOf(changes);
        }
        List<@Nullable Object> metadata = new ArrayList<>();
        for (RowType.RowField field : settings.metadata) {
            metadata.add(metadata(field.getName(), message));
        }
        List<RowData> rows = new ArrayList<>();
        for (GenericRowData change : changes) {
            GenericRowData row = copy(change, change.getRowKind(), type.getFieldCount());
            for (int i = 0; i < metadata.size(); i++) {
                row.setField(change.getArity() + i, metadata.get(i));
            }
            rows.add(row);
        }
        return rows;
    }

    /** The reader of a row's images. MySQL's zero date is NULL, as it is through the connector for MySQL. */
    static JsonRow images(Settings settings, BiFunction<ScalarReader, Value, Value> spelling) {
        return new JsonValues(false, settings.times, (scalar, plain) -> {
                    Value spelled = spelling.apply(scalar, plain);
                    return !scalar.type.is(LogicalTypeFamily.DATETIME)
                            ? spelled
                            : (json, text) -> ZERO_DATE.matcher(json.getText()).matches()
                                    ? ScalarReader.absent(scalar.column, scalar.type)
                                    : spelled.read(json, text);
                })
                .row("", settings.columns);
    }

    final JsonRow plainImages() {
        if (plainImages == null) {
            plainImages = images(settings, (scalar, plain) -> plain);
        }
        return plainImages;
    }

    static GenericRowData image(JsonRow reader, RowKind kind, String object) throws IOException {
        GenericRowData row = JsonValues.parse(object, json -> reader.read(json, object));
        row.setRowKind(kind);
        return row;
    }

    /** @param old the columns that the update has changed, with the values that they had */
    static List<GenericRowData> update(JsonRow reader, String old, String now) throws IOException {
        GenericRowData after = image(reader, RowKind.UPDATE_AFTER, now);
        GenericRowData before = copy(after, RowKind.UPDATE_BEFORE, after.getArity());
        JsonValues.parse(old, json -> reader.readInto(before, json, old));
        return List.of(before, after);
    }

    static GenericRowData copy(GenericRowData row, RowKind kind, int arity) {
        GenericRowData copy = new GenericRowData(kind, arity);
        for (int i = 0; i < row.getArity(); i++) {
            copy.setField(i, row.getField(i));
        }
        return copy;
    }

    static String required(@Nullable String value, String field) throws BadRecordException {
        if (value == null) {
            throw new BadRecordException("it has no '" + field + "'");
        }
        return value;
    }

    static BadRecordException unknown(String field, String value) {
        return new BadRecordException(
                "its '%s' is %s, which the format does not have".formatted(field, Excerpts.quoted(value)));
    }

    /** Gives no rows for a statement that leaves the declared columns' values as they were. */
    final List<GenericRowData> statement(@Nullable String table, @Nullable String sql) {
        String effect = sql == null ? null : new MysqlStatement(sql).effectOn(settings.columns);
        return effect == null ? List.of() : tableChanged(table, effect, sql);
    }

    /** @param effect completes "the source table ..." */
    final List<GenericRowData> tableChanged(@Nullable String table, String effect, @Nullable String sql) {
        if (settings.skipsTableChanges) {
            return List.of();
        }
        List<String> details = new ArrayList<>();
        if (sql != null && !sql.isBlank()) {
            details.add("Statement: " + Excerpts.of(sql, SHOWN));
        }
        details.add("The changelog does not list the rows that this changed, so the target would no longer match.");
        details.add("Make the same change to the target, or decide to keep its rows. Then add '" + settings.skipOption
                + "'='skip' to the table's options and give the command again.");
        throw new SkepException(
                ErrorCode.SOURCE_CHANGED,
                "the source table " + (table == null || table.isEmpty() ? "" : Excerpts.of(table, SHOWN) + " ")
                        + effect,
                details.toArray(String[]::new));
    }

    static @Nullable StringData string(@Nullable String text) {
        return text == null ? null : StringData.fromString(text);
    }

    static @Nullable TimestampData instant(JsonFields object, String field, int millisPerUnit)
            throws BadRecordException {
        String number = object.text(field);
        if (number == null) {
            return null;
        }
        try {
            return TimestampData.fromEpochMillis(Math.multiplyExact(Long.parseLong(number), millisPerUnit));
        } catch (NumberFormatException | ArithmeticException e) {
            throw notATime(field, number);
        }
    }

    static BadRecordException notATime(String field, String value) {
        return new BadRecordException("its '%s' is %s, which is not a time".formatted(field, Excerpts.quoted(value)));
    }

    /** Reads an object or array as the type that the key's metadata has. */
    final @Nullable Object collection(String key, @Nullable String text) throws IOException {
        if (text == null) {
            return null;
        }
        if (metadataReaders == null) {
            metadataReaders = new HashMap<>();
        }
        Value reader = metadataReaders.computeIfAbsent(key, absent -> {
            LogicalType declared = type.getTypeAt(type.getFieldIndex(METADATA + key));
            return new JsonValues(false, settings.times).value(key, declared);
        });
        return JsonValues.parse(text, json -> Objects.requireNonNull(reader.read(json, text)));
    }
}
