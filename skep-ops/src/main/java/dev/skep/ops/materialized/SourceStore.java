package dev.skep.ops.materialized;

import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.materialized.RemovedRows.Removal;
import dev.skep.core.materialized.VouchedWrites;
import dev.skep.core.table.HiveTable;
import dev.skep.ops.survey.TableReading.Part;
import java.util.List;
import java.util.Set;

/** What refreshing and reconciling ask of the metastore and the file system about one source of a materialized table. */
interface SourceStore {
    HiveTable table();

    /** Empty if the source has no key. */
    List<String> key();

    List<String> partitions();

    /** Counts the rows of these partitions. One that has just been dropped is left out. */
    List<Part> count(List<String> partitions);

    /** The writes whose deletions are no loss. Only a source that is itself a materialized table has any. */
    VouchedWrites vouched();

    /** The rows that have left these partitions after a write id, other than by the vouched writes. */
    Removal removedAfter(long writeId, VouchedWrites vouched, Set<String> partitions);

    /** How many rows of the writes up to this one are still in these partitions. */
    long survivorsOf(long writeId, Set<String> partitions);

    /** False if an overwrite or a major compaction has replaced the files of that snapshot. */
    boolean canBeReadAsOf(IdSnapshot earlier);
}
