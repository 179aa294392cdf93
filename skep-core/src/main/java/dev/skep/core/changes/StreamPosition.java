package dev.skep.core.changes;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.orc.RowId;
import java.util.Comparator;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How far a stream has come. It names no file, so it stays true while the table is compacted.
 *
 * @param from the rows that had been given before this round
 * @param to those that will have been given after it; null between rounds
 * @param renumbered the partitions whose rows are all taken back and given again, since their ids may have changed
 * @param last the last change given in this round
 */
public record StreamPosition(
        @JsonProperty("from") TableMoment from,
        @JsonProperty("to") @Nullable TableMoment to,
        @JsonProperty("renumbered") Set<String> renumbered,
        @JsonProperty("last") @Nullable Change last) {
    public static final StreamPosition START = between(TableMoment.EMPTY);

    /** A row that comes or goes. */
    public record Change(
            @JsonProperty("step") Step step,
            @JsonProperty("id") RowId id) {}

    /** What comes or goes in one bucket. All that goes is given first, so that no key is ever there twice. */
    public record Step(
            @JsonProperty("inserts") boolean inserts,
            @JsonProperty("partition") String partition,
            @JsonProperty("bucket") int bucket)
            implements Comparable<Step> {
        private static final Comparator<Step> ORDER = Comparator.comparing(Step::inserts)
                .thenComparing(Step::partition)
                .thenComparingInt(Step::bucket);

        @Override
        public int compareTo(Step other) {
            return ORDER.compare(this, other);
        }
    }

    static StreamPosition between(TableMoment mark) {
        return new StreamPosition(mark, null, Set.of(), null);
    }

    /** The highest write id that a major compaction may fold into a base without harm to a stream that resumes here. */
    public long highestFoldable() {
        TableMoment oldest = from.partitions().isEmpty() && to != null ? to : from;
        return oldest.writeIds().firstUndecided() - 1;
    }
}
