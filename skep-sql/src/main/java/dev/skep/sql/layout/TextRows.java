package dev.skep.sql.layout;

import dev.skep.sql.engine.Rows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A result of strings that is put together in memory, and then fetched in one page. */
public final class TextRows implements Rows {
    private final List<String> columns;
    private final List<List<@Nullable Object>> rows = new ArrayList<>();
    private boolean fetched;

    TextRows(List<String> columns) {
        this.columns = columns;
    }

    public static TextRows ofColumn(String name, Stream<String> values) {
        TextRows result = new TextRows(List.of(name));
        values.forEachOrdered(result::add);
        return result;
    }

    /** The cells that are left out are NULL. */
    void add(String... cells) {
        rows.add(Arrays.asList(Arrays.copyOf(cells, columns.size(), Object[].class)));
    }

    @Override
    public List<String> columns() {
        return columns;
    }

    @Override
    public Optional<List<List<@Nullable Object>>> fetch() {
        Optional<List<List<@Nullable Object>>> page = fetched ? Optional.empty() : Optional.of(rows);
        fetched = true;
        return page;
    }

    @Override
    public void close() {}
}
