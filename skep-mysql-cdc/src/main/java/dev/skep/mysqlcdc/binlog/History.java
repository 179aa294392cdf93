package dev.skep.mysqlcdc.binlog;

import static dev.skep.mysqlcdc.SourceException.Code.RECORDS_LOST;
import static dev.skep.mysqlcdc.SourceException.Code.SOURCE_REPLACED;
import static dev.skep.mysqlcdc.SourceException.START_OVER;

import dev.skep.mysqlcdc.SourceException;
import dev.skep.mysqlcdc.server.Server;
import dev.skep.mysqlcdc.server.Server.BinlogFile;
import java.time.Instant;
import java.util.List;

/** Finds positions in the binlog that a server has now. */
public final class History {
    private History() {}

    /**
     * Checks that the server can go on from a position without a gap.
     *
     * @return whether it must be asked by GTIDs, and not by file and offset
     */
    static boolean needsGtids(Server server, BinlogPosition from) {
        boolean numbered = server.hasGtids() && !from.gtids().isEmpty();
        boolean known = !from.server().isEmpty();
        if (known && !from.server().equals(server.uuid())) {
            if (!numbered || from.isWithinTransaction()) {
                throw replaced(
                        server,
                        "It has the server_uuid " + server.uuid() + ", and the job read from " + from.server()
                                + ". A job can follow a failover only by GTIDs, and between two transactions.");
            }
            checkGtids(server, from);
            return true;
        }
        if (from.file().isEmpty() || (!known && numbered && !from.isWithinTransaction())) {
            checkGtids(server, from);
            return true;
        }
        List<BinlogFile> files = server.binlogFiles();
        for (BinlogFile file : files) {
            if (file.name().equals(from.file())) {
                if (file.size() < from.offset()) {
                    throw replaced(
                            server,
                            "The job has read up to " + from + ", but that file has only " + file.size() + " bytes.");
                }
                return false;
            }
        }
        if (BinlogPosition.number(from.file())
                >= BinlogPosition.number(files.get(0).name())) {
            throw replaced(server, "The job has read up to " + from + ", and the server has no such file.");
        }
        if (!numbered) {
            throw lost(server, from.toString());
        }
        checkGtids(server, from);
        return true;
    }

    private static void checkGtids(Server server, BinlogPosition from) {
        String executed = server.executedGtids();
        if (!Gtids.parse(executed).containsAll(from.gtids())) {
            throw replaced(server, "It lacks some of the transactions that the job has read: " + from.gtids() + ".");
        }
        String purged = server.query("SELECT @@global.gtid_purged", row -> row.getString(1))
                .get(0);
        if (!from.gtids().containsAll(Gtids.parse(purged))) {
            throw lost(server, from.toString());
        }
        if (Gtids.hasTags(executed)) {
            throw replaced(server, "It has GTIDs with tags, and a job cannot find its place by those.");
        }
    }

    static SourceException replaced(Server server, String why) {
        return SOURCE_REPLACED.error(
                "MySQL at " + server.endpoint() + " does not have the binlog that the job was reading",
                why,
                "If the address leads to the wrong server, put that right. Otherwise the job must start over.",
                START_OVER);
    }

    private static SourceException lost(Server server, String from) {
        return RECORDS_LOST.error(
                "MySQL at " + server.endpoint() + " has purged a part of its binlog that the job has not read",
                "The job needs it from " + from + ", and it now begins with "
                        + server.binlogFiles().get(0).name() + ".",
                START_OVER,
                "To prevent this, make binlog_expire_logs_seconds longer than any pause of the job.");
    }

    public static BinlogPosition latest(Server server) {
        BinlogPosition first = BinlogPosition.end(server);
        if (!server.hasGtids()) {
            return first;
        }
        Commits.awaitVisible(server, first);
        BinlogPosition second = BinlogPosition.end(server);
        try (TransactionReader reader = TransactionReader.statements(server, first, second)) {
            return reader.skipAll().withGtidsOf(second);
        }
    }

    public static BinlogPosition earliest(Server server) {
        return BinlogPosition.startOf(server, server.binlogFiles().get(0).name());
    }

    /** The position before the first transaction that was committed in the given second or later. */
    public static BinlogPosition at(Server server, long second) {
        List<BinlogFile> files = server.binlogFiles();
        BinlogPosition end = BinlogPosition.end(server);
        for (int i = files.size() - 1; i >= 0; i--) {
            BinlogPosition start = BinlogPosition.startOf(server, files.get(i).name());
            try (TransactionReader reader = TransactionReader.statements(server, start, end)) {
                if (reader.position().created() >= second && (i > 0 || BinlogPosition.number(start.file()) > 1)) {
                    continue;
                }
                while (!reader.isFinished()) {
                    try (Transaction transaction = reader.next()) {
                        if (transaction != null && transaction.second() >= second) {
                            return transaction.start();
                        }
                    }
                }
                return reader.position();
            }
        }
        throw lost(server, Instant.ofEpochSecond(second).toString());
    }
}
