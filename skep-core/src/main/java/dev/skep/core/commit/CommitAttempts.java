package dev.skep.core.commit;

import dev.skep.core.ledger.CommitAttempt;
import dev.skep.core.storage.Storage;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.Path;

/** The record of one sink's unfinished attempts, and their work directories. */
record CommitAttempts(Storage storage, Path directory) {
    void record(CommitAttempt attempt) throws IOException {
        Path entry = new Path(directory, attempt.name());
        storage.of(entry).create(entry, false).close();
    }

    /** Comes before the call to commit, and after a heartbeat has shown that all files arrived in time. */
    void recordCommitting(CommitAttempt attempt) throws IOException {
        storage.rename(new Path(directory, attempt.name()), committing(attempt));
    }

    /** Once its transaction has been aborted, true means that it has not committed and never will. */
    boolean stoppedShortOfCommitting(CommitAttempt attempt) throws IOException {
        return storage.exists(new Path(directory, attempt.name()));
    }

    private Path committing(CommitAttempt attempt) {
        return new Path(directory, attempt.name() + ".committing");
    }

    List<CommitAttempt> list() throws IOException {
        return storage.listIfPresent(directory).stream()
                .flatMap(entry -> CommitAttempt.parse(entry.getPath().getName()).stream())
                .toList();
    }

    Path workDirectory(CommitAttempt attempt) {
        return new Path(directory, attempt.name() + ".work");
    }

    void forget(CommitAttempt attempt) throws IOException {
        storage.delete(workDirectory(attempt));
        storage.delete(new Path(directory, attempt.name()));
        storage.delete(committing(attempt));
    }
}
