package dev.skep.core.plain;

import dev.skep.core.SkepException;
import dev.skep.core.batch.TargetTable;
import dev.skep.core.layout.PlainFiles;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.WriteEvents;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells the metastore's listeners of each commit to a plain table, at least once. If the commit's new files are no longer
 * known, as after a crash, the event says that the partition has been replaced, and lists all its files.
 */
final class PlainEvents {
    private static final Logger LOG = LoggerFactory.getLogger(PlainEvents.class);
    private static final String ANNOUNCED = "_announced";

    /** A commit that this process is making, and the files that were in its partitions before. */
    private record Expected(long sequence, List<String> partitions, boolean overwrite, Set<Path> earlier) {}

    private final MetastoreConnection metastore;
    private final Storage storage;
    private final TableName table;
    private final WriteEvents events;
    private @Nullable Expected expected;

    PlainEvents(MetastoreConnection metastore, Storage storage, TableName table) {
        this.metastore = metastore;
        this.storage = storage;
        this.table = table;
        this.events = new WriteEvents(metastore, storage, table);
    }

    /** Comes before the commit is decided. */
    void expect(long sequence, Map<String, Path> partitions, boolean overwrite) throws IOException {
        if (events.areWanted()) {
            Set<Path> earlier = new HashSet<>();
            for (Path location : overwrite ? List.<Path>of() : partitions.values()) {
                earlier.addAll(filesIn(location));
            }
            expected = new Expected(sequence, List.copyOf(partitions.keySet()), overwrite, earlier);
        }
    }

    /** Comes after the commit is finished. It never fails, since a job that failed now would be run again. */
    void announce(Path commit, Collection<String> locations) {
        Expected own = expected;
        expected = null;
        try {
            if (!events.areWanted() || storage.exists(new Path(commit, ANNOUNCED))) {
                return;
            }
            if (own != null && !commit.getName().equals(String.valueOf(own.sequence()))) {
                own = null;
            }
            TargetTable target = TargetTable.load(metastore, table);
            // A partition that is added later has an event of its own, which lists its files.
            Map<String, Path> partitions = own == null ? target.locateAll() : target.locate(own.partitions());
            for (Map.Entry<String, Path> partition : partitions.entrySet()) {
                if (locations.contains(partition.getValue().toString())) {
                    List<Path> files = new ArrayList<>(filesIn(partition.getValue()));
                    files.removeAll(own == null ? Set.<Path>of() : own.earlier());
                    events.ofInsert(partition.getKey(), files, own == null || own.overwrite());
                }
            }
            storage.write(new Path(commit, ANNOUNCED), new byte[0]);
        } catch (IOException | SkepException e) {
            LOG.warn("The metastore's listeners have not heard of a commit to {}: {}", table, e.getMessage());
        }
    }

    private List<Path> filesIn(Path location) throws IOException {
        return PlainFiles.list(storage, location).stream()
                .map(FileStatus::getPath)
                .toList();
    }
}
