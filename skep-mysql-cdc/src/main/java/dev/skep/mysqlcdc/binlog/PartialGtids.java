package dev.skep.mysqlcdc.binlog;

import dev.skep.mysqlcdc.server.Server;
import java.util.Optional;

/**
 * Completes the GTIDs of a position that Flink CDC stored, or that a user gave. A job of Flink CDC that began within the
 * binlog lists only the transactions that it has read, and its offset can lie after the GTID of its transaction.
 */
public final class PartialGtids {
    private PartialGtids() {}

    public static BinlogPosition complete(Server server, BinlogPosition stored) {
        if (!stored.server().isEmpty() || stored.gtids().isEmpty() || !server.hasGtids()) {
            return stored;
        }
        return findInFile(server, stored)
                .orElseGet(() -> new BinlogPosition(
                        stored.server(),
                        stored.file(),
                        stored.created(),
                        stored.offset(),
                        stored.gtids().withEarlierOf(Gtids.parse(server.executedGtids())),
                        stored.event(),
                        stored.row()));
    }

    /** Empty unless the server has the file, and the GTIDs at the offset show that it is the same file. */
    private static Optional<BinlogPosition> findInFile(Server server, BinlogPosition stored) {
        if (server.binlogFiles().stream()
                .noneMatch(file -> file.name().equals(stored.file()) && file.size() >= stored.offset())) {
            return Optional.empty();
        }
        BinlogPosition head = BinlogPosition.startOf(server, stored.file());
        BinlogPosition until = new BinlogPosition(server.uuid(), stored.file(), 0, stored.offset(), Gtids.NONE, 0, 0);
        BinlogPosition found = head;
        boolean lastWasRead = false;
        try (TransactionReader reader = TransactionReader.statements(server, head, until)) {
            while (!reader.isFinished()) {
                try (Transaction transaction = reader.next()) {
                    if (transaction == null) {
                        continue;
                    }
                    if (transaction.end().offset() <= stored.offset()) {
                        Gtids gtid = transaction.gtid();
                        lastWasRead = gtid != null && stored.gtids().containsAll(gtid);
                        found = transaction.end();
                    } else if (stored.isWithinTransaction()
                            && transaction.end().gtids().containsAll(stored.gtids())) {
                        return Optional.of(transaction.start().within(stored.event(), stored.row()));
                    }
                }
            }
        }
        return lastWasRead && !stored.isWithinTransaction() && found.gtids().containsAll(stored.gtids())
                ? Optional.of(found)
                : Optional.empty();
    }
}
