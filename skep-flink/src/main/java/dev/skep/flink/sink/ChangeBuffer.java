package dev.skep.flink.sink;

import dev.skep.core.key.KeyRules;
import dev.skep.flink.compat.RowPacker;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Folds each key's changes into deletes and then at most one row, which do to any stored row what all the changes
 * would have done. It only saves work: the committer folds whatever reaches it by the same rules.
 */
final class ChangeBuffer {
    /** Roughly what a key costs beside its bytes. */
    private static final int OVERHEAD_BYTES = 400;

    private static final class Net {
        /** The one with the highest version. */
        @Nullable
        RowData delete;

        /** One without a version, in a table that has them. */
        @Nullable
        RowData deleteAny;

        @Nullable
        RowData row;

        /** The first half of an update. It deletes only if no second half follows, so that versions can judge that half. */
        @Nullable
        RowData retraction;
    }

    private final RowKeys keys;
    private final RowPacker packer;
    private final RowPacker keyPacker;
    private final boolean ofResult;
    private final Map<RowData, Net> changes = new LinkedHashMap<>();
    private long memory;

    ChangeBuffer(RowKeys keys, RowType rowType, KeyRules rules) {
        this.ofResult = rules.kind() == KeyRules.Kind.RESULT;
        this.keys = keys;
        this.packer = new RowPacker(rowType);
        this.keyPacker = new RowPacker(keys.type());
    }

    void add(RowData change) {
        RowData key = keys.key(change);
        Net net = changes.get(key);
        if (net == null) {
            net = new Net();
            changes.put(keyPacker.copy(key), net);
            memory += OVERHEAD_BYTES + keyPacker.sizeOf(key);
        } else if (change.getRowKind() == RowKind.UPDATE_BEFORE) {
            // The updates that are half here stay in the order in which they began.
            changes.remove(key);
            changes.put(keyPacker.copy(key), net);
        }
        memory -= bytesOf(net);
        if (change.getRowKind() == RowKind.UPDATE_AFTER) {
            net.retraction = null;
        }
        settle(net);
        switch (change.getRowKind()) {
            case INSERT, UPDATE_AFTER -> upsert(net, change);
            case UPDATE_BEFORE -> net.retraction = packer.copy(keys.bare(change));
            case DELETE -> delete(net, change);
        }
        memory += bytesOf(net);
    }

    private void settle(Net net) {
        if (net.retraction != null) {
            delete(net, net.retraction);
            net.retraction = null;
        }
    }

    private void upsert(Net net, RowData row) {
        if (net.row != null && keys.isOlder(row, net.row)) {
            return;
        }
        net.row = packer.copy(row);
        // Otherwise the delete still ends the stored row's other columns or its version, and may outrank this row.
        if (ofResult && !keys.hasVersions()) {
            net.delete = null;
        }
    }

    private void delete(Net net, RowData delete) {
        RowData row = net.row;
        if (keys.hasVersions() && keys.version(delete) == null) {
            net.deleteAny = packer.copy(keys.bare(delete));
            net.row = null;
            if (row != null && keys.version(row) != null) {
                // The key keeps the version of the row that has gone.
                delete(net, row);
            }
        } else if (row == null || !keys.isOlder(delete, row)) {
            net.row = null;
            if (net.delete == null || keys.isOlder(net.delete, delete)) {
                net.delete = packer.copy(keys.bare(delete));
            }
        }
    }

    private long bytesOf(Net net) {
        return bytesOf(net.delete) + bytesOf(net.deleteAny) + bytesOf(net.row) + bytesOf(net.retraction);
    }

    private long bytesOf(@Nullable RowData part) {
        return part == null ? 0 : packer.sizeOf(part);
    }

    long memory() {
        return memory;
    }

    void drainInto(StagingWriter writer) {
        settleOldest(changes.size());
        stageSettled(writer);
    }

    private void settleOldest(int count) {
        changes.values().stream().limit(count).forEach(net -> {
            memory -= bytesOf(net);
            settle(net);
            memory += bytesOf(net);
        });
    }

    /** Between checkpoints. Updates that are half here stay. If they fill half the budget, the oldest count as deletes. */
    void keepTo(long budget, StagingWriter writer) {
        if (memory > budget) {
            stageSettled(writer);
            while (memory > budget / 2 && changes.size() > 1) {
                settleOldest(changes.size() / 2);
                stageSettled(writer);
            }
        }
    }

    /** The deletes are staged first, because the committer takes files in order. */
    private void stageSettled(StagingWriter writer) {
        for (Net net : changes.values()) {
            if (net.delete != null && net.retraction == null) {
                writer.deleteKey(net.delete);
            }
            if (net.deleteAny != null && net.retraction == null) {
                writer.deleteKey(net.deleteAny);
            }
        }
        writer.stageAll();
        for (Iterator<Map.Entry<RowData, Net>> all = changes.entrySet().iterator(); all.hasNext(); ) {
            Map.Entry<RowData, Net> change = all.next();
            Net net = change.getValue();
            if (net.retraction == null) {
                if (net.row != null) {
                    writer.write(net.row);
                }
                memory -= OVERHEAD_BYTES + keyPacker.sizeOf(change.getKey()) + bytesOf(net);
                all.remove();
            }
        }
        writer.stageAll();
    }
}
