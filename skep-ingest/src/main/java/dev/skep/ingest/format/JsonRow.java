package dev.skep.ingest.format;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import dev.skep.flink.data.Excerpts;
import dev.skep.ingest.dirty.BadRecordException;
import dev.skep.ingest.format.JsonValues.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Reads a JSON object as a row. A column takes the field of exactly its name, or else the only field whose name
 * differs in case. Not for use by several threads.
 */
final class JsonRow implements Value {
    /** Bounds the memory that records with ever new names can take. */
    private static final int NAMES_REMEMBERED = 4096;

    private static final int LONGEST_NAME_REMEMBERED = 256;

    /** @param columns those that a field of some name can fill */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Match(boolean exact, int[] columns) {}

    /** A field in another case, which counts only if the object turns out to lack the exact name. */
    private record Candidate(
            String name, @Nullable Object value, @Nullable BadRecordException misfit) {}

    private final RowType type;
    private final boolean requireAllFields;
    private final List<String> names;
    private final List<String> columns = new ArrayList<>();
    private final List<Value> values = new ArrayList<>();
    private final Map<String, Match> matches = new HashMap<>();

    JsonRow(String prefix, RowType type, boolean requireAllFields, BiFunction<String, LogicalType, Value> reader) {
        this.type = type;
        this.requireAllFields = requireAllFields;
        this.names = type.getFieldNames();
        for (RowType.RowField field : type.getFields()) {
            matches.put(field.getName(), new Match(true, new int[] {values.size()}));
            columns.add(prefix + field.getName());
            values.add(reader.apply(prefix + field.getName(), field.getType()));
        }
    }

    @Override
    public GenericRowData read(JsonParser json, String text) throws IOException {
        GenericRowData row = new GenericRowData(values.size());
        boolean[] given = readInto(row, json, text);
        for (int i = 0; i < given.length; i++) {
            if (!given[i] && (requireAllFields || !type.getTypeAt(i).isNullable())) {
                throw BadRecordException.of(columns.get(i), type.getTypeAt(i), "is missing");
            }
        }
        return row;
    }

    /** Sets the columns that the object has, and returns which those are. */
    boolean[] readInto(GenericRowData row, JsonParser json, String text) throws IOException {
        boolean[] given = new boolean[values.size()];
        @Nullable Candidate[] candidates = null;
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            Match match = match(name);
            if (match.exact) {
                int column = match.columns[0];
                if (given[column]) {
                    throw new BadRecordException(columns.get(column) + " is given twice");
                }
                given[column] = true;
                json.nextToken();
                row.setField(column, values.get(column).read(json, text));
            } else if (match.columns.length == 0) {
                json.nextToken();
                json.skipChildren();
            } else {
                if (candidates == null) {
                    candidates = new Candidate[given.length];
                }
                propose(name, match.columns, candidates, json, text);
            }
        }
        for (int i = 0; candidates != null && i < given.length; i++) {
            Candidate candidate = candidates[i];
            if (candidate != null && !given[i]) {
                if (candidate.misfit != null) {
                    throw candidate.misfit;
                }
                given[i] = true;
                row.setField(i, candidate.value);
            }
        }
        return given;
    }

    private Match match(String name) {
        Match match = matches.get(name);
        if (match == null) {
            match = inAnyCase(name);
            if (matches.size() < names.size() + NAMES_REMEMBERED && name.length() <= LONGEST_NAME_REMEMBERED) {
                matches.put(name, match);
            }
        }
        return match;
    }

    private Match inAnyCase(String name) {
        return new Match(
                false,
                IntStream.range(0, names.size())
                        .filter(i -> names.get(i).equalsIgnoreCase(name))
                        .toArray());
    }

    /** Begins at the field's name, and ends at its value's last token. */
    @SuppressWarnings("ReferenceEquality") // The parser has one context for each depth.
    private void propose(String name, int[] fitting, @Nullable Candidate[] candidates, JsonParser json, String text)
            throws IOException {
        JsonStreamContext object = json.getParsingContext();
        json.nextToken();
        for (int column : fitting) {
            Candidate earlier = candidates[column];
            try {
                if (fitting.length > 1) {
                    throw new BadRecordException("the field %s could be %s or %s"
                            .formatted(Excerpts.quoted(name), columns.get(fitting[0]), columns.get(fitting[1])));
                }
                if (earlier != null) {
                    throw new BadRecordException("%s is given twice, as %s and as %s"
                            .formatted(columns.get(column), Excerpts.quoted(earlier.name), Excerpts.quoted(name)));
                }
                candidates[column] = new Candidate(name, values.get(column).read(json, text), null);
            } catch (BadRecordException misfit) {
                candidates[column] = new Candidate(name, null, misfit);
            }
        }
        while (json.getParsingContext() != object) {
            json.nextToken();
        }
    }
}
