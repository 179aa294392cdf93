package dev.skep.mysqlcdc.binlog;

import dev.skep.mysqlcdc.schema.MysqlColumn;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The rows of one row event, read one image at a time. An update has two images: the old row, then the new. */
public final class RowImages {
    /** Stands for a value that is not NULL, in a column that was not asked for. */
    public static final Object UNREAD = new Object();

    private final int type;
    private final List<Cell> cells;
    private final ByteBuffer in;
    private final BitSet first;
    private final BitSet second;

    public RowImages(RawEvent event, TableMap table) {
        type = event.type();
        cells = table.cells();
        in = event.body().position(8);
        if (type >= RawEvent.WRITE_ROWS) {
            BinlogNumbers.skip(in, BinlogNumbers.unsigned(in, 2) - 2);
        }
        int count = (int) BinlogNumbers.packed(in);
        first = BinlogNumbers.bits(in, count);
        second = hasBefore() && hasAfter() ? BinlogNumbers.bits(in, count) : first;
    }

    public boolean hasBefore() {
        return type != RawEvent.WRITE_ROWS && type != RawEvent.WRITE_ROWS_V1;
    }

    public boolean hasAfter() {
        return type != RawEvent.DELETE_ROWS && type != RawEvent.DELETE_ROWS_V1;
    }

    /** Whether its new rows hold JSON columns as a list of edits. They cannot be read. */
    public boolean hasPartialJson() {
        return type == RawEvent.PARTIAL_UPDATE_ROWS;
    }

    /** Whether all images have the column. */
    public boolean includes(int column) {
        return first.get(column) && second.get(column);
    }

    public boolean hasNext() {
        return in.hasRemaining();
    }

    /** Reads an image, and decodes the wanted columns. */
    public @Nullable Object[] next(boolean after, List<MysqlColumn> columns, BitSet wanted, JsonText json) {
        @Nullable ByteBuffer[] stored = nextStored(after);
        @Nullable Object[] row = new Object[columns.size()];
        for (int i = 0; i < row.length; i++) {
            ByteBuffer value = stored[i];
            if (value != null) {
                row[i] = wanted.get(i)
                        ? cells.get(i).decode(value, columns.get(i).type(), json)
                        : UNREAD;
            } else if (!(after ? second : first).get(i)) {
                row[i] = UNREAD;
            }
        }
        return row;
    }

    /** Passes all rows, and returns their number. */
    public int skipAll() {
        int count = 0;
        for (; hasNext() && !hasPartialJson(); count++) {
            if (hasBefore()) {
                nextStored(false);
            }
            if (hasAfter()) {
                nextStored(true);
            }
        }
        return count;
    }

    /** Reads an update, and tells whether it may have changed one of the columns. */
    public boolean nextChangesAny(BitSet columns) {
        @Nullable ByteBuffer[] before = nextStored(false);
        @Nullable ByteBuffer[] after = nextStored(true);
        return columns.stream()
                .filter(second::get)
                .anyMatch(i -> !first.get(i) || !Objects.equals(before[i], after[i]));
    }

    private @Nullable ByteBuffer[] nextStored(boolean after) {
        BitSet included = after ? second : first;
        BitSet nulls = BinlogNumbers.bits(in, included.cardinality());
        @Nullable ByteBuffer[] stored = new ByteBuffer[cells.size()];
        for (int i = included.nextSetBit(0), place = 0; i >= 0; i = included.nextSetBit(i + 1), place++) {
            stored[i] = nulls.get(place) ? null : cells.get(i).next(in);
        }
        return stored;
    }
}
