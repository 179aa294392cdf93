package dev.skep.core.compact;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.StoredForm;
import dev.skep.core.layout.BucketFiles;
import dev.skep.core.layout.DataFile;
import dev.skep.core.orc.AcidEvents;
import dev.skep.core.orc.EventWriter;
import dev.skep.core.orc.OrcFiles;
import dev.skep.core.read.DeleteEvents;
import dev.skep.core.read.LiveRows;
import dev.skep.core.read.ReadSplit;
import dev.skep.core.read.Scan;
import dev.skep.core.read.SplitRows;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.fs.Path;

/**
 * One bucket's share of a compaction. It needs no metastore, and can be run anywhere, and again.
 *
 * @param rows in the order of their ids, with the deletes that are to be applied
 * @param deletes the deletes that are to be kept as events instead
 */
public record BucketMerge(
        @JsonProperty("bucket") int bucket,
        @JsonProperty("rows") ReadSplit rows,
        @JsonProperty("rowsDirectory") String rowsDirectory,
        @JsonProperty("deletes") List<DataFile> deletes,
        @JsonProperty("deletesDirectory") String deletesDirectory) {
    public static final StoredForm<BucketMerge> FORM = new StoredForm<>("a compaction task", BucketMerge.class, 1);

    @FunctionalInterface
    private interface Content {
        void writeTo(EventWriter writer) throws IOException;
    }

    public long bytes() {
        return rows.slices().stream().mapToLong(ReadSplit.Slice::length).sum();
    }

    public void run(Storage storage, HiveTable table) throws IOException {
        Scan scan = Scan.ofAll(storage, table);
        if (!rows.slices().isEmpty()) {
            write(storage, scan.orc(), rowsDirectory, AcidEvents.INSERT, writer -> copyRows(scan, writer));
        }
        if (!deletes.isEmpty()) {
            write(storage, scan.orc(), deletesDirectory, AcidEvents.DELETE, writer -> copyDeletes(scan.orc(), writer));
        }
    }

    private void write(Storage storage, OrcFiles orc, String directory, int operation, Content content)
            throws IOException {
        // Outside the directory, so that a failed try leaves nothing in it.
        Path draft = new Path(new Path(directory).getParent(), UUID.randomUUID().toString());
        try (EventWriter writer = new EventWriter(orc, draft, operation)) {
            content.writeTo(writer);
        }
        Path file = new Path(directory, BucketFiles.name(bucket));
        storage.delete(file);
        storage.rename(draft, file);
    }

    private void copyRows(Scan scan, EventWriter writer) throws IOException {
        try (SplitRows input = scan.open(rows)) {
            for (LiveRows batch = input.next(); batch != null; batch = input.next()) {
                if (Thread.currentThread().isInterrupted()) {
                    throw new InterruptedIOException("The compaction was cancelled");
                }
                for (int i = 0; i < batch.count(); i++) {
                    writer.add(batch.position(i), batch.id(i), batch.currentWriteId(i));
                }
                writer.flush(batch.columns());
            }
        }
    }

    private void copyDeletes(OrcFiles orc, EventWriter writer) throws IOException {
        try (SortedDeletes events = new SortedDeletes()) {
            DeleteEvents.forEach(orc, deletes, rows.writeIds(), events::add);
            events.forEach(writer::addDelete);
        }
        writer.flush();
    }
}
