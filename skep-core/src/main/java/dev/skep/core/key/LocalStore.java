package dev.skep.core.key;

import dev.skep.core.concurrent.Parallel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A sorted map of bytes, which starts on the heap and moves to the local disk as it grows. It ends when it is closed.
 * Safe to share between threads.
 */
public final class LocalStore implements AutoCloseable {
    private static final long MOST_HEAP_BYTES = 64L << 20;
    private static final int HEAP_SHARE = 32;
    private static final int SHARDS = 16;

    /** A share of the keys, under a lock of its own. */
    private static final class Shard {
        /** Null once they are on the disk. */
        @Nullable
        HeapMap entries = new HeapMap();
    }

    private final String parent;
    private final long shardBytes;
    private final List<Shard> shards = Stream.generate(Shard::new).limit(SHARDS).toList();
    private volatile @Nullable DiskMap disk;
    private volatile @Nullable List<byte[]> sortedKeys;

    public LocalStore(String parent) {
        this(parent, Math.min(MOST_HEAP_BYTES, Runtime.getRuntime().maxMemory() / HEAP_SHARE));
    }

    LocalStore(String parent, long heapBytes) {
        this.parent = parent;
        this.shardBytes = heapBytes / SHARDS;
    }

    public byte @Nullable [] get(byte[] key) throws IOException {
        Shard shard = shardOf(key);
        synchronized (shard) {
            if (shard.entries != null) {
                return shard.entries.get(key);
            }
        }
        return disk().get(key);
    }

    public void put(byte[] key, byte[] value) throws IOException {
        if (!changedOnHeap(key, entries -> entries.put(key, value))) {
            disk().put(key, value);
        }
    }

    /** Lengthens the value. */
    void append(byte[] key, byte[] more) throws IOException {
        if (!changedOnHeap(key, entries -> {
            byte[] before = entries.get(key);
            entries.put(key, before == null ? more : joined(before, more));
        })) {
            disk().append(key, more);
        }
    }

    static byte[] joined(byte[] first, byte[] second) {
        return ByteBuffer.allocate(first.length + second.length)
                .put(first)
                .put(second)
                .array();
    }

    void remove(byte[] key) throws IOException {
        if (!changedOnHeap(key, entries -> entries.put(key, null))) {
            disk().remove(key);
        }
    }

    private boolean changedOnHeap(byte[] key, Consumer<HeapMap> change) throws IOException {
        if (sortedKeys != null) {
            sortedKeys = null;
        }
        Shard shard = shardOf(key);
        synchronized (shard) {
            HeapMap entries = shard.entries;
            if (entries != null) {
                change.accept(entries);
                if (entries.memory() > shardBytes) {
                    moveToDisk(shard);
                }
            }
            return entries != null;
        }
    }

    private Shard shardOf(byte[] key) {
        return shards.get(Math.floorMod(Arrays.hashCode(key) >> 1, SHARDS));
    }

    private void moveToDisk(Shard shard) throws IOException {
        synchronized (shard) {
            HeapMap entries = shard.entries;
            if (entries != null) {
                for (byte[] key : entries.keys().sorted(Arrays::compareUnsigned).toList()) {
                    disk().put(key, Objects.requireNonNull(entries.get(key)));
                }
            }
            shard.entries = null;
        }
    }

    private DiskMap disk() throws IOException {
        DiskMap open = disk;
        return open == null ? openDisk() : open;
    }

    private synchronized DiskMap openDisk() throws IOException {
        DiskMap open = disk;
        if (open == null) {
            open = new DiskMap(parent);
            disk = open;
        }
        return open;
    }

    /** Gives the action the rest of each key that has the prefix, in order. Nothing may change the map meanwhile. */
    public void forEachKey(byte[] prefix, Parallel.Task<ByteBuffer> action) throws IOException {
        if (disk != null) {
            for (Shard shard : shards) {
                moveToDisk(shard);
            }
            disk().forEachKey(prefix, action);
            return;
        }
        List<byte[]> keys = sortedKeys();
        int found = Collections.binarySearch(keys, prefix, Arrays::compareUnsigned);
        for (int i = found < 0 ? -found - 1 : found; i < keys.size() && DiskMap.startsWith(keys.get(i), prefix); i++) {
            action.run(ByteBuffer.wrap(keys.get(i)).position(prefix.length));
        }
    }

    private synchronized List<byte[]> sortedKeys() {
        List<byte[]> keys = sortedKeys;
        if (keys == null) {
            keys = shards.stream()
                    .flatMap(shard -> Objects.requireNonNull(shard.entries).keys())
                    .sorted(Arrays::compareUnsigned)
                    .toList();
            sortedKeys = keys;
        }
        return keys;
    }

    /** Keeps several maps apart in one store. */
    public static byte[] under(char map, byte[] key) {
        return ByteBuffer.allocate(1 + key.length).put((byte) map).put(key).array();
    }

    @Override
    public synchronized void close() {
        if (disk != null) {
            disk.close();
        }
    }
}
