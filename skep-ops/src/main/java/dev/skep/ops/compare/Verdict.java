package dev.skep.ops.compare;

import dev.skep.core.table.TableName;
import java.util.Locale;

/**
 * What a reconciliation says of one partition, or of a whole table.
 *
 * @param partition empty for a whole table
 * @param late the changes that have arrived since the partition was sealed
 */
public record Verdict(
        TableName table, String partition, State state, ComparisonResult findings, long late, String note) {
    /** Only DIFFERENT and FAILED are faults. */
    public enum State {
        EQUAL,
        DIFFERENT,
        /** The partition differs, but it may only be behind its sources. */
        LIVE,
        /** The partition differed, and was refreshed. */
        FIXED,
        SKIPPED,
        FAILED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static Verdict of(TableName table, State state, String note) {
        return new Verdict(table, "", state, ComparisonResult.NONE, 0, note);
    }

    public boolean isFault() {
        return state == State.DIFFERENT || state == State.FAILED;
    }
}
