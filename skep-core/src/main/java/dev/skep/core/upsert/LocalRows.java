package dev.skep.core.upsert;

import dev.skep.core.batch.StagedFile;
import dev.skep.core.bucket.BucketHash;
import dev.skep.core.concurrent.Parallel;
import dev.skep.core.key.LocalStore;
import dev.skep.core.key.ValueBytes;
import dev.skep.core.orc.OrcFiles;
import dev.skep.core.orc.PlainWriter;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.jspecify.annotations.Nullable;

/** Rows that the committer has made, sorted by partition and bucket on the local disk. Safe to share between threads. */
final class LocalRows implements AutoCloseable {
    private static final int BATCH_BYTES = 1 << 20;

    /** The rows of one file. */
    private record Group(int number, AtomicLong rows) {
        byte[] place(long row) {
            return ByteBuffer.allocate(Integer.BYTES + Long.BYTES)
                    .putInt(number)
                    .putLong(row)
                    .array();
        }
    }

    private final HiveTable table;
    private final BucketHash hash;
    private final List<Integer> bucketColumns;
    private final LocalStore store;
    private final Map<RowsToDelete.Bucket, Group> groups = new ConcurrentHashMap<>();
    private final AtomicInteger nextGroup = new AtomicInteger();

    LocalRows(HiveTable table, String localDirectory) {
        this.table = table;
        this.hash = BucketHash.of(table);
        this.bucketColumns =
                table.bucketing().columns().stream().map(table::indexOf).toList();
        this.store = new LocalStore(localDirectory);
    }

    /** The values are those of {@link ValueBytes}, one for each of the table's columns. */
    void add(String partition, List<byte @Nullable []> values) throws IOException {
        int folded = 0;
        for (int column : bucketColumns) {
            folded = BucketHash.fold(
                    folded, ValueBytes.hash(hash, table.columns().get(column).type(), values.get(column)));
        }
        Group group = groups.computeIfAbsent(
                new RowsToDelete.Bucket(
                        partition, BucketHash.bucket(folded, table.bucketing().count())),
                unused -> new Group(nextGroup.getAndIncrement(), new AtomicLong()));
        store.put(group.place(group.rows().getAndIncrement()), ValueBytes.join(values));
    }

    /** Writes a file for each bucket of each partition. */
    List<StagedFile> stage(Storage storage, Path directory) throws IOException {
        OrcFiles orc = new OrcFiles(storage, table);
        List<StagedFile> files = Collections.synchronizedList(new ArrayList<>());
        Parallel.forEach(groups.entrySet(), entry -> {
            Group group = entry.getValue();
            Path file = new Path(directory, "rows-" + group.number());
            try (PlainWriter writer = orc.createPlain(file)) {
                write(group, orc.newBatch(), writer);
            }
            files.add(new StagedFile(
                    entry.getKey().partition(),
                    entry.getKey().number(),
                    file.toString(),
                    group.rows().get()));
        });
        return files;
    }

    private void write(Group group, VectorizedRowBatch batch, PlainWriter writer) throws IOException {
        batch.reset();
        long bytes = 0;
        for (long row = 0; row < group.rows().get(); row++) {
            byte[] joined = Objects.requireNonNull(store.get(group.place(row)));
            List<byte @Nullable []> values = ValueBytes.split(joined);
            for (int column = 0; column < values.size(); column++) {
                ValueBytes.set(batch.cols[column], batch.size, values.get(column));
            }
            bytes += joined.length;
            if (++batch.size == batch.getMaxSize() || bytes > BATCH_BYTES) {
                Parallel.stopIfInterrupted();
                writer.addRowBatch(batch);
                batch.reset();
                bytes = 0;
            }
        }
        writer.addRowBatch(batch);
    }

    @Override
    public void close() {
        store.close();
    }
}
