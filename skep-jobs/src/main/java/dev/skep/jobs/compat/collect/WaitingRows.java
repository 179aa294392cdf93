package dev.skep.jobs.compat.collect;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import org.apache.flink.streaming.api.operators.collect.CollectCoordinationResponse;
import org.apache.flink.streaming.api.operators.collect.CollectSinkFunction;

/**
 * The serialized rows of one attempt of a query that its client has not confirmed. Safe for use by several threads.
 *
 * <ul>
 *   <li>Rows are numbered from 0. By asking for a row, the client confirms all before it.
 *   <li>Each attempt has its own version. A client that names another gets no row, only the version and how many rows
 *       the last checkpoint had confirmed. It then drops the later ones, and asks for them again.
 * </ul>
 */
final class WaitingRows {
    /** What a checkpoint keeps: the number of the first row, and the rows. */
    record Unconfirmed(long first, List<byte[]> rows) {}

    private final String version = UUID.randomUUID().toString();
    private final long pageBytes;
    private final Deque<byte[]> rows = new ArrayDeque<>();
    private long bytes;
    private long first;
    private long checkpointed;

    WaitingRows(long pageBytes) {
        this.pageBytes = pageBytes;
    }

    String version() {
        return version;
    }

    /** Comes before the first row. */
    synchronized void restore(Unconfirmed saved) {
        first = saved.first();
        checkpointed = saved.first();
        saved.rows().forEach(this::append);
    }

    /** Waits while two pages are full. The row is no larger than a page. */
    synchronized void add(byte[] row) throws InterruptedException {
        while (bytes + row.length > 2 * pageBytes) {
            wait();
        }
        append(row);
    }

    private void append(byte[] row) {
        rows.add(row);
        bytes += row.length;
    }

    /** The page that begins with the wanted row. */
    synchronized CollectCoordinationResponse page(String knownVersion, long wanted) {
        List<byte[]> page = new ArrayList<>();
        if (version.equals(knownVersion) && wanted >= first) {
            for (; first < wanted && !rows.isEmpty(); first++) {
                bytes -= rows.remove().length;
            }
            notifyAll();
            long size = 0;
            for (byte[] row : rows) {
                size += row.length;
                if (size > pageBytes) {
                    break;
                }
                page.add(row);
            }
        }
        return new CollectCoordinationResponse(version, checkpointed, page);
    }

    synchronized Unconfirmed unconfirmed() {
        return new Unconfirmed(first, List.copyOf(rows));
    }

    /** Notes that a checkpoint is complete, in which that row was the first unconfirmed one. */
    synchronized void checkpointed(long row) {
        checkpointed = row;
    }

    /** All that is left, as Flink's client reads it from the result of a job that has ended. */
    synchronized byte[] rest() throws IOException {
        return CollectSinkFunction.serializeAccumulatorResult(first, version, checkpointed, List.copyOf(rows));
    }
}
