package dev.skep.ops.materialized;

import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.table.TableName;
import dev.skep.ops.sql.PartitionScope;
import java.util.List;
import java.util.Map;

/** The batch jobs of a refresh. Each runs the table's query, over the sources as they are or as of given write ids. */
interface RefreshJobs {
    /**
     * Refuses a query that repeats a key. A stream keeps the last row of a key, but a batch job cannot tell which that is.
     *
     * @param wholeRows whether to compute every value too, so that a query that fails does so before anything is sealed
     */
    void validate(PartitionScope scope, boolean wholeRows);

    /** The partitions in the scope for which the query gives rows. */
    List<String> partitionsIn(PartitionScope scope);

    /** For each partition that has stored rows, whether the query lacks one of them. */
    Map<String, Boolean> lostAsOf(Map<String, IdSnapshot> writeIds, PartitionScope scope);

    /** Whether the query lacks a stored row of these partitions, or gives one that is not stored. */
    boolean differAsOf(Map<String, IdSnapshot> writeIds, PartitionScope scope);

    /** For each partition that the query gives, a text that changes with its rows. */
    Map<String, String> digestsAsOf(Map<String, IdSnapshot> writeIds);

    /**
     * Whether the query computes this partition from the source's rows of the same day alone. Runs no job.
     *
     * @param day the partition's keys that hold a date, with their values
     */
    boolean readsOnlyTheSameDay(TableName source, String partition, Map<String, String> day);

    /** Makes the table's rows in the scope equal to the query's, in one transaction. */
    void commitDifference(Map<String, IdSnapshot> writeIds, PartitionScope scope);
}
