package dev.skep.core.compact;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skep.core.metastore.ClaimedCompaction;
import dev.skep.core.metastore.CompactionGuard;
import dev.skep.core.table.HiveTable;
import java.util.UUID;
import org.apache.hadoop.fs.Path;

/**
 * One partition of a table, or a whole table without partitions.
 *
 * @param claimed a change stream needs its history, which Hive's worker would not keep
 */
record CompactionTarget(HiveTable table, String partition, Path location, boolean claimed) {
    /** The same in every process, so that one finds the request that another left. */
    String pool() {
        String name = table.name().qualified() + (partition.isEmpty() ? "" : "/" + partition);
        return "skep-" + UUID.nameUUIDFromBytes(name.getBytes(UTF_8));
    }

    boolean isSafeForHive() {
        return CompactionGuard.isSafeForHive(location.toString());
    }

    boolean isThatOf(ClaimedCompaction request) {
        return request.table().equals(table.name()) && request.partition().equals(partition);
    }

    @Override
    public String toString() {
        return partition.isEmpty() ? table.name().toString() : table.name() + "/" + partition;
    }
}
