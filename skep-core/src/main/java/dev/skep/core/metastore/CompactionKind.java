package dev.skep.core.metastore;

import org.apache.hadoop.hive.metastore.api.CompactionType;
import org.jspecify.annotations.Nullable;

/** What a request in the metastore's queue of compactions asks for. */
public enum CompactionKind {
    MINOR(CompactionType.MINOR),
    MAJOR(CompactionType.MAJOR),
    REBALANCE(CompactionType.REBALANCE),
    ABORT_TXN_CLEANUP(CompactionType.ABORT_TXN_CLEANUP),
    /** A kind that only a later Hive has. */
    UNKNOWN(null);

    private final @Nullable CompactionType thrift;

    CompactionKind(@Nullable CompactionType thrift) {
        this.thrift = thrift;
    }

    static CompactionKind fromThrift(@Nullable CompactionType type) {
        for (CompactionKind kind : values()) {
            if (kind.thrift == type) {
                return kind;
            }
        }
        return UNKNOWN;
    }

    @Nullable
    CompactionType thrift() {
        return thrift;
    }
}
