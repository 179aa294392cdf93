package dev.skep.core.metastore;

import org.apache.hadoop.hive.metastore.api.CompactionType;
import org.jspecify.annotations.Nullable;

/** What a request in the metastore's queue of compactions asks for. */
public enum CompactionKind {
    MINOR,
    MAJOR,
    REBALANCE,
    ABORT_TXN_CLEANUP,
    /** A kind that only a later Hive has. */
    UNKNOWN;

    static CompactionKind fromThrift(@Nullable CompactionType type) {
        for (CompactionKind kind : values()) {
            if (kind.thrift() == type) {
                return kind;
            }
        }
        return UNKNOWN;
    }

    @Nullable
    CompactionType thrift() {
        return switch (this) {
            case MINOR -> CompactionType.MINOR;
            case MAJOR -> CompactionType.MAJOR;
            case REBALANCE -> CompactionType.REBALANCE;
            case ABORT_TXN_CLEANUP -> CompactionType.ABORT_TXN_CLEANUP;
            case UNKNOWN -> null;
        };
    }
}
