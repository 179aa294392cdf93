package dev.skep.sql.engine;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A statement's result, as plain values. */
public interface Rows extends AutoCloseable {
    Rows NONE = new Rows() {
        @Override
        public List<String> columns() {
            return List.of();
        }

        @Override
        public Optional<List<List<@Nullable Object>>> fetch() {
            return Optional.empty();
        }

        @Override
        public void close() {}
    };

    /**
     * Empty if the statement has no result. Where later rows can take back earlier ones, a first column
     * says what each row does.
     */
    List<String> columns();

    /** The rows that have arrived, which may be none. Empty once there will be no more. */
    Optional<List<List<@Nullable Object>>> fetch();

    /** Cancels the query if it still runs. */
    @Override
    void close();
}
