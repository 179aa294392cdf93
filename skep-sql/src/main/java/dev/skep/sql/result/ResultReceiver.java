package dev.skep.sql.result;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Takes the results of statements. A value is null, a Boolean, a Number, a String, an {@link Op}, or a List or a Map
 * of values. A receiver that wants no more throws an {@link OutputClosedException}.
 */
public interface ResultReceiver {
    /** Drops every row. */
    ResultReceiver NONE = columns -> row -> {};

    /** The rows of one result, as they arrive. */
    interface Rows {
        void add(List<? extends @Nullable Object> row);

        /** No more rows are expected soon, so none should be held back. */
        default void pause() {}

        default void end() {}
    }

    Rows begin(List<String> columns);

    /** A receiver that wants a query's rows with their types gives a place for them here, and {@link #begin} is not called. */
    default Optional<Consumer<RowData>> beginTyped(ResultHeader header) {
        return Optional.empty();
    }

    /** Takes a result that is already complete. */
    default void accept(List<String> columns, List<? extends List<? extends @Nullable Object>> rows) {
        Rows result = begin(columns);
        rows.forEach(result::add);
        result.end();
    }

    /** Passes on what is buffered. */
    default void flush() {}
}
