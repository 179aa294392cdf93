package dev.skep.server.hive;

import java.util.List;
import org.apache.hive.service.rpc.thrift.TGetOperationStatusResp;
import org.jspecify.annotations.Nullable;

/** What a client has a handle of: a statement, or the answer to a question about the catalog. */
interface HiveOperation extends AutoCloseable {
    /** As far as that is known yet. */
    boolean hasResult();

    /** Waits a little for a change, so that a client which asks in a loop neither spins nor sleeps. */
    TGetOperationStatusResp status();

    /** Waits until the client can go on, and throws if the operation has failed. */
    void await(Waiting waiting);

    List<WireColumn> columns(Waiting waiting);

    /** The next rows. Clients take an empty page for the end, so there is none before it, and none after a failure. */
    List<List<@Nullable Object>> fetch(int mostRows, Waiting waiting);

    /** How many rows have been fetched. */
    long position();

    List<String> log(int mostLines, boolean fromStart);

    void cancel();

    @Override
    void close();
}
