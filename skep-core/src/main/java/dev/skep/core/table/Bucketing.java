package dev.skep.core.table;

import java.io.Serializable;
import java.util.List;

/** A table's CLUSTERED BY clause. A table without one has no columns and a single bucket. */
public record Bucketing(List<String> columns, int count, int version) implements Serializable {
    public static final Bucketing NONE = new Bucketing(List.of(), 1, 2);

    public Bucketing {
        columns = List.copyOf(columns);
        if (count < 1) {
            throw new IllegalArgumentException("The bucket count must be positive: " + count);
        }
    }

    public boolean isBucketed() {
        return !columns.isEmpty();
    }
}
