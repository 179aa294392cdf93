package dev.skep.ops.compare;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How the rows of one partition compare.
 *
 * @param rows those of the table itself
 * @param missing rows that only the other side has
 * @param extra rows that only the table has
 * @param different keys whose rows differ
 * @param byColumn for each column, in how many of those it does
 */
public record ComparisonResult(
        long rows, long missing, long extra, long different, Map<String, Long> byColumn, List<Sample> samples) {
    public static final ComparisonResult NONE = new ComparisonResult(0, 0, 0, 0, Map.of(), List.of());

    /** The values are those of the whole row, or for two different rows of the columns that differ. */
    public record Sample(
            String kind,
            Map<String, @Nullable Object> key,
            Map<String, @Nullable Object> actual,
            Map<String, @Nullable Object> expected) {}

    public boolean agree() {
        return missing + extra + different == 0;
    }

    ComparisonResult plus(ComparisonResult other) {
        Map<String, Long> columns = new TreeMap<>(byColumn);
        other.byColumn.forEach((column, count) -> columns.merge(column, count, Long::sum));
        return new ComparisonResult(
                rows + other.rows,
                missing + other.missing,
                extra + other.extra,
                different + other.different,
                columns,
                Stream.concat(samples.stream(), other.samples.stream()).toList());
    }
}
