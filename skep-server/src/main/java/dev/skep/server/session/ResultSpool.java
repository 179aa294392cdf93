package dev.skep.server.session;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.server.session.compat.InternalRows;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.core.memory.DataOutputViewStreamWrapper;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a client has yet to fetch, in order. All but the newest are in a temporary file, so a slow client
 * holds neither the heap nor the query's job. Not safe for use by several threads.
 */
final class ResultSpool implements AutoCloseable {
    private static final int CHUNK_BYTES = 256 << 10;

    private final TypeSerializer<RowData> serializer;
    private final AtomicLong waitingInSession;
    private final long limit;

    private final ByteArrayOutputStream newest = new ByteArrayOutputStream();
    private final DataOutputViewStreamWrapper writer = new DataOutputViewStreamWrapper(newest);
    private final Deque<Integer> chunkSizes = new ArrayDeque<>();
    private ByteArrayInputStream oldest = new ByteArrayInputStream(new byte[0]);
    private @Nullable FileChannel file;
    private long readPosition;
    private long held;

    /** @param waitingInSession the bytes that all the session's spools hold, which may not pass the limit */
    ResultSpool(ResolvedSchema schema, AtomicLong waitingInSession, long limit) {
        this.serializer = InternalRows.serializer(schema);
        this.waitingInSession = waitingInSession;
        this.limit = limit;
    }

    void add(RowData row) {
        try {
            int before = newest.size();
            serializer.serialize(row, writer);
            if (hold(newest.size() - before) > limit) {
                throw new SkepException(
                                ErrorCode.LIMIT_EXCEEDED,
                                "more than " + FileUtils.byteCountToDisplaySize(limit)
                                        + " of this session's results wait to be fetched")
                        .withAdvice(
                                "Add a LIMIT, close the results that you do not need, or write the rows to a table.");
            }
            if (newest.size() >= CHUNK_BYTES) {
                spill();
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private void spill() throws IOException {
        if (file == null) {
            file = FileChannel.open(
                    Files.createTempFile("skep-result", ""),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        }
        newest.writeTo(Channels.newOutputStream(file));
        chunkSizes.add(newest.size());
        newest.reset();
    }

    boolean isEmpty() {
        return oldest.available() == 0 && chunkSizes.isEmpty() && newest.size() == 0;
    }

    /** Takes up to so many rows, and no further row once they have so many bytes. */
    List<RowData> take(int rows, int bytes) {
        List<RowData> taken = new ArrayList<>();
        try {
            for (long size = 0; taken.size() < rows && size < bytes && !isEmpty(); ) {
                if (oldest.available() == 0) {
                    oldest = new ByteArrayInputStream(nextChunk());
                }
                int before = oldest.available();
                taken.add(serializer.deserialize(new DataInputViewStreamWrapper(oldest)));
                size += before - oldest.available();
            }
            return taken;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private byte[] nextChunk() throws IOException {
        if (file == null || chunkSizes.isEmpty()) {
            byte[] chunk = newest.toByteArray();
            newest.reset();
            release();
            return chunk;
        }
        ByteBuffer chunk = ByteBuffer.allocate(chunkSizes.removeFirst());
        while (chunk.hasRemaining()) {
            if (file.read(chunk, readPosition + chunk.position()) < 0) {
                throw new EOFException("The file has been cut short");
            }
        }
        readPosition += chunk.capacity();
        if (chunkSizes.isEmpty()) {
            release();
        }
        return chunk.array();
    }

    /** The file's bytes count until it is emptied, so a client that stays behind cannot fill the disk. */
    private void release() throws IOException {
        hold(newest.size() - held);
        if (file != null) {
            file.truncate(0);
            readPosition = 0;
        }
    }

    private long hold(long bytes) {
        held += bytes;
        return waitingInSession.addAndGet(bytes);
    }

    private static SkepException failure(IOException cause) {
        return new SkepException(
                ErrorCode.STORAGE_FAILED, cause, "cannot keep a result in a temporary file", cause.toString());
    }

    @Override
    public void close() {
        hold(-held);
        IOUtils.closeQuietly(file);
    }
}
