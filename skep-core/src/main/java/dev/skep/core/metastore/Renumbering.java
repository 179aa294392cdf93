package dev.skep.core.metastore;

import dev.skep.core.layout.AcidDirectory;
import dev.skep.core.table.HiveTable;
import java.util.List;

/**
 * Hive 4's REBALANCE gives rows new ids, under the same name that a major compaction's base has. Only the
 * metastore's history of compactions tells the two apart.
 */
public record Renumbering(MetastoreConnection metastore, HiveTable table) {
    /** How many of a partition's compactions the metastore remembers by default. */
    private static final int REMEMBERED = 3;

    /** False only if it is certain that no compaction from the given transaction on, up to the base's, changed an id. */
    public boolean isPossible(String partition, AcidDirectory base, long sinceTransaction) {
        if (base.compactor() == 0 || table.bucketing().isBucketed()) {
            return false;
        }
        List<CompactionEntry> since = new CompactionQueue(metastore)
                .of(table.name(), partition).stream()
                        .filter(entry -> entry.transaction() >= Math.min(sinceTransaction, base.compactor()))
                        .toList();
        return since.stream()
                        .anyMatch(entry ->
                                entry.kind() == CompactionKind.UNKNOWN || entry.kind() == CompactionKind.REBALANCE)
                || since.stream().noneMatch(entry -> entry.transaction() == base.compactor())
                || since.stream()
                                .filter(entry -> entry.state().equals("succeeded"))
                                .count()
                        >= REMEMBERED;
    }
}
