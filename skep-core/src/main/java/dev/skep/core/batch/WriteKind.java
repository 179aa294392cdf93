package dev.skep.core.batch;

import dev.skep.core.key.TableKey;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** How a statement's batches enter their partitions. */
public sealed interface WriteKind extends Serializable {
    long USUAL_FILE_BYTES = 128L << 20;

    static WriteKind append() {
        return new Append(USUAL_FILE_BYTES);
    }

    /** Whether a batch replaces what its partitions hold. */
    default boolean overwrites() {
        return false;
    }

    /** The table's key, if the commit heeds it. Its rules say whether rows replace others or must be unique. */
    default @Nullable TableKey key() {
        return null;
    }

    /** What the table held before the statement read it, if the statement reads its own table. */
    default @Nullable ReadBasis basis() {
        return null;
    }

    /** A write whose files Skep encodes. */
    sealed interface OfRows extends WriteKind {
        /** Staged files are joined up to this size, except in a full ACID table, which has one file to a bucket. */
        long fileBytes();
    }

    /** INSERT INTO. */
    sealed interface Insert extends OfRows {}

    /** Adds rows. */
    record Append(long fileBytes) implements Insert {}

    /** Each row replaces or deletes those that have its key. */
    record Upsert(long fileBytes, TableKey key) implements Insert {}

    /** INSERT OVERWRITE or TRUNCATE. With a basis, it fails if one of its partitions has been written to since. */
    record Overwrite(
            long fileBytes,
            @Nullable ReadBasis basis,
            @Nullable TableKey key) implements OfRows {
        /** An overwrite that does not read its table, and checks no key. */
        public Overwrite(long fileBytes) {
            this(fileBytes, null, null);
        }

        @Override
        public boolean overwrites() {
            return true;
        }
    }

    /** UPDATE, DELETE or MERGE, which name rows by their ids. It fails if one of those rows has gone. */
    record Edit(long fileBytes, ReadBasis basis, @Nullable TableKey key) implements OfRows {}

    /** The edit that refreshes a materialized table. It also fails if a partition that it adds to has been written to. */
    record Refresh(long fileBytes, ReadBasis basis) implements OfRows {}

    /**
     * The stream that keeps a materialized table current. It leaves sealed partitions alone.
     *
     * @param definition the id of the table's definition, to which the seals belong
     */
    record MaterializedStream(Insert insert, String definition) implements OfRows {
        @Override
        public long fileBytes() {
            return insert.fileBytes();
        }

        @Override
        public @Nullable TableKey key() {
            return insert.key();
        }
    }

    /** LOAD DATA. The files are the user's own, and keep their bytes and the endings of their names. */
    record Load(boolean overwrites) implements WriteKind {}
}
