package dev.skep.core.compact;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.layout.AcidDirectory;
import dev.skep.core.layout.AcidDirectory.Kind;
import dev.skep.core.layout.TableSnapshot;
import dev.skep.core.metastore.ClaimedCompaction;
import dev.skep.core.metastore.CompactionKind;
import dev.skep.core.metastore.CompactionQueue;
import dev.skep.core.metastore.HiveTransaction;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.TableLock;
import dev.skep.core.metastore.Tables;
import dev.skep.core.orc.AcidEvents;
import dev.skep.core.orc.OrcFiles;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.TableName;
import dev.skep.core.table.TableShape;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/**
 * Does what a compaction worker of Hive 4 does, by the same protocol. Its directories carry its
 * transaction's id, so no reader sees them before the commit. It deletes nothing from the table: the
 * metastore's cleaner does that, once no reader needs the old files.
 */
record OwnWorker(MetastoreConnection metastore, Storage storage, Path stagingRoot, MergeRunner runner) {
    private static final String NAME_PREFIX = "skep-txn";

    /** The transaction that the named worker depends on, if it is one of Skep's. */
    static OptionalLong transactionOf(String worker) {
        return worker.startsWith(NAME_PREFIX)
                ? OptionalLong.of(Long.parseLong(worker.substring(NAME_PREFIX.length())))
                : OptionalLong.empty();
    }

    /** Carries out the request that waits in the target's pool. Returns false if another took it first. */
    boolean work(CompactionTarget target) throws IOException {
        CompactionQueue queue = new CompactionQueue(metastore);
        try (HiveTransaction transaction = HiveTransaction.forCompacting(metastore, "compaction of " + target)) {
            transaction.lock(TableLock.toCompact(target.table().name()));
            Optional<ClaimedCompaction> claimed = queue.claim(target.pool(), NAME_PREFIX + transaction.id());
            if (claimed.isEmpty()) {
                return false;
            }
            if (!target.isThatOf(claimed.get())) {
                queue.giveBack(claimed.get());
                throw new SkepException(
                                ErrorCode.COMPACTION_FAILED,
                                "cannot compact " + target,
                                "The metastore handed out another request than the one in Skep's pool. That one is queued again.")
                        .withAdvice("Set the catalog's option 'compaction-worker' to 'hive'.");
            }
            try {
                compact(target, claimed.get(), transaction, queue);
            } catch (IOException | RuntimeException e) {
                try {
                    queue.fail(claimed.get(), String.valueOf(e.getMessage()));
                } catch (RuntimeException alsoFailed) {
                    e.addSuppressed(alsoFailed);
                }
                throw e;
            }
            transaction.commit();
            return true;
        }
    }

    private void compact(
            CompactionTarget target, ClaimedCompaction request, HiveTransaction transaction, CompactionQueue queue)
            throws IOException {
        TableName name = target.table().name();
        TableSnapshot snapshot = transaction.snapshot(name, transaction.committedTransactions());
        // After the snapshot, so that no file in it has a column that the merge would drop.
        HiveTable table = HiveTable.of(new Tables(metastore).get(name), metastore.version());
        TableShape.of(target.table()).requireSameTable(table);
        boolean major = request.kind() == CompactionKind.MAJOR;
        OptionalLong limit = new HistoryClaims(storage, table).highestFoldable();
        MergePlan plan = MergePlan.of(
                storage, target.location(), snapshot, major ? limit.orElse(Long.MAX_VALUE) : Long.MAX_VALUE);
        if (!major && limit.isPresent()) {
            plan = plan.withoutOldestMerge();
        }
        queue.begin(request, plan.writeIds().highWatermark(), transaction.id());
        if (plan.hasWork(major)) {
            String prefix = "compaction-" + target.pool() + "-";
            for (FileStatus entry : storage.listIfPresent(stagingRoot)) {
                // The queue admits one compaction of a partition at a time. Only a zombie can see a later one.
                String draft = entry.getPath().getName();
                if (draft.startsWith(prefix) && Long.parseLong(draft.substring(prefix.length())) < transaction.id()) {
                    storage.delete(entry.getPath());
                }
            }
            Path drafts = new Path(stagingRoot, prefix + transaction.id());
            try {
                merge(table, target, plan, major, drafts, transaction);
            } finally {
                storage.delete(drafts);
            }
        }
        queue.finish(request);
    }

    private void merge(
            HiveTable table,
            CompactionTarget target,
            MergePlan plan,
            boolean major,
            Path drafts,
            HiveTransaction transaction)
            throws IOException {
        AcidDirectory rowsName = plan.output(major ? Kind.BASE : Kind.DELTA, transaction.id());
        Path rows = new Path(drafts, rowsName.name());
        Path deletes = new Path(
                drafts, plan.output(Kind.DELETE_DELTA, transaction.id()).name());
        OrcFiles orc = new OrcFiles(storage, table);
        List<BucketMerge> merges = plan.merges(orc, major, rows, deletes);
        List<Path> outputs =
                merges.stream().allMatch(merge -> merge.deletes().isEmpty()) ? List.of(rows) : List.of(rows, deletes);
        for (Path directory : outputs) {
            AcidEvents.startDirectory(orc, directory);
        }
        runner.run(storage, table, merges);

        transaction.heartbeat();
        for (Path directory : outputs) {
            storage.publish(directory, new Path(target.location(), directory.getName()));
        }
    }
}
