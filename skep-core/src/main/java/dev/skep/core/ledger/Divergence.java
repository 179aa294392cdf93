package dev.skep.core.ledger;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.batch.CommitPosition;
import dev.skep.core.table.TableName;

/** Says why a job's state and the ledger can disagree. */
public final class Divergence {
    private Divergence() {}

    public static SkepException ofFalseMarker(TableName table, TableName ledger, CommitAttempt attempt) {
        return new SkepException(
                ErrorCode.STATE_DIVERGED,
                "the ledger claims commit %d to %s, which never happened".formatted(attempt.sequence(), table),
                "Its committer was frozen until Hive had forgotten transaction %d.".formatted(attempt.transaction()),
                "The rows are still staged. To commit them, empty " + ledger + " with TRUNCATE TABLE in Hive, and"
                        + " restore each job that writes to the table with 'sink.accept-duplicates'='true'.");
    }

    public static SkepException of(TableName table, String ledger, CommitPosition expected, CommitPosition found) {
        String cause;
        if (found.sequence() < expected.sequence()) {
            cause = "The ledger " + ledger + " was dropped or put back, or this is another warehouse.";
        } else if (expected.equals(CommitPosition.START)) {
            cause = "The job has written before, and was started again without its checkpoint.";
        } else {
            cause = "The job was restored from an old savepoint, or a second job runs from the same one.";
        }
        return new SkepException(
                        ErrorCode.STATE_DIVERGED,
                        "cannot go on writing to %s without doubling or losing rows".formatted(table),
                        "The job's state ends at commit %d; the table has %s commit %d."
                                .formatted(
                                        expected.sequence(),
                                        found.sequence() == expected.sequence() ? "another" : "its",
                                        found.sequence()),
                        cause)
                .withAdvice("Restore the job's newest checkpoint. To go on regardless, add the hint"
                        + " /*+ OPTIONS('sink.accept-duplicates'='true') */.");
    }
}
