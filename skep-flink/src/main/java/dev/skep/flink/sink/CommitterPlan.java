package dev.skep.flink.sink;

import dev.skep.core.commit.Placement;
import dev.skep.flink.partition.CommitPlan;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What only the committer needs to know.
 *
 * @param namedPartition of an overwrite: the partition that is replaced even if no row goes there
 * @param needsEmptyTable the job could not delete the rows that are older than it
 * @param snapshot given if the job begins with a snapshot of a source, and then follows its deletes
 */
record CommitterPlan(
        Placement placement,
        @Nullable String namedPartition,
        CommitPlan partitions,
        boolean endless,
        boolean needsEmptyTable,
        @Nullable NewSnapshot snapshot,
        ProgressReport.@Nullable Plan progress)
        implements Serializable {}
