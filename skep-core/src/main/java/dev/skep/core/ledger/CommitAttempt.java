package dev.skep.core.ledger;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One try at committing a batch. It is put on record as the name of an empty file, which exists
 * whole or not at all, so that a successor can end its transaction and remove what it published.
 */
public record CommitAttempt(long transaction, long sequence, long writeId, long ledgerWriteId) {
    private static final Pattern NAME =
            Pattern.compile("txn(\\d+)_batch(\\d+)_write(\\d+)_ledger(\\d+)(\\.committing)?");

    public String name() {
        return "txn" + transaction + "_batch" + sequence + "_write" + writeId + "_ledger" + ledgerWriteId;
    }

    public static Optional<CommitAttempt> parse(String name) {
        Matcher match = NAME.matcher(name);
        return match.matches()
                ? Optional.of(new CommitAttempt(
                        Long.parseLong(match.group(1)),
                        Long.parseLong(match.group(2)),
                        Long.parseLong(match.group(3)),
                        Long.parseLong(match.group(4))))
                : Optional.empty();
    }
}
