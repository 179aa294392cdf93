package dev.skep.core.commit;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.batch.CommitSettings;
import dev.skep.core.batch.StagedFile;
import dev.skep.core.batch.Staging;
import dev.skep.core.batch.TargetTable;
import dev.skep.core.batch.WriteKind;
import dev.skep.core.key.MirrorStarts;
import dev.skep.core.key.TombstoneFiles;
import dev.skep.core.layout.PlainFiles;
import dev.skep.core.layout.SparkFiles;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Partitions;
import dev.skep.core.metastore.StaleStatistics;
import dev.skep.core.metastore.WriteEvents;
import dev.skep.core.plain.PlainCommits;
import dev.skep.core.read.RowFilter;
import dev.skep.core.read.TableParts;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionDefinition;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Empties partitions, by overwriting them with no rows. */
public final class Truncation {
    private static final Logger LOG = LoggerFactory.getLogger(Truncation.class);

    private Truncation() {}

    public static void of(HiveSettings hive, HiveTable table, Staging staging, Predicate<String> wanted) {
        boolean ownsFiles = !"true".equalsIgnoreCase(table.parameters().get("EXTERNAL"))
                || Boolean.parseBoolean(table.parameters().get("external.table.purge"));
        if (!ownsFiles) {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_OPERATION,
                            "cannot truncate %s, which is external".formatted(table.name()))
                    .withAdvice("If its files are the table's to delete, set 'external.table.purge'='true' on it.");
        }
        Storage storage = new Storage(hive);
        SparkFiles.requireNoStreamLog(storage, table);
        try (MetastoreConnection metastore = new MetastoreConnection(hive)) {
            List<String> all = new TableParts(metastore, table).names(RowFilter.ANY);
            List<String> names = all.stream().filter(wanted).toList();
            if (table.isTransactional()) {
                overwrite(hive, storage, table, staging, names);
                if (names.size() == all.size()) {
                    TombstoneFiles.forgetAll(storage, table);
                    new MirrorStarts(storage, table).forgetAll();
                }
            } else {
                new PlainCommits(storage, table, new Path(staging.root()), () -> {}).finishDecided();
                deleteFiles(metastore, storage, table, names);
            }
        } catch (IOException e) {
            throw Storage.failed("truncate " + table.name(), e);
        }
    }

    private static void overwrite(
            HiveSettings hive, Storage storage, HiveTable table, Staging staging, List<String> names)
            throws IOException {
        WriteKind kind = new WriteKind.Overwrite(WriteKind.USUAL_FILE_BYTES);
        try (Committer committer = new Committer(
                new CommitSettings(hive, table, staging, false, kind, step -> {}),
                UUID.randomUUID().toString())) {
            committer.startWithoutCheckpoints();
            StagedFile empty = staging.newEmptyFile(storage, table, "");
            names.forEach(name -> committer.add(new StagedFile(name, 0, empty.path(), 0)));
            committer.commitWholeInput();
        }
    }

    /** A partition in any format can be emptied so. */
    private static void deleteFiles(MetastoreConnection metastore, Storage storage, HiveTable table, List<String> names)
            throws IOException {
        TargetTable target = TargetTable.load(metastore, table.name());
        StaleStatistics statistics = StaleStatistics.ofPlain(metastore, table.name());
        if (table.isPartitioned()) {
            List<PartitionDefinition> partitions = new Partitions(metastore, table.name()).get(names);
            statistics.withdraw(partitions, partitions);
        } else {
            statistics.withdraw(target.definition());
        }
        Map<String, Path> locations = target.locate(names);
        for (Path location : locations.values()) {
            for (FileStatus entry : PlainFiles.entries(storage, location)) {
                storage.discard(entry.getPath(), table.parameters());
            }
        }
        try {
            WriteEvents events = new WriteEvents(metastore, storage, table.name());
            if (events.areWanted()) {
                for (String partition : locations.keySet()) {
                    events.ofInsert(partition, List.of(), true);
                }
            }
        } catch (SkepException e) {
            LOG.warn("The metastore's listeners have not heard of a TRUNCATE of {}: {}", table.name(), e.getMessage());
        }
    }
}
