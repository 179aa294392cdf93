package dev.skep.jobs.store;

import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** One run's small text files, its log and its lock. Anyone may read. Only the holder of the lock changes a file. */
public interface RunFiles {
    /** A file's text, and when it was written. */
    record Content(String text, Instant written) {}

    /** The lock, which is held until it is closed or the process dies. Each change outlasts a power cut. */
    interface Writer extends AutoCloseable {
        /** Replaces or adds a file in one step. */
        void put(String name, Content content) throws IOException;

        void delete(String name) throws IOException;

        /** Fails with {@code LOCK_LOST} once that is known. */
        boolean isStopRequested();

        /** Fails with {@code LOCK_LOST} if another process has taken the lock over. */
        void confirm() throws IOException;

        @Override
        void close();
    }

    /** Names the place for the user, and differs from that of any other run. */
    String location();

    boolean exists() throws IOException;

    Optional<Content> read(String name) throws IOException;

    Map<String, Content> readAll() throws IOException;

    /** Empty if a live command has the lock. */
    Optional<Writer> tryLock() throws IOException;

    /** Asks the present holder of the lock, and no later one. */
    void requestStop() throws IOException;

    /** Needs no lock. The oldest lines are dropped in time. */
    void appendLog(String text) throws IOException;

    String readLog() throws IOException;
}
