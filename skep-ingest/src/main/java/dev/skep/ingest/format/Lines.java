package dev.skep.ingest.format;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.flink.compat.JobFailures;
import dev.skep.flink.data.Excerpts;
import dev.skep.ingest.format.CsvSyntax.End;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Divides a file into records: one on each line, or on several where a CSV field has line breaks in quotes or a JSON
 * object is spread out. A JSON array that is spread out, or very long, is a record for each of its elements.
 *
 * <p>Savepoints hold a record's {@link Line#index} and {@link Line#element}, so how these are counted must not change.
 */
final class Lines {
    /** How far to look for a closing quote or brace. */
    private static final int LONGEST_CONTINUATION = 16 << 20;

    private static final int LONGEST_RECORD = 64 << 20;
    private static final int LONGEST_WHOLE_ARRAY = 1 << 20;

    /**
     * A record, without the line break that ends it.
     *
     * @param number of the line on which it begins
     * @param offset of its first byte
     * @param index in CSV, the number of records before it. In JSON, of the lines before its last that are not blank.
     * @param element for an array's element, the number of those that end before it on its last line
     * @param fault what is wrong with it, if that shows only in the file
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Line(
            long number,
            long offset,
            long index,
            long element,
            byte[] bytes,
            @Nullable String fault) {
        static final long WHOLE = -1;

        String text() {
            return Lines.text(bytes);
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Physical(long number, long offset, byte[] bytes, String ending) {
        boolean isBlank() {
            return !(bytes.length > 0 && bytes[0] == '{') && text(bytes).isBlank();
        }
    }

    private enum Continuation {
        OPEN,
        CLOSED,
        BROKEN
    }

    private final String file;
    private final FileBytes in;
    private final boolean oneColumn;
    private final boolean splitsShortArrays;
    private final Deque<Physical> ahead = new ArrayDeque<>();
    private @Nullable CsvSyntax csv;
    private long number;
    private long index;
    private @Nullable Elements array;

    /** Elsewhere, a bracket that is not closed spoils only its line. */
    private boolean arrayMayBegin = true;

    /**
     * @param csv null for JSON
     * @param splitsShortArrays whether the format cannot read an array itself
     */
    Lines(String file, InputStream in, @Nullable CsvDecoder csv, boolean splitsShortArrays) throws IOException {
        this.file = file;
        this.in = new FileBytes(in);
        this.csv = csv == null ? null : csv.syntax;
        this.oneColumn = csv != null && csv.type.getFieldCount() <= 1;
        this.splitsShortArrays = splitsShortArrays;
        // Its lines cannot be told apart, and half of them would be valid UTF-8.
        int mark = this.in.peek(0) << 8 | this.in.peek(1);
        if (mark == 0xFFFE || mark == 0xFEFF) {
            throw unreadable(file + " is in UTF-16", "Convert it to UTF-8.");
        }
    }

    /** Null at the end. Blank lines and comments are not records, except that a lone CSV field may be blank. */
    @Nullable
    Line next() throws IOException {
        return csv == null ? nextJson() : nextCsv(csv);
    }

    /** For the rest of a CSV file, once its top has shown how it is written. */
    void continueIn(CsvSyntax syntax) {
        csv = syntax;
    }

    private @Nullable Line nextCsv(CsvSyntax syntax) throws IOException {
        for (Physical line = line(); line != null; line = line()) {
            String text = text(line.bytes);
            boolean blank = text.isBlank() && text.indexOf(syntax.delimiter()) < 0 && !oneColumn;
            if (!blank && !syntax.isComment(text)) {
                boolean open = text.indexOf(syntax.quote()) >= 0 && syntax.endOf(text, false) == End.IN_QUOTES;
                List<Physical> more = !open
                        ? List.of()
                        : continuation(next -> switch (syntax.endOf(text(next), true)) {
                            case IN_QUOTES -> Continuation.OPEN;
                            case COMPLETE -> Continuation.CLOSED;
                            default -> Continuation.BROKEN;
                        });
                return joined(line, more);
            }
        }
        return null;
    }

    private @Nullable Line nextJson() throws IOException {
        while (true) {
            if (array == null && ahead.isEmpty()) {
                array = openArray();
            }
            if (array != null) {
                Line element = array.next();
                if (element != null) {
                    return element;
                }
                array = null;
                arrayMayBegin = true;
                continue;
            }
            Physical line = line();
            if (line == null) {
                return null;
            }
            if (!line.isBlank()) {
                arrayMayBegin = false;
                List<Physical> more = restOfObject(line.bytes);
                index += more.stream().filter(next -> !next.isBlank()).count();
                return joined(line, more);
            }
        }
    }

    private List<Physical> restOfObject(byte[] first) throws IOException {
        JsonNesting nesting = new JsonNesting();
        if (first[first.length - 1] == '}'
                || !text(first).stripLeading().startsWith("{")
                || !nesting.isOpenAfter(first)) {
            return List.of();
        }
        return continuation(next -> {
            if (next.length > 0 && next[0] == '{') {
                return Continuation.BROKEN;
            }
            return nesting.isOpenAfter(next) ? Continuation.OPEN : Continuation.CLOSED;
        });
    }

    /** Empty if the record never ends properly. Its first line then stands alone, and takes no good ones with it. */
    private List<Physical> continuation(Function<byte[], Continuation> after) throws IOException {
        List<Physical> more = new ArrayList<>();
        Continuation state = Continuation.OPEN;
        for (long size = 0; state == Continuation.OPEN && size < LONGEST_CONTINUATION; ) {
            Physical line = line();
            if (line == null) {
                break;
            }
            more.add(line);
            size += line.bytes.length + 1;
            state = after.apply(line.bytes);
        }
        if (state == Continuation.CLOSED) {
            return more;
        }
        for (int i = more.size() - 1; i >= 0; i--) {
            ahead.addFirst(more.get(i));
        }
        return List.of();
    }

    private Line joined(Physical first, List<Physical> more) {
        byte[] bytes = first.bytes;
        if (!more.isEmpty()) {
            ByteArrayOutputStream whole = new ByteArrayOutputStream();
            whole.writeBytes(first.bytes);
            String ending = first.ending;
            for (Physical line : more) {
                whole.writeBytes(ending.getBytes(StandardCharsets.UTF_8));
                whole.writeBytes(line.bytes);
                ending = line.ending;
            }
            bytes = whole.toByteArray();
        }
        return new Line(first.number, first.offset, index++, Line.WHOLE, bytes, null);
    }

    private @Nullable Physical line() throws IOException {
        if (!ahead.isEmpty()) {
            return ahead.removeFirst();
        }
        if (in.peek(0) == FileBytes.END) {
            return null;
        }
        int length = in.lineLength(LONGEST_RECORD + 1);
        number++;
        refuseIfTooLong(length, number);
        long offset = in.offset();
        byte[] bytes = in.copy(length);
        in.skip(length);
        return new Physical(number, offset, bytes, in.lineBreak());
    }

    /** Takes the bracket that begins the next line, if it opens an array that is read element by element. */
    private @Nullable Elements openArray() throws IOException {
        int bracket = in.peek(0) == 0xEF && in.peek(1) == 0xBB && in.peek(2) == 0xBF ? 3 : 0;
        while (bracket < LONGEST_WHOLE_ARRAY && (in.peek(bracket) == ' ' || in.peek(bracket) == '\t')) {
            bracket++;
        }
        if (in.peek(bracket) != '[') {
            return null;
        }
        int length = in.lineLength(LONGEST_WHOLE_ARRAY + 1);
        if (length <= LONGEST_WHOLE_ARRAY) {
            byte[] line = in.copy(length);
            boolean empty = text(line).matches("\\s*+\\[\\s*+]\\s*+");
            if (!arrayMayBegin || !(splitsShortArrays || empty || new JsonNesting().isOpenAfter(line))) {
                return null;
            }
        }
        in.skip(bracket + 1);
        number++;
        return new Elements();
    }

    /** Reads from an array's opening bracket to the end of the line on which it closes. */
    private final class Elements {
        private final long firstLine = number;
        private int depth = 1;
        private boolean lineIsBlank;
        private long onLine;

        @Nullable
        Line next() throws IOException {
            for (int c = in.peek(0); c != FileBytes.END; c = in.peek(0)) {
                if (c == '\n' || c == '\r') {
                    in.lineBreak();
                    if (depth == 0) {
                        index++;
                        return null;
                    }
                    beginLine();
                } else if (c == ' ' || c == '\t') {
                    in.skip(1);
                } else if (c == ',' || c == (depth == 0 ? '[' : ']')) {
                    depth = c == ',' ? depth : 1 - depth;
                    lineIsBlank = false;
                    in.skip(1);
                } else {
                    return element();
                }
            }
            if (depth == 0) {
                return null;
            }
            depth = 0;
            return new Line(
                    firstLine,
                    in.offset(),
                    index,
                    onLine++,
                    new byte[] {'['},
                    "the array is never closed, so the file may have been cut short");
        }

        private Line element() throws IOException {
            long first = number;
            long offset = in.offset();
            boolean object = in.peek(0) == '{';
            JsonNesting nesting = new JsonNesting();
            int length = 0;
            for (int c = in.peek(0); c != FileBytes.END; c = in.peek(length)) {
                if (length > 0 && !nesting.isOpen() && (object || ",]\r\n".indexOf(c) >= 0)) {
                    break;
                }
                nesting.add(c);
                refuseIfTooLong(++length, first);
                if (c == '\n' || (c == '\r' && in.peek(length) != '\n')) {
                    beginLine();
                } else if (c != ' ' && c != '\t' && c != '\r') {
                    lineIsBlank = false;
                }
            }
            byte[] bytes = in.copy(length);
            in.skip(length);
            String fault = object ? null : Excerpts.quoted(text(bytes)) + " is not a JSON object";
            if (nesting.isOpen()) {
                // The rest of the file is in this record.
                depth = 0;
                fault = "it is never closed, so the file may have been cut short";
            }
            return new Line(first, offset, index, onLine++, bytes, fault);
        }

        private void beginLine() {
            number++;
            if (!lineIsBlank) {
                index++;
                onLine = 0;
            }
            lineIsBlank = true;
        }
    }

    private void refuseIfTooLong(int length, long line) {
        if (length > LONGEST_RECORD) {
            throw unreadable(
                    "the record on line %d of %s is longer than %d MB".formatted(line, file, LONGEST_RECORD >> 20),
                    "Check that the file has the table's format, and that the record's brackets and quotes close.");
        }
    }

    private static RuntimeException unreadable(String summary, String advice) {
        return JobFailures.withoutRestart(new SkepException(ErrorCode.UNREADABLE_FILE, summary).withAdvice(advice));
    }

    private static String text(byte[] bytes) {
        String text = new String(bytes, StandardCharsets.UTF_8);
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }
}
