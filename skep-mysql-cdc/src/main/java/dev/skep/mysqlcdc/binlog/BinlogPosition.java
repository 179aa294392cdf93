package dev.skep.mysqlcdc.binlog;

import dev.skep.mysqlcdc.server.Server;
import java.util.Comparator;

/**
 * A point in a server's history: everything before it has been read.
 *
 * @param server the uuid of the server that has the file, or "" if unknown
 * @param file "" if only the GTIDs are known
 * @param created the second at which the file was begun, or 0 if unknown. It tells files of one name apart
 * @param gtids the transactions before this point, or none if the server does not number them
 * @param event within the transaction that starts here: how many of its events have been read, counting BEGIN
 * @param row how many rows of the next event have been read
 */
public record BinlogPosition(String server, String file, long created, long offset, Gtids gtids, int event, int row) {
    /** Where a file's first event starts. */
    public static final long FIRST_EVENT = 4;

    private static final Comparator<BinlogPosition> IN_FILES = Comparator.comparingLong(
                    (BinlogPosition position) -> number(position.file))
            .thenComparingLong(BinlogPosition::offset);

    public static BinlogPosition end(Server server) {
        // Asked for first, so that the set has no transaction from after the offset.
        Gtids gtids = server.hasGtids() ? Gtids.parse(server.executedGtids()) : Gtids.NONE;
        Server.BinlogStatus status = server.binlogStatus();
        return new BinlogPosition(server.uuid(), status.file(), 0, status.position(), gtids, 0, 0);
    }

    public static BinlogPosition startOf(Server server, String file) {
        return new BinlogPosition(server.uuid(), file, 0, FIRST_EVENT, Gtids.NONE, 0, 0);
    }

    /** The number at the end of a binlog file's name. */
    public static long number(String file) {
        String digits = file.substring(file.lastIndexOf('.') + 1);
        return digits.isEmpty() || !digits.chars().allMatch(Character::isDigit) ? 0 : Long.parseLong(digits);
    }

    /**
     * This position with the GTIDs of an earlier one as well. The server lists a transaction among its GTIDs a moment
     * after it has logged it, so the set of {@link #end} can lack some that come before its offset.
     */
    public BinlogPosition withGtidsOf(BinlogPosition earlier) {
        return gtids.isEmpty()
                ? this
                : new BinlogPosition(server, file, created, offset, gtids.union(earlier.gtids), event, row);
    }

    public BinlogPosition within(int events, int rows) {
        return new BinlogPosition(server, file, created, offset, gtids, events, rows);
    }

    public boolean isWithinTransaction() {
        return event != 0 || row != 0;
    }

    public boolean isBefore(BinlogPosition other) {
        if (!server.equals(other.server) && !gtids.isEmpty() && !other.gtids.isEmpty()) {
            return !gtids.containsAll(other.gtids);
        }
        // After a reset of the binlog, a later file has a lower number.
        if (created != 0 && other.created != 0 && created != other.created) {
            return created < other.created;
        }
        return IN_FILES.compare(this, other) < 0;
    }

    /** Whether a row of a transaction comes before this point. */
    public boolean covers(Transaction transaction, int inEvent, int inRow) {
        BinlogPosition start = transaction.start();
        BinlogPosition end = transaction.end();
        boolean sameServer = server.equals(end.server);
        if ((sameServer || server.isEmpty())
                && isWithinTransaction()
                && file.equals(end.file)
                && start.offset <= offset
                && offset < end.offset) {
            return inEvent < event || (inEvent == event && inRow < row);
        }
        Gtids gtid = transaction.gtid();
        if (!sameServer && gtid != null && !gtids.isEmpty()) {
            return gtids.containsAll(gtid);
        }
        return (sameServer || server.isEmpty()) && IN_FILES.compare(end, this) <= 0;
    }

    @Override
    public String toString() {
        return file.isEmpty() ? "the GTIDs " + gtids : file + ":" + offset;
    }
}
