package dev.skep.flink.sink;

import dev.skep.core.batch.StagedFile;
import dev.skep.core.commit.PartitionLimit;
import dev.skep.core.orc.RowId;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.upsert.NamedRows;
import dev.skep.flink.data.RowIdColumn;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.ThrowingConsumer;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sorts rows by partition and bucket, and stages them as files in the table's format.
 *
 * <p>An open file takes megabytes, so only one is ever open. Rows wait in buffers that share
 * one budget, and the fullest are written out when it is spent. Memory is therefore the same for one
 * partition as for thousands.
 */
final class StagingWriter {
    private static final Logger LOG = LoggerFactory.getLogger(StagingWriter.class);

    /** What a deleted row's id takes on the heap. */
    private static final int ID_BYTES = 48;

    private record Destination(String partition, int bucket, StagedFile.Content content) {}

    private final SinkPlan plan;
    private final WriterBudget budget;
    private final PartitionLimit partitionLimit;
    private final Storage storage;
    private final RowRouter router;
    private final Supplier<Draft> newDraft;
    private final Map<Destination, Draft> buffers = new HashMap<>();
    private final Map<String, List<RowId>> deletedIds = new HashMap<>();
    private final List<StagedFile> staged = new ArrayList<>();
    private final List<Path> unreported = new ArrayList<>();
    private long memory;
    private long files;
    private long bytes;
    private OptionalLong earliestCheckpoint = OptionalLong.empty();

    StagingWriter(SinkPlan plan) {
        HiveTable table = plan.table();
        this.plan = plan;
        this.partitionLimit = new PartitionLimit(plan.hive(), table.name());
        this.storage = new Storage(plan.hive());

        this.router = new RowRouter(table, plan.rowType());
        this.newDraft = Draft.of(storage, table, plan.rowType());
        this.budget = new WriterBudget(plan.bufferBytes());
    }

    void write(RowData row) {
        add(new Destination(router.partition(row), router.bucket(row), StagedFile.Content.ROWS), row);
    }

    /** The row holds a key and a version, and nothing else. */
    void deleteKey(RowData row) {
        add(new Destination(router.partition(row), 0, StagedFile.Content.DELETED_KEYS), row);
    }

    /** The row holds the key of one that a MERGE inserts, and nothing else. */
    void noteNewKey(RowData row) {
        add(new Destination(router.partition(row), 0, StagedFile.Content.NEW_KEYS), row);
    }

    void delete(RowIdColumn row) {
        deletedIds.computeIfAbsent(row.partition(), unused -> new ArrayList<>()).add(row.id());
        memory += ID_BYTES;
        keepToBudget();
    }

    private void add(Destination destination, RowData row) {
        Draft buffer = buffers.computeIfAbsent(destination, this::open);
        memory -= buffer.memory();
        try {
            buffer.add(row);
        } catch (IOException e) {
            throw Storage.failed("encode rows for " + plan.table().name(), e);
        }
        memory += buffer.memory();
        keepToBudget();
    }

    /** The committer holds all the writers to the limit too, but hears of their files only in the end. */
    private Draft open(Destination destination) {
        if (destination.content() == StagedFile.Content.ROWS) {
            partitionLimit.admit(destination.partition());
        }
        return newDraft.get();
    }

    private void keepToBudget() {
        if (memory > budget()) {
            stageFullestUntil(budget() / 2);
        }
    }

    long budget() {
        return budget.bytes();
    }

    long memory() {
        return memory;
    }

    /** Since it was made. */
    long stagedFiles() {
        return files;
    }

    long stagedBytes() {
        return bytes;
    }

    void stageAll() {
        stageFullestUntil(0);
    }

    /** Stages every waiting row, and hands over all the files made since the last call, in order. */
    List<StagedFile> flush() {
        stageAll();
        List<StagedFile> made = List.copyOf(staged);
        staged.clear();
        unreported.clear();
        partitionLimit.beginCommit();
        return made;
    }

    /** Files from now on belong to this checkpoint or a later one. */
    void expect(long checkpoint) {
        earliestCheckpoint = OptionalLong.of(checkpoint);
    }

    private void stageFullestUntil(long wantedMemory) {
        deletedIds.forEach((partition, ids) -> {
            stage(
                    new Destination(partition, 0, StagedFile.Content.DELETED_IDS),
                    ids.size(),
                    path -> NamedRows.stage(storage, ids, path));
            memory -= (long) ids.size() * ID_BYTES;
        });
        deletedIds.clear();
        List<Map.Entry<Destination, Draft>> fullestFirst = buffers.entrySet().stream()
                .map(Map.Entry::copyOf)
                .sorted(Comparator.comparingLong(entry -> -entry.getValue().memory()))
                .toList();
        for (Map.Entry<Destination, Draft> entry : fullestFirst) {
            if (memory <= wantedMemory) {
                return;
            }
            memory -= entry.getValue().memory();
            stage(entry.getKey(), entry.getValue().count(), entry.getValue()::writeTo);
            buffers.remove(entry.getKey());
        }
    }

    private void stage(Destination destination, long rows, ThrowingConsumer<Path, IOException> writing) {
        Path path = plan.staging().newFile(earliestCheckpoint);
        unreported.add(path);
        try {
            writing.accept(path);
            files++;
            bytes += storage.of(path).getFileStatus(path).getLen();
        } catch (IOException e) {
            throw Storage.failed("stage rows for " + plan.table().name() + " in " + path.getParent(), e);
        }
        staged.add(new StagedFile(
                destination.partition(), destination.bucket(), path.toString(), rows, destination.content()));
    }

    /** Deletes the files that no committer has heard of. */
    void discard() {
        budget.close();
        buffers.values().forEach(IOUtils::closeStream);
        for (Path path : unreported) {
            try {
                storage.delete(path);
            } catch (IOException e) {
                LOG.warn("Cannot delete the unused file {}: {}", path, e.toString());
            }
        }
    }
}
