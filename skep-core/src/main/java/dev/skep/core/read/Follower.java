package dev.skep.core.read;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.table.HiveTable;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Finds what has been added to a table, one round at a time. */
public interface Follower {
    /** What to do when rows that a stream may have given are deleted or replaced. */
    enum OnChange {
        FAIL,
        /** Pass over deletes, and over the rows of an overwrite. */
        SKIP,
        /** Pass over deletes, and give the rows of an overwrite as new ones. */
        READ,
        /** Take the old rows back. That is a change stream's job, and no follower's. */
        RETRACT
    }

    /**
     * What a stream reads.
     *
     * @param choice picks the partitions, and puts them in order
     * @param startTime of a table without partitions: what was written earlier is left out
     * @param firstWriteId of a transactional table: what was written under lower ids is left out
     * @param memory of a plain table: for how long a file is remembered
     */
    record Settings(
            HiveTable table,
            SplitSizes sizes,
            UnaryOperator<List<TablePart>> choice,
            Optional<Instant> startTime,
            OptionalLong firstWriteId,
            OnChange onChange,
            Duration memory) {
        SkepException changed(TablePart part, String how) {
            return new SkepException(
                            ErrorCode.SOURCE_CHANGED,
                            "cannot go on following %s: %s %s"
                                    .formatted(table.name(), part.name().isEmpty() ? "it" : part.name(), how),
                            "This stream does not take back the rows that it has given.")
                    .withAdvice(
                            "Set 'streaming-source.on-change' to 'retract' for one that does, on a full ACID table; to 'skip' to"
                                    + " pass over such changes; or to 'read' to get an overwrite's rows as well.");
        }

        /** Not the default partition, nor one of a date such as 9999-12-31, which outlast any retention. */
        static boolean mayExpire(String partition) {
            return !partition.matches(
                    "(?s).*=(__HIVE_DEFAULT_PARTITION__|(0000|1900|1970|[29]999|3000)[-_.]?\\d\\d[-_.]?\\d\\d)(/.*)?");
        }

        /** After a restore. Retention drops the oldest first, so it may also have taken partitions that came meanwhile. */
        void allPartitionsHaveGone() {
            if (onChange == OnChange.FAIL) {
                throw new SkepException(
                                ErrorCode.RECORDS_LOST,
                                "cannot go on following %s: all the partitions that the job knew were dropped while it was down"
                                        .formatted(table.name()),
                                "Newer ones may have been dropped too, with rows that it has not read.")
                        .withAdvice("To go on without them, set 'streaming-source.on-change' to 'skip' for one run.");
            }
        }
    }

    /**
     * How far a stream has come. It grows with the open transactions, or with the partitions and the recent files.
     *
     * @param writeIds what has been read of a transactional table
     * @param horizon every file or commit from before this time has been dealt with
     * @param partitions all of a plain table, and the newest of a transactional one
     */
    record Cursor(
            @JsonProperty("started") boolean started,
            @JsonProperty("writeIds") @Nullable IdSnapshot writeIds,
            @JsonProperty("horizon") long horizon,
            @JsonProperty("partitions") Map<String, Seen> partitions) {
        public static final Cursor START = new Cursor(false, null, Long.MIN_VALUE, Map.of());
    }

    /** The files since the horizon with their times, and how many there were before it: -1 for some. */
    record Seen(
            @JsonProperty("recent") Map<String, Long> recent,
            @JsonProperty("older") int older) {}

    /** The splits to read, and the cursor that lies behind them. */
    record Round(List<ReadSplit> splits, Cursor cursor) {}

    static Follower of(Settings settings) {
        return settings.table().isTransactional()
                ? new CommitFollower(settings)
                : new FileFollower(settings, Clock.systemUTC());
    }

    Round next(TableRead read, Cursor cursor);
}
