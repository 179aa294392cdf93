package dev.skep.core.layout;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Which transaction ids, or which write ids of one table, had committed at one moment. */
public record IdSnapshot(
        @JsonProperty("highWatermark") long highWatermark,
        @JsonProperty("open") List<Long> open,
        @JsonProperty("aborted") List<Long> aborted)
        implements Serializable {
    /** What stands in for the write ids of a plain table. */
    public static final IdSnapshot EVERYTHING = upTo(Long.MAX_VALUE);

    public IdSnapshot {
        open = open.stream().sorted().toList();
        aborted = aborted.stream().sorted().toList();
    }

    public static IdSnapshot upTo(long id) {
        return new IdSnapshot(id, List.of(), List.of());
    }

    /** The ids that have committed, and had not in the earlier snapshot. */
    public NavigableSet<Long> committedSince(IdSnapshot earlier) {
        return Stream.concat(
                        earlier.open.stream(),
                        LongStream.rangeClosed(earlier.highWatermark + 1, highWatermark)
                                .boxed())
                .filter(this::isCommitted)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    public boolean isCommitted(long id) {
        return id <= highWatermark
                && Collections.binarySearch(open, id) < 0
                && Collections.binarySearch(aborted, id) < 0;
    }

    /** Whether any id from first to last, both included, had committed. */
    public boolean anyCommitted(long first, long last) {
        return LongStream.rangeClosed(first, Math.min(last, highWatermark)).anyMatch(this::isCommitted);
    }

    /** The lowest id whose outcome was not yet known. */
    public long firstUndecided() {
        return open.isEmpty() ? highWatermark + 1 : Math.min(open.get(0), highWatermark + 1);
    }

    /** The same snapshot as its own transaction sees it: with its own id counted as committed. */
    public IdSnapshot including(long id) {
        return new IdSnapshot(
                highWatermark, open.stream().filter(other -> other != id).toList(), aborted);
    }

    /** This snapshot and one more commit. Ids between, of which it knows nothing, stay undecided. */
    public IdSnapshot with(long id) {
        return new IdSnapshot(
                Math.max(highWatermark, id),
                Stream.concat(
                                including(id).open.stream(),
                                LongStream.range(highWatermark + 1, id).boxed())
                        .toList(),
                aborted);
    }

    /** The form in which the metastore takes a list of valid ids. */
    public String toHiveString() {
        return highWatermark + ":" + (open.isEmpty() ? Long.MAX_VALUE : open.get(0)) + ":" + join(open) + ":"
                + join(aborted);
    }

    private static String join(List<Long> ids) {
        return ids.stream().map(String::valueOf).collect(Collectors.joining(","));
    }

    /** Both ends included. False for an empty range. */
    public boolean allCommitted(long first, long last) {
        return first <= last
                && last <= highWatermark
                && Stream.concat(open.stream(), aborted.stream()).noneMatch(id -> first <= id && id <= last);
    }
}
