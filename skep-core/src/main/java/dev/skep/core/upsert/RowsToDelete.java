package dev.skep.core.upsert;

import dev.skep.core.concurrent.Parallel;
import dev.skep.core.key.LocalStore;
import dev.skep.core.layout.BucketFiles;
import dev.skep.core.orc.AcidEvents;
import dev.skep.core.orc.EventWriter;
import dev.skep.core.orc.OrcFiles;
import dev.skep.core.orc.RowId;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.fs.Path;

/** The rows that one commit deletes, sorted on the local disk. Safe to share between threads. */
public final class RowsToDelete {
    private static final byte[] NOTHING = {};

    /** What one delete file is for. */
    record Bucket(String partition, int number) {}

    private final LocalStore store;
    private final Map<Bucket, byte[]> prefixes = new ConcurrentHashMap<>();
    private final AtomicInteger nextPrefix = new AtomicInteger();
    private final AtomicLong highestWriteId = new AtomicLong();

    RowsToDelete(LocalStore store) {
        this.store = store;
    }

    void add(String partition, RowId id) throws IOException {
        add(partition, id, NOTHING);
    }

    void add(String partition, RowId id, byte[] note) throws IOException {
        store.put(place(partition, id), note);
        highestWriteId.accumulateAndGet(id.writeId(), Math::max);
    }

    byte[] noteOf(String partition, RowId id) throws IOException {
        return Objects.requireNonNull(store.get(place(partition, id)));
    }

    boolean contains(String partition, RowId id) throws IOException {
        return prefixes.containsKey(new Bucket(partition, id.bucket())) && store.get(place(partition, id)) != null;
    }

    /** Trino looks for a row's delete only in the file of the row's own bucket. */
    private byte[] place(String partition, RowId id) {
        byte[] prefix = prefixes.computeIfAbsent(
                new Bucket(partition, id.bucket()),
                bucket -> LocalStore.under(
                        'v',
                        ByteBuffer.allocate(Integer.BYTES)
                                .putInt(nextPrefix.getAndIncrement())
                                .array()));
        return id.putInto(ByteBuffer.allocate(prefix.length + RowId.BYTES).put(prefix))
                .array();
    }

    /** Returns how many of the partition's rows were to go. */
    long spare(String partition) throws IOException {
        AtomicLong rows = new AtomicLong();
        for (Bucket bucket : List.copyOf(buckets())) {
            if (bucket.partition().equals(partition)) {
                forEach(bucket, id -> rows.incrementAndGet());
                prefixes.remove(bucket);
            }
        }
        return rows.get();
    }

    Set<Bucket> buckets() {
        return prefixes.keySet();
    }

    List<String> partitions() {
        return buckets().stream().map(Bucket::partition).distinct().sorted().toList();
    }

    public long highestWriteId() {
        return highestWriteId.get();
    }

    /** In the order of their ids. */
    void forEach(Bucket bucket, Parallel.Task<RowId> action) throws IOException {
        store.forEachKey(Objects.requireNonNull(prefixes.get(bucket)), id -> action.run(RowId.takeFrom(id)));
    }

    /** Returns the finished delete delta of each partition. */
    public Map<String, Path> write(OrcFiles orc, long writeId, Path workDirectory) throws IOException {
        Map<String, Path> directories = new TreeMap<>();
        for (String partition : partitions()) {
            Path directory = new Path(workDirectory, "deletes-" + directories.size());
            AcidEvents.startDirectory(orc, directory);
            directories.put(partition, directory);
        }
        Parallel.forEach(buckets(), bucket -> {
            Path file = new Path(directories.get(bucket.partition()), BucketFiles.name(bucket.number()));
            try (EventWriter writer = new EventWriter(orc, file, AcidEvents.DELETE)) {
                forEach(bucket, id -> writer.addDelete(id, writeId));
                writer.flush();
            }
        });
        return directories;
    }
}
