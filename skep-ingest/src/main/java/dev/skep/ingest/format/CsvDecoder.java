package dev.skep.ingest.format;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.flink.data.Excerpts;
import dev.skep.ingest.dirty.BadRecordException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Reads one CSV record, which must have a field for each column and no more. */
public final class CsvDecoder extends TextDecoder {
    private static final long serialVersionUID = 1L;

    @FunctionalInterface
    private interface Value {
        @Nullable
        Object read(String text) throws BadRecordException;
    }

    final CsvSyntax syntax;
    final CsvHeader header;
    private final TimeSyntax times;
    private transient @Nullable List<Value> columns;

    public CsvDecoder(RowType type, CsvSyntax syntax, CsvHeader header, TimeSyntax times) {
        super(type);
        this.syntax = syntax;
        this.header = header;
        this.times = times;
        // Refuses an unreadable type before the job starts.
        this.columns = columns();
    }

    /** Reads a message, which stands alone. A file's records are read by {@link CsvFile}. */
    @Override
    List<RowData> rows(String text) throws BadRecordException {
        if (syntax.isComment(text)) {
            return List.of();
        }
        int end = text.length();
        while (end > 0 && (text.charAt(end - 1) == '\n' || text.charAt(end - 1) == '\r')) {
            end--;
        }
        List<String> fields = syntax.fields(text.substring(0, end));
        if (type.getFieldCount() > 1 && header.mayBegin(fields)) {
            refuseIfHeader(header.match(fields));
        }
        return List.of(row(fields));
    }

    /** A header cannot order the messages after it, since a restart or another partition's reader would not know. */
    private void refuseIfHeader(CsvHeader.Match match) throws BadRecordException {
        if (match.isHeader() && match.keepsOrder()) {
            throw new BadRecordException("it is a header, not a row");
        }
        if (match.isHeader()) {
            throw new SkepException(
                            ErrorCode.SOURCE_MISMATCH,
                            "a message is a header whose fields are not the table's columns in their order: "
                                    + Excerpts.quoted(String.join(", ", match.fields())))
                    .withAdvice("Declare the columns as the messages have them, or set '%s'='false' if it is a row."
                            .formatted(header.option));
        }
    }

    RowData row(List<String> fields) throws BadRecordException {
        if (columns == null) {
            columns = columns();
        }
        if (fields.size() == 1 && columns.size() > 1) {
            for (char other : CsvSyntax.USUAL_DELIMITERS.toCharArray()) {
                if (other != syntax.delimiter() && fields.get(0).indexOf(other) >= 0) {
                    throw new BadRecordException("%s. If it has another delimiter, set 'csv.field-delimiter'='%s'"
                            .formatted(
                                    wrongCount("it", fields, columns.size()).getMessage(),
                                    other == '\t' ? "\\t" : other));
                }
            }
        }
        return row("it", columns, fields);
    }

    static BadRecordException wrongCount(String owner, List<String> texts, int expected) {
        return new BadRecordException("%s has %d %s, not %d"
                .formatted(owner, texts.size(), texts.size() == 1 ? "field" : "fields", expected));
    }

    private List<Value> columns() {
        return type.getFields().stream()
                .map(field -> orNull(field.getName(), field.getType(), column(field.getName(), field.getType())))
                .toList();
    }

    private Value column(String name, LogicalType columnType) {
        Pattern between = Pattern.compile(syntax.elementDelimiter(), Pattern.LITERAL);
        if (columnType instanceof ArrayType array) {
            Value element = element(name + "[]", array.getElementType());
            return text -> {
                List<@Nullable Object> elements = new ArrayList<>();
                for (String part : text.isEmpty() ? new String[0] : between.split(text, -1)) {
                    elements.add(element.read(part));
                }
                return new GenericArrayData(elements.toArray());
            };
        }
        if (columnType instanceof RowType row) {
            List<Value> fields = row.getFields().stream()
                    .map(field -> element(name + "." + field.getName(), field.getType()))
                    .toList();
            return text -> text.isEmpty()
                    ? ScalarReader.absent(name, row)
                    : row(name, fields, List.of(between.split(text, -1)));
        }
        ScalarReader scalar = new ScalarReader(name, columnType, times);
        return text -> {
            try {
                return scalar.read(text);
            } catch (BadRecordException e) {
                throw text.isEmpty() && columnType.isNullable()
                        ? BadRecordException.of(
                                name, columnType, "is empty. With 'csv.null-literal'='' that would be NULL")
                        : e;
            }
        };
    }

    private Value element(String name, LogicalType elementType) {
        return orNull(name, elementType, new ScalarReader(name, elementType, times)::read);
    }

    private Value orNull(String name, LogicalType valueType, Value present) {
        return text -> text.equals(syntax.nullLiteral()) ? ScalarReader.absent(name, valueType) : present.read(text);
    }

    private static RowData row(String owner, List<Value> fields, List<String> texts) throws BadRecordException {
        // Flink's own reader takes a delimiter at the end, as database exports have.
        boolean endsInDelimiter =
                texts.size() == fields.size() + 1 && texts.get(fields.size()).isEmpty();
        if (texts.size() != fields.size() && !endsInDelimiter) {
            throw wrongCount(owner, texts, fields.size());
        }
        GenericRowData row = new GenericRowData(fields.size());
        for (int i = 0; i < fields.size(); i++) {
            row.setField(i, fields.get(i).read(texts.get(i)));
        }
        return row;
    }
}
