package dev.skep.flink.source;

import dev.skep.core.format.Conversion;
import dev.skep.core.orc.RowId;
import dev.skep.core.read.DecodedRows;
import dev.skep.core.read.LiveRows;
import dev.skep.core.read.Scan;
import dev.skep.core.read.SplitRows;
import dev.skep.core.table.Column;
import dev.skep.core.table.FileEncoding;
import dev.skep.core.table.HiveTable;
import dev.skep.flink.data.RowConversions;
import dev.skep.flink.data.VectorReader;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Walks the live rows of a split, from where an earlier reader left off. */
abstract class SplitCursor implements Closeable {
    private final SnapshotSplit split;
    private final Projection projection;
    private long emitted;

    private SplitCursor(HiveTable table, List<Integer> projection, SnapshotSplit split) {
        this.split = split;
        this.projection = new Projection(table, projection, split.files().partition());
        this.emitted = split.emitted();
    }

    /** Its rows may be kept. */
    static SplitCursor of(Scan scan, List<Integer> projection, SnapshotSplit split) {
        return of(scan, projection, split, false);
    }

    /** Each of its rows is valid only until the next is asked for. */
    static SplitCursor reusing(Scan scan, List<Integer> projection, SnapshotSplit split) {
        return of(scan, projection, split, !projection.contains(Projection.ROW_ID));
    }

    private static SplitCursor of(Scan scan, List<Integer> projection, SnapshotSplit split, boolean asView) {
        FileEncoding encoding = split.files().encoding();
        return encoding == null
                ? new OfVectors(
                        split.believesAllStatistics() ? scan.believingAllStatistics() : scan, projection, split, asView)
                : new OfRows(scan, projection, split, encoding);
    }

    /** Moves to the next row that has not been emitted, if there is one. */
    abstract boolean advance();

    abstract @Nullable Object value(int column);

    abstract RowId id();

    @Nullable
    RowData next() {
        if (!advance()) {
            return null;
        }
        emitted++;
        return row();
    }

    RowData row() {
        return projection.row(this::value, this::id);
    }

    SnapshotSplit position() {
        return new SnapshotSplit(split.splitId(), split.files(), emitted, split.believesAllStatistics());
    }

    private static final class OfVectors extends SplitCursor {
        private final VectorReader[] readers;
        private final SplitRows rows;
        private final @Nullable VectorRow view;
        private @Nullable LiveRows batch;
        private long next;
        private int position;

        OfVectors(Scan scan, List<Integer> projection, SnapshotSplit split, boolean asView) {
            super(scan.table(), projection, split);
            readers = Projection.vectorReaders(scan);
            view = asView ? new VectorRow(projection, readers, super.projection.row(column -> null, this::id)) : null;
            rows = asView ? scan.openValues(split.files()) : scan.open(split.files());
            next = split.emitted();
        }

        @Override
        boolean advance() {
            while (batch == null || next >= batch.count()) {
                next -= batch == null ? 0 : batch.count();
                batch = rows.next();
                if (batch == null) {
                    return false;
                }
                if (view != null) {
                    view.show(batch);
                }
            }
            position = batch.position((int) next++);
            return true;
        }

        @Override
        RowData row() {
            return view == null ? super.row() : view.at(position);
        }

        @Override
        @Nullable
        Object value(int column) {
            return readers[column].read(Objects.requireNonNull(batch).column(column), position);
        }

        @Override
        RowId id() {
            return Objects.requireNonNull(batch).id((int) next - 1);
        }

        @Override
        public void close() throws IOException {
            rows.close();
        }
    }

    private static final class OfRows extends SplitCursor {
        private final Conversion[] readers;
        private final DecodedRows rows;
        private @Nullable List<@Nullable Object> row;
        private long toSkip;

        OfRows(Scan scan, List<Integer> projection, SnapshotSplit split, FileEncoding encoding) {
            super(scan.table(), projection, split);
            readers = new Conversion[scan.table().columns().size()];
            for (int index : scan.columns()) {
                Column column = scan.table().columns().get(index);
                readers[index] = RowConversions.toFlink(scan.table().name() + "." + column.name(), column.type());
            }
            rows = scan.decode(split.files(), encoding);
            toSkip = split.emitted();
        }

        @Override
        boolean advance() {
            row = rows.next();
            for (; toSkip > 0; toSkip--) {
                row = rows.next();
            }
            return row != null;
        }

        @Override
        @Nullable
        Object value(int column) {
            return readers[column].apply(Objects.requireNonNull(row).get(column));
        }

        @Override
        RowId id() {
            throw new IllegalStateException("Only the rows of a full ACID table have ids");
        }

        @Override
        public void close() throws IOException {
            rows.close();
        }
    }
}
