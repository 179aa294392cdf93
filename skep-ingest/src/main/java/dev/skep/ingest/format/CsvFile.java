package dev.skep.ingest.format;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.ingest.dirty.BadRecordException;
import dev.skep.ingest.format.CsvHeader.Match;
import dev.skep.ingest.format.Lines.Line;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/** The records of one CSV file, read by its header if it has one. A header or a title is a record without a row. */
final class CsvFile {
    /** How far down the first header may be. */
    private static final int TOP_RECORDS = 20;

    private final String file;
    private final Lines lines;
    private final CsvDecoder decoder;
    private final CsvHeader names;
    private final int columns;
    private final Deque<Line> top = new ArrayDeque<>();
    private CsvSyntax syntax;

    /** The line of the first header, or of what resembles one. */
    private long headerLine;

    private @Nullable String headerDefect;
    private boolean onlyTitlesAbove = true;
    private @Nullable Match header;

    CsvFile(String file, Lines lines, CsvDecoder decoder) throws IOException {
        this.file = file;
        this.lines = lines;
        this.decoder = decoder;
        this.names = decoder.header;
        this.columns = decoder.type.getFieldCount();
        this.syntax = decoder.syntax;
        findHeader();
    }

    private void findHeader() throws IOException {
        // With one column, a title cannot be told from a row.
        while (top.size() < (columns > 1 ? TOP_RECORDS : 1)) {
            Line line = lines.next();
            if (line == null) {
                break;
            }
            top.add(line);
            for (CsvSyntax variant : syntax.variantsFor(line.text())) {
                Match match = names.match(fieldsOf(line, variant));
                // One name among other delimiters may well be a text in a table of one column.
                if (match.isHeader() && (columns > 1 || variant.delimiter() == syntax.delimiter())) {
                    header = match;
                    headerLine = line.number();
                    syntax = variant;
                    lines.continueIn(variant);
                    return;
                }
            }
            List<String> fields = fieldsOf(line, syntax);
            Match match = names.match(fields);
            if (onlyTitlesAbove && match.resemblesHeader()) {
                headerLine = line.number();
                headerDefect = "it looks like a header, but %s. Give the header's names in '%s'"
                        .formatted(match.defect(), names.option);
                if (!match.keepsOrder() || names.required) {
                    throw mismatch(
                            "line %d of %s looks like a header, but %s".formatted(line.number(), file, match.defect()));
                }
                return;
            }
            onlyTitlesAbove &= isTitle(fields);
        }
        if (names.required && !top.isEmpty()) {
            throw mismatch(file + " has no header with the names " + String.join(", ", names.names));
        }
        if (!top.isEmpty()) {
            adoptSpaces(top.getFirst());
            if (!names.names.isEmpty() && isText(decoder.type)) {
                refuseUnknownHeader();
            }
        }
    }

    private static boolean isText(LogicalType type) {
        return type.getChildren().isEmpty()
                ? type.is(LogicalTypeFamily.CHARACTER_STRING)
                : type.getChildren().stream().allMatch(CsvFile::isText);
    }

    /** Where the columns take any text, a header with other names would be a row. */
    private void refuseUnknownHeader() throws IOException {
        while (top.size() < TOP_RECORDS) {
            Line line = lines.next();
            if (line == null) {
                break;
            }
            top.add(line);
        }
        List<Line> records = top.stream()
                .dropWhile(line -> line.text().isBlank() || (columns > 1 && isTitle(fieldsOf(line, syntax))))
                .toList();
        List<List<String>> fields =
                records.stream().map(line -> fieldsOf(line, syntax)).toList();
        if (!fields.isEmpty()
                && fields.get(0).stream().noneMatch(field -> field.equals(syntax.nullLiteral()))
                && names.mayHaveOtherNames(fields.get(0), fields.subList(1, fields.size()))
                && fitsARow(fields.get(0))) {
            throw mismatch("line %d of %s may be a row, or a header with other names than the columns"
                    .formatted(records.get(0).number(), file));
        }
    }

    /** A spreadsheet fills a title's line with delimiters. A number or a date that fits its column is no title. */
    private boolean isTitle(List<String> fields) {
        int[] filled = IntStream.range(0, fields.size())
                .filter(field -> !fields.get(field).isBlank())
                .toArray();
        if (fields.size() < columns || filled.length == 0) {
            return true;
        }
        return filled.length == 1
                && (!fitsARow(fields) || decoder.type.getTypeAt(filled[0]).is(LogicalTypeFamily.CHARACTER_STRING));
    }

    private boolean fitsARow(List<String> fields) {
        try {
            decoder.row(fields);
            return true;
        } catch (BadRecordException e) {
            return false;
        }
    }

    /** A space before a text may be data. If one stands before a number or a date too, they are all layout. */
    private void adoptSpaces(Line first) {
        CsvSyntax own = syntax.variantsFor(first.text()).get(0);
        if (own.spaced()
                && decoder.type.getChildren().stream()
                        .skip(1)
                        .anyMatch(type -> type.isAnyOf(LogicalTypeFamily.NUMERIC, LogicalTypeFamily.DATETIME))) {
            syntax = own;
            lines.continueIn(own);
        }
    }

    private SkepException mismatch(String summary) {
        return new SkepException(ErrorCode.SOURCE_MISMATCH, summary)
                .withAdvice(
                        "Declare the columns as the header names them, or give its name for each column in '%s'."
                                .formatted(names.option),
                        "If the file has no header, set '%s'='false'.".formatted(names.option));
    }

    private static List<String> fieldsOf(Line line, CsvSyntax syntax) {
        try {
            return syntax.fields(line.text());
        } catch (BadRecordException e) {
            return List.of(line.text());
        }
    }

    @Nullable
    Line next() throws IOException {
        return top.isEmpty() ? lines.next() : top.removeFirst();
    }

    /** To be called for each record in turn, since files that were joined have a header for each part. */
    List<RowData> rows(Line line) throws BadRecordException {
        if (line.number() == headerLine && headerDefect != null) {
            throw new BadRecordException(headerDefect);
        }
        if (line.number() < headerLine && !onlyTitlesAbove) {
            throw new BadRecordException("it stands above the header, which is on line " + headerLine);
        }
        if (line.number() <= headerLine) {
            return List.of();
        }
        List<String> fields = syntax.fields(TextDecoder.decode(line.bytes()));
        if (columns > 1 && (names.mayBegin(fields) || (header != null && fields.equals(header.fields())))) {
            Match again = names.match(fields);
            if (again.isHeader()) {
                if (header == null && !again.keepsOrder() && fitsARow(fields)) {
                    throw new SkepException(
                                    ErrorCode.SOURCE_MISMATCH,
                                    "line %d of %s may be a row, or a header with the columns in another order"
                                            .formatted(line.number(), file))
                            .withAdvice(
                                    "If it is a header, split the file there.",
                                    "If the file has no header, set '%s'='false'.".formatted(names.option));
                }
                header = again;
                return List.of();
            }
        }
        try {
            return List.of(decoder.row(header == null ? fields : inColumnOrder(fields, header)));
        } catch (BadRecordException e) {
            // A spreadsheet saves an empty row as its delimiters.
            if (fields.size() > 1 && fields.stream().allMatch(String::isEmpty)) {
                return List.of();
            }
            boolean mayBeHeader = line.index() == 0
                    && fields.size() == columns
                    && columns > 1
                    && line.text().chars().noneMatch(Character::isDigit);
            throw mayBeHeader
                    ? new BadRecordException(
                            "%s. If it is a header, give its names in '%s'".formatted(e.getMessage(), names.option))
                    : e;
        }
    }

    private static List<String> inColumnOrder(List<String> fields, Match header) throws BadRecordException {
        int width = header.width();
        if (fields.size() < width
                || fields.size() > header.fields().size() + 1
                || !fields.subList(width, fields.size()).stream().allMatch(String::isEmpty)) {
            throw CsvDecoder.wrongCount("it", fields, width);
        }
        List<String> ordered = new ArrayList<>(header.positions().length);
        for (int position : header.positions()) {
            ordered.add(fields.get(position));
        }
        return ordered;
    }
}
