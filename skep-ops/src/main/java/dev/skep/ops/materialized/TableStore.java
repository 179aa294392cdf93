package dev.skep.ops.materialized;

import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.ledger.Seals;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.materialized.ProgressFiles;
import dev.skep.core.materialized.RecentWrites;
import dev.skep.core.table.HiveTable;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** What refreshing and reconciling ask of the metastore and the file system about one materialized table. */
interface TableStore {
    HiveTable table();

    MaterializedDefinition definition();

    Schedule schedule();

    List<String> partitions();

    /** Those of these partitions that have at least one row. */
    List<String> withRows(List<String> partitions);

    long lastWriteId();

    /** For each of the wanted partitions, the rows that were inserted and deleted after this write id. */
    Map<String, RecentWrites.Rows> writesAfter(long writeId, Predicate<String> partitions);

    Seals seals();

    /** Changes the seals under the ledger's lock, and returns the new ones. */
    Seals changeSeals(UnaryOperator<Seals> change);

    /** See {@link LateArrivals#of}. */
    Map<String, Long> lateArrivals(Seals seals);

    ProgressFiles progress();

    /** The Hive tables that the query reads, as they are now. */
    List<SourceStore> sources();

    /** The write ids of the transactional sources, now. */
    Map<String, IdSnapshot> sourcePositions();
}
