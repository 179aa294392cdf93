package dev.skep.ingest.files;

import dev.skep.ingest.format.FileRecords.Row;
import java.io.IOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.src.util.RecordAndPosition;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Hands out each line's rows one by one. Flink saves the lines that are done as a count, and the rest as an offset. */
record RowsOfLines(BulkFormat.Reader<List<Row>> lines) implements BulkFormat.Reader<RowData> {
    @Override
    public BulkFormat.@Nullable RecordIterator<RowData> readBatch() throws IOException {
        BulkFormat.RecordIterator<List<Row>> batch = lines.readBatch();
        return batch == null ? null : new Batch(batch);
    }

    @Override
    public void close() throws IOException {
        lines.close();
    }

    private static final class Batch implements BulkFormat.RecordIterator<RowData> {
        private final BulkFormat.RecordIterator<List<Row>> lines;
        private Iterator<Row> rows = Collections.emptyIterator();

        Batch(BulkFormat.RecordIterator<List<Row>> lines) {
            this.lines = lines;
        }

        @Override
        public @Nullable RecordAndPosition<RowData> next() {
            while (!rows.hasNext()) {
                RecordAndPosition<List<Row>> line = lines.next();
                if (line == null) {
                    return null;
                }
                rows = line.getRecord().iterator();
            }
            Row row = rows.next();
            return new RecordAndPosition<>(
                    row.row(), row.after().taken(), row.after().lines());
        }

        @Override
        public void releaseBatch() {
            lines.releaseBatch();
        }
    }
}
