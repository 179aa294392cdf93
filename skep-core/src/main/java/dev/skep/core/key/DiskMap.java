package dev.skep.core.key;

import dev.skep.core.concurrent.Parallel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.hadoop.fs.FileUtil;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.StringAppendOperator;
import org.rocksdb.WriteOptions;

/** A sorted map of bytes on the local disk, which is deleted when it is closed. Safe to share between threads. */
final class DiskMap implements AutoCloseable {
    private static final long BUFFER_BYTES = 32L << 20;

    static {
        RocksDB.loadLibrary();
    }

    @FunctionalInterface
    private interface Write {
        void run() throws RocksDBException;
    }

    private final Path directory;
    private final LRUCache cache = new LRUCache(BUFFER_BYTES);
    private final BloomFilter filter = new BloomFilter();
    private final StringAppendOperator joining = new StringAppendOperator("");
    private final WriteOptions unlogged = new WriteOptions().setDisableWAL(true);
    private final Options options = new Options()
            .setCreateIfMissing(true)
            .setAvoidFlushDuringShutdown(true)
            .setInfoLogLevel(InfoLogLevel.HEADER_LEVEL)
            .setStatsDumpPeriodSec(0)
            .setWriteBufferSize(BUFFER_BYTES)
            .setCompressionType(CompressionType.LZ4_COMPRESSION)
            .setMergeOperator(joining)
            .setTableFormatConfig(
                    new BlockBasedTableConfig().setBlockCache(cache).setFilterPolicy(filter));
    private final RocksDB database;

    DiskMap(String parent) throws IOException {
        directory = Files.createTempDirectory(Path.of(parent), "skep-keys-");
        try {
            database = RocksDB.open(options, directory.toString());
        } catch (RocksDBException e) {
            throw failed(e);
        }
    }

    byte @Nullable [] get(byte[] key) throws IOException {
        try {
            return database.get(key);
        } catch (RocksDBException e) {
            throw failed(e);
        }
    }

    void put(byte[] key, byte[] value) throws IOException {
        write(() -> database.put(unlogged, key, value));
    }

    /** Lengthens the value without reading it. */
    void append(byte[] key, byte[] more) throws IOException {
        write(() -> database.merge(unlogged, key, more));
    }

    void remove(byte[] key) throws IOException {
        write(() -> database.delete(unlogged, key));
    }

    private void write(Write write) throws IOException {
        try {
            write.run();
        } catch (RocksDBException e) {
            throw failed(e);
        }
    }

    /** Gives the action the rest of each key that has the prefix, in order. */
    void forEachKey(byte[] prefix, Parallel.Task<ByteBuffer> action) throws IOException {
        try (RocksIterator entries = database.newIterator()) {
            for (entries.seek(prefix); entries.isValid(); entries.next()) {
                byte[] key = entries.key();
                if (!startsWith(key, prefix)) {
                    break;
                }
                action.run(ByteBuffer.wrap(key).position(prefix.length));
            }
            entries.status();
        } catch (RocksDBException e) {
            throw failed(e);
        }
    }

    static boolean startsWith(byte[] key, byte[] prefix) {
        return Arrays.equals(key, 0, Math.min(key.length, prefix.length), prefix, 0, prefix.length);
    }

    private IOException failed(RocksDBException cause) {
        return new IOException(directory + ": " + cause.getMessage(), cause);
    }

    @Override
    public void close() {
        try (cache;
                filter;
                joining;
                unlogged;
                options) {
            database.close();
        }
        FileUtil.fullyDelete(directory.toFile());
    }
}
