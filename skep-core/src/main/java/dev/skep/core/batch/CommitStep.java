package dev.skep.core.batch;

/** The points between which a commit changes something durable. Recovery must be right from each. */
public enum CommitStep {
    /** The transaction is open, has its write ids, and is on record. */
    OPENED,
    LOCKED,
    /** The partitions exist, and the metastore knows to clean them after an abort. */
    REGISTERED,
    /** The bucket files are complete, outside the table. */
    STAMPED,
    /** A directory has been moved into the table. Comes once for each. */
    PUBLISHED,
    /** The ledger's new row is in place. */
    MARKED,
    COMMITTED,
    /** The staged files are gone. */
    CLEANED
}
