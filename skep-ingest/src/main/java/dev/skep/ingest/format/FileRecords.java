package dev.skep.ingest.format;

import dev.skep.core.SkepException;
import dev.skep.ingest.compat.Decoders;
import dev.skep.ingest.dirty.DirtyRecord;
import dev.skep.ingest.format.Lines.Line;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Reads a file of JSON or CSV from a saved position on. Each record gives its rows or one {@link DirtyRecord}. */
public final class FileRecords {
    /**
     * A place between two rows. A count of rows would mean another place once an edited table reads a line
     * differently.
     *
     * @param lines those that are done, as {@link Line#index} counts them
     * @param taken the rows that are done on the next line
     */
    public record Position(long lines, long taken) {
        public static final Position START = new Position(0, 0);

        boolean isBefore(Position other) {
            return lines < other.lines || (lines == other.lines && taken < other.taken);
        }
    }

    public record Row(RowData row, Position after) {}

    private final String file;
    private final DeserializationSchema<RowData> format;
    private final boolean lenient;
    private final Lines lines;
    private final @Nullable CsvFile csv;

    /** What an array's element counts for in {@link Position#taken}: one row, or room for a changelog's many. */
    private final long perElement;

    private Position start = Position.START;
    private long firstByte;
    private long lastByte = Long.MAX_VALUE;
    private @Nullable Line pending;

    /**
     * Begins at the start of the file.
     *
     * @param lenient whether the user has asked for bad records to be dropped
     */
    public FileRecords(String file, InputStream in, DeserializationSchema<RowData> format, boolean lenient)
            throws IOException {
        this.file = file;
        this.format = format;
        this.lenient = lenient;
        CsvDecoder decoder = format instanceof CsvDecoder known ? known : null;
        this.lines = new Lines(file, in, decoder, format instanceof ChangeDecoder);
        this.perElement = format instanceof ChangeDecoder ? 1L << 26 : 1;
        this.csv = decoder == null ? null : new CsvFile(file, lines, decoder);
    }

    /** Reads only the records that begin in this range, both ends included. */
    public void keepTo(long first, long last) {
        firstByte = first;
        lastByte = last;
    }

    public void skipTo(Position position) {
        start = position;
    }

    /**
     * Skips to a position that was saved as a count of rows.
     *
     * @param counter gives a record's rows whatever their values are
     */
    public void skipRows(long count, DeserializationSchema<RowData> counter) throws IOException {
        long left = count;
        for (Line line = nextLine(); line != null; line = nextLine()) {
            List<RowData> rows = new ArrayList<>();
            counter.deserialize(line.bytes(), Decoders.addingTo(rows));
            if (rows.size() >= left) {
                start = new Position(line.index(), left);
                pending = rows.size() > left ? line : null;
                return;
            }
            left -= rows.size();
        }
    }

    /** The rows of the next record that has any, and null at the end. */
    public @Nullable List<Row> next() throws IOException {
        for (Line line = nextLine(); line != null; line = nextLine()) {
            Position before = new Position(line.index(), Math.max(0, line.element()) * perElement);
            Position after = line.element() == Line.WHOLE
                    ? new Position(line.index() + 1, 0)
                    : new Position(line.index(), before.taken + perElement);
            if (!start.isBefore(after)) {
                if (csv != null) {
                    // It may be a header.
                    rows(line);
                }
                continue;
            }
            List<RowData> rows = rows(line);
            long taken = before.isBefore(start) ? start.taken - before.taken : 0;
            List<Row> result = new ArrayList<>(rows.size());
            // Where the line now gives fewer, it has become a dirty record, which must not be skipped.
            for (int i = taken < rows.size() ? (int) taken : 0; i < rows.size(); i++) {
                result.add(new Row(
                        rows.get(i), i + 1 == rows.size() ? after : new Position(line.index(), before.taken + i + 1)));
            }
            if (!result.isEmpty()) {
                return result;
            }
        }
        return null;
    }

    private @Nullable Line nextLine() throws IOException {
        Line line = pending;
        pending = null;
        while (line == null || line.offset() < firstByte) {
            line = csv == null ? lines.next() : csv.next();
            if (line == null) {
                return null;
            }
        }
        return line.offset() <= lastByte ? line : null;
    }

    private List<RowData> rows(Line line) {
        DirtyRecord.InFile place = new DirtyRecord.InFile(file, line.number());
        String reason = line.fault();
        try {
            if (csv != null) {
                return csv.rows(line);
            }
            if (reason == null) {
                List<RowData> rows = new ArrayList<>(1);
                format.deserialize(line.bytes(), Decoders.addingTo(rows));
                // Flink's lenient reader gives null for what it drops.
                rows.removeIf(Objects::isNull);
                if (!rows.isEmpty() || format instanceof ChangeDecoder) {
                    return rows;
                }
                reason = "it holds no row";
            }
        } catch (IOException e) {
            reason = DirtyRecord.reasonOf(e);
        } catch (SkepException stop) {
            throw new SkepException(
                    stop.code(),
                    stop.summary(),
                    Stream.concat(Stream.of("Where: " + place), stop.details().stream())
                            .toArray(String[]::new));
        }
        return lenient ? List.of() : List.of(new DirtyRecord(place, null, line.bytes(), reason));
    }
}
