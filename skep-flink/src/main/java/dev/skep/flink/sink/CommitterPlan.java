package dev.skep.flink.sink;

import dev.skep.core.batch.WriteKind;
import dev.skep.flink.partition.CommitPlan;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What only the committer needs to know.
 *
 * @param namedPartition of an overwrite: the partition that is replaced even if no row goes there
 * @param needsEmptyTable the job could not delete the rows that are older than it
 * @param mirror given if the job follows the deletes of a source that can give a snapshot
 */
record CommitterPlan(
        WriteKind kind,
        @Nullable String namedPartition,
        CommitPlan partitions,
        boolean endless,
        boolean needsEmptyTable,
        @Nullable Mirror mirror,
        ProgressReport.@Nullable Plan progress)
        implements Serializable {}
