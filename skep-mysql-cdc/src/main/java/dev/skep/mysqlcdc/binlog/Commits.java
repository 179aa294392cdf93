package dev.skep.mysqlcdc.binlog;

import static dev.skep.mysqlcdc.SourceException.Code.SOURCE_UNREACHABLE;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.skep.mysqlcdc.server.Server;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Waits for commits that are in the binlog but not yet in the tables. A transaction owns its GTID, or counts as an
 * ongoing anonymous one, from before it is logged until queries see it. Any user may read both.
 */
public final class Commits {
    private static final Duration PAUSE = Duration.ofMillis(5);

    private final Server server;
    private final long began = System.nanoTime();

    private Commits(Server server) {
        this.server = server;
    }

    /** Returns when queries see every transaction before a position that the binlog has already reached. */
    public static void awaitVisible(Server server, BinlogPosition position) {
        Commits commits = new Commits(server);
        commits.awaitNumbered();
        commits.awaitAnonymous(position);
    }

    private void awaitNumbered() {
        Set<String> pending = owned();
        while (!pending.isEmpty()) {
            pause();
            pending.retainAll(owned());
        }
    }

    /** MySQL lists them as {@code uuid:number#thread:number#thread}. */
    private Set<String> owned() {
        String all = server.query("SELECT @@global.gtid_owned", row -> row.getString(1))
                .get(0);
        Set<String> owned = new HashSet<>(List.of(all.split("[:,\\s]", -1)));
        owned.removeIf(part -> !part.contains("#"));
        return owned;
    }

    /**
     * A busy server may never be without an ongoing commit. But commits end in the binlog's order, so one from before
     * the position would be ongoing together with all that were logged after it.
     */
    private void awaitAnonymous(BinlogPosition position) {
        boolean ordered = server.variable("binlog_order_commits").equals("ON")
                && server.variable("gtid_mode").startsWith("OFF");
        BinlogPosition counted = position;
        long later = 0;
        while (ongoing() > later) {
            pause();
            BinlogPosition end = BinlogPosition.end(server);
            if (ordered && counted.isBefore(end)) {
                later += countAnonymous(counted, end);
                counted = end;
            }
        }
    }

    private long ongoing() {
        return server.query("SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'", row -> row.getLong(2))
                .get(0);
    }

    private long countAnonymous(BinlogPosition from, BinlogPosition until) {
        long count = 0;
        try (TransactionReader reader = TransactionReader.statements(server, from, until)) {
            while (!reader.isFinished()) {
                try (Transaction transaction = reader.next()) {
                    count += transaction != null && transaction.gtid() == null ? 1 : 0;
                }
            }
        }
        return count;
    }

    private void pause() {
        if (System.nanoTime() - began > server.endpoint().timeout().toNanos()) {
            throw SOURCE_UNREACHABLE.error(
                    "MySQL at " + server.endpoint() + " has not finished its commits within 'connect.timeout'",
                    "The job must wait until the tables show all that is in the binlog.",
                    "Check whether MySQL waits for a semisynchronous replica. A busy server also needs gtid_mode = ON"
                            + " or binlog_order_commits = ON.");
        }
        Uninterruptibles.sleepUninterruptibly(PAUSE);
    }
}
