package dev.skep.doris;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skep.doris.DorisClient.Fate;
import dev.skep.doris.Transactions.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.UUID;
import org.apache.flink.api.connector.sink2.Committer;
import org.slf4j.LoggerFactory;

/** Commits a checkpoint's transactions. A restored job asks for that again, however long ago it was done. */
final class DorisCommitter implements Committer<Transactions> {
    private final DorisDestination destination;
    private final boolean uniqueKey;
    private final DorisClient doris;

    /** @param uniqueKey whether the table has one, so that a second load of the same rows does no harm */
    DorisCommitter(DorisDestination destination, boolean uniqueKey) {
        this.destination = destination;
        this.uniqueKey = uniqueKey;
        this.doris = new DorisClient(destination);
    }

    @Override
    public void commit(Collection<CommitRequest<Transactions>> requests) throws IOException {
        for (CommitRequest<Transactions> request : requests) {
            for (Waiting transaction : request.getCommittable().waiting()) {
                commit(transaction);
            }
        }
    }

    void commit(Waiting transaction) throws IOException {
        Fate fate = doris.commit(transaction.id());
        String copy = transaction.copy();
        if (fate != Fate.COMMITTED) {
            if (copy != null && KeptLoads.wasReleased(copy)) {
                return;
            }
            boolean kept = copy != null && KeptLoads.has(copy);
            if (copy == null || !kept || (fate == Fate.FORGOTTEN && !uniqueKey)) {
                lost(transaction, kept ? " The rows are in " + copy + "." : "");
                return;
            }
            loadAgain(transaction, copy);
        }
        if (copy != null) {
            KeptLoads.release(copy);
        }
    }

    /** The label is the same at each try, so a crash just after the load doubles nothing. */
    private void loadAgain(Waiting transaction, String copy) throws IOException {
        Path rows = Files.createTempFile("skep-doris-", ".json");
        try {
            KeptLoads.fetch(copy, rows);
            doris.load(UUID.nameUUIDFromBytes(copy.getBytes(UTF_8)), rows, transaction.headers(), false);
        } finally {
            Files.deleteIfExists(rows);
        }
    }

    private void lost(Waiting transaction, String whereTheRowsAre) throws IOException {
        String message = "Transaction %d has been aborted or forgotten, so its rows may be missing from %s.%s"
                .formatted(transaction.id(), destination, whereTheRowsAre);
        if (!destination.options().get(DorisOptions.IGNORE_COMMIT_ERROR)) {
            throw new IOException(message + " Check the table. To go on, set " + DorisOptions.IGNORE_COMMIT_ERROR.key()
                    + " to true.");
        }
        LoggerFactory.getLogger(DorisCommitter.class).warn(message);
    }

    @Override
    public void close() throws IOException {
        doris.close();
    }
}
