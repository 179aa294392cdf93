package dev.skep.mysqlcdc.binlog;

import static dev.skep.mysqlcdc.SourceException.Code.INVALID_OPTION;
import static dev.skep.mysqlcdc.SourceException.Code.RECORDS_LOST;
import static dev.skep.mysqlcdc.SourceException.Code.UNSUPPORTED_SOURCE;
import static dev.skep.mysqlcdc.SourceException.START_OVER;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.skep.mysqlcdc.SourceException;
import dev.skep.mysqlcdc.schema.MysqlTableName;
import dev.skep.mysqlcdc.server.Server;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads the binlog as committed transactions. Rows that were rolled back, to a savepoint or as an XA transaction, are
 * left out, and those of an XA transaction come at its commit. An event of an unknown type is an error.
 */
public final class TransactionReader implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMillis(50);
    private static final Duration PAUSE = Duration.ofMillis(20);

    /**
     * Events that change no row: a stop; the variables and files of a statement, which is judged by itself; a row
     * event's statement; and those of group replication.
     */
    private static final Set<Integer> WITHOUT_EFFECT = Set.of(3, 5, 9, 11, 13, 14, 17, 28, 29, 36, 37);

    private final Server server;
    private final BinlogPosition from;
    private final @Nullable BinlogPosition until;
    private final Predicate<MysqlTableName> wanted;
    private final boolean findsPrepared;
    private final boolean byGtids;
    private final Map<String, EventBuffer> prepared = new HashMap<>();

    private EventStream stream;
    private int pauses;
    private BinlogPosition position;
    private boolean started;
    private boolean noneBefore;
    private String nextFile = "";
    private long offset;
    private @Nullable Transaction committed;

    // The transaction that is being read.
    private final Map<Long, Boolean> wantedTables = new HashMap<>();
    private final Map<String, EventBuffer.Mark> savepoints = new HashMap<>();
    private EventBuffer events = new EventBuffer();
    private boolean open;
    private boolean begun;
    private boolean anonymous;
    private @Nullable Gtids gtid;
    private String xid = "";
    private int number;

    /** Follows the binlog up to a position, or without end. Row events are kept only for the wanted tables. */
    public static TransactionReader rows(
            Server server, BinlogPosition from, @Nullable BinlogPosition until, Predicate<MysqlTableName> wanted) {
        return new TransactionReader(server, from, until, wanted, true);
    }

    /** Reads a part of the binlog for its statements alone. */
    public static TransactionReader statements(Server server, BinlogPosition from, BinlogPosition until) {
        return new TransactionReader(server, from, until, table -> false, false);
    }

    private TransactionReader(
            Server server,
            BinlogPosition from,
            @Nullable BinlogPosition until,
            Predicate<MysqlTableName> wanted,
            boolean findsPrepared) {
        this.server = server;
        this.from = from;
        this.until = until;
        this.wanted = wanted;
        this.findsPrepared = findsPrepared;
        this.position = from;
        this.byGtids = History.needsGtids(server, from);
        this.stream = new EventStream(server, from, byGtids, until == null);
        try {
            while (!started) {
                RawEvent event = stream.poll(PATIENCE);
                if (event != null) {
                    take(event);
                }
            }
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** The position after the last transaction that was returned, or a later one with no transaction between. */
    public BinlogPosition position() {
        return position;
    }

    public boolean isFinished() {
        // The server does not send the transactions that it was told of by GTID, so the last offset may never come.
        return until != null && (!position.isBefore(until) || hasAllGtids(until));
    }

    private boolean hasAllGtids(BinlogPosition end) {
        return byGtids && !end.gtids().isEmpty() && position.gtids().containsAll(end.gtids());
    }

    /** Reads on to the end, and returns the position there. */
    BinlogPosition skipAll() {
        while (!isFinished()) {
            Transaction passed = next();
            if (passed != null) {
                passed.close();
            }
        }
        return position;
    }

    /** The next transaction, or null if none comes soon. */
    public @Nullable Transaction next() {
        return next(PATIENCE);
    }

    public @Nullable Transaction next(Duration patience) {
        while (committed == null && !isFinished()) {
            RawEvent event = poll(patience);
            if (event == null) {
                break;
            }
            take(event);
        }
        Transaction transaction = committed;
        committed = null;
        return transaction;
    }

    /**
     * With sync_binlog = 1, MySQL reports a position before it has synced the file that far, and sends only what is
     * synced. A stream that does not wait for more can then end short of that position, and is opened again.
     */
    private @Nullable RawEvent poll(Duration patience) {
        try {
            return stream.poll(patience);
        } catch (SourceException e) {
            boolean patient =
                    PAUSE.multipliedBy(pauses++).compareTo(server.endpoint().timeout()) < 0;
            if (until == null || !stream.hasEndedInGoodOrder() || !patient) {
                throw e;
            }
            stream.close();
            Uninterruptibles.sleepUninterruptibly(PAUSE);
            stream = new EventStream(server, position, History.needsGtids(server, position), false);
            return null;
        }
    }

    private void take(RawEvent event) {
        switch (event.type()) {
            case RawEvent.HEARTBEAT, RawEvent.HEARTBEAT_V2 -> {}
            case RawEvent.ROTATE -> {
                ByteBuffer in = event.body();
                offset = in.getLong();
                nextFile = new String(BinlogNumbers.take(in, in.remaining()), StandardCharsets.UTF_8);
            }
            case RawEvent.FORMAT_DESCRIPTION -> enterFile(event);
            default -> {
                moveTo(event.nextOffset());
                handle(event);
                if (!open && committed == null) {
                    position = here(position.gtids());
                }
            }
        }
    }

    private void enterFile(RawEvent description) {
        if (!started && !byGtids && from.created() != 0 && from.created() != description.second()) {
            throw History.replaced(
                    server, "Its file " + from.file() + " is not the one that the job read: the binlog was reset.");
        }
        started = true;
        reset();
        moveTo(description.nextOffset());
        Gtids gtids = server.hasGtids() ? position.gtids() : Gtids.NONE;
        position = new BinlogPosition(server.uuid(), nextFile, description.second(), offset, gtids, 0, 0);
    }

    /** A large transaction can take a file past the 4 GB that an event's header can count. */
    private void moveTo(long low32Bits) {
        if (low32Bits != 0) {
            offset += (low32Bits - offset) & 0xFFFF_FFFFL;
        }
    }

    private BinlogPosition here(Gtids gtids) {
        return at(offset, gtids);
    }

    private BinlogPosition at(long place, Gtids gtids) {
        return new BinlogPosition(position.server(), position.file(), position.created(), place, gtids, 0, 0);
    }

    private void handle(RawEvent event) {
        number++;
        switch (event.type()) {
            case RawEvent.GTID, RawEvent.ANONYMOUS_GTID, RawEvent.TAGGED_GTID -> {
                reset();
                // The server may have left out transactions before this one, which it was told of by GTID.
                position = at(offset - event.sizeInFile(), position.gtids());
                open = true;
                anonymous = event.type() == RawEvent.ANONYMOUS_GTID;
                if (event.type() == RawEvent.GTID) {
                    ByteBuffer in = event.body().position(1);
                    gtid = Gtids.parse(uuid(in) + ":" + in.getLong());
                }
            }
            case RawEvent.PREVIOUS_GTIDS -> learnGtids(event.body());
            case RawEvent.TRANSACTION_PAYLOAD -> Payload.unpack(event, this::handle);
            case RawEvent.QUERY, RawEvent.EXECUTE_LOAD_QUERY -> statement(event);
            case RawEvent.XID -> commit(event);
            case RawEvent.XA_PREPARE -> {
                boolean onePhase = event.body().get() != 0;
                if (!onePhase) {
                    prepared.put(xid, events);
                    events = new EventBuffer();
                }
                commit(event);
            }
            case RawEvent.TABLE_MAP -> {
                open = true;
                wantedTables.put(event.tableId(), wanted.test(TableMap.nameIn(event, server.ignoresCase())));
                keepIfWanted(event);
            }
            case RawEvent.WRITE_ROWS,
                    RawEvent.UPDATE_ROWS,
                    RawEvent.DELETE_ROWS,
                    RawEvent.WRITE_ROWS_V1,
                    RawEvent.UPDATE_ROWS_V1,
                    RawEvent.DELETE_ROWS_V1,
                    RawEvent.PARTIAL_UPDATE_ROWS -> keepIfWanted(event);
            case RawEvent.INCIDENT ->
                throw RECORDS_LOST.error(
                        "MySQL at " + server.endpoint() + " could not write some changes to its binlog",
                        "It logged an incident at " + position + ".",
                        START_OVER);
            default -> {
                if (!WITHOUT_EFFECT.contains(event.type()) && !event.isIgnorable()) {
                    throw UNSUPPORTED_SOURCE.error(
                            "the binlog of MySQL at " + server.endpoint() + " has an event of the unknown type "
                                    + event.type() + " after " + position,
                            "Skep reads the binlog of MySQL 5.7 to 8.4.");
                }
            }
        }
    }

    private static UUID uuid(ByteBuffer in) {
        return new UUID(BinlogNumbers.bigEndian(in, 8), BinlogNumbers.bigEndian(in, 8));
    }

    /** A job that began without GTIDs, or with only some, takes them up from the head of the next file. */
    private void learnGtids(ByteBuffer in) {
        long sources = in.getLong();
        boolean tagged = sources >>> 56 != 0;
        if (!server.hasGtids() || tagged) {
            return;
        }
        StringJoiner all = new StringJoiner(",");
        for (long source = 0; source < sources; source++) {
            StringBuilder ranges = new StringBuilder(uuid(in).toString());
            for (long left = in.getLong(); left > 0; left--) {
                ranges.append(':').append(in.getLong()).append('-').append(in.getLong() - 1);
            }
            all.add(ranges);
        }
        noneBefore = sources == 0;
        position = here(position.gtids().union(Gtids.parse(all.toString())));
    }

    private void keepIfWanted(RawEvent event) {
        Boolean keep = wantedTables.get(event.tableId());
        if (keep == null && !begun) {
            throw INVALID_OPTION.error(
                    from + " is in the middle of a transaction",
                    "Give a position at which SHOW BINLOG EVENTS lists a Gtid or Anonymous_Gtid event.");
        }
        if (keep != null && keep) {
            events.add(number, event);
        }
    }

    /** The server itself writes the statements that mark transactions, always in the same words. */
    private void statement(RawEvent event) {
        String sql = QueryEvent.of(event, server).sql();
        if (sql.equals("BEGIN") || sql.startsWith("XA START ")) {
            xid = sql.replace("XA START ", "");
            open = true;
            begun = true;
            number = 0;
        } else if (sql.equals("COMMIT")) {
            commit(event);
        } else if (sql.equals("ROLLBACK")) {
            replaceEvents(new EventBuffer());
            commit(event);
        } else if (sql.startsWith("SAVEPOINT ")) {
            savepoints.put(savepoint(sql.substring("SAVEPOINT ".length())), events.mark());
        } else if (sql.startsWith("ROLLBACK TO ")) {
            // A savepoint that was set before the first change is not logged.
            events.rollBackTo(savepoints.getOrDefault(
                    savepoint(sql.substring("ROLLBACK TO ".length())), new EventBuffer.Mark(0, 0, 0)));
        } else if (sql.startsWith("XA COMMIT ")) {
            String id = sql.substring("XA COMMIT ".length());
            EventBuffer known = prepared.remove(id);
            replaceEvents(known != null ? known : findsPrepared && !isKnown() ? findPrepared(id) : new EventBuffer());
            commit(event);
        } else if (sql.startsWith("XA ROLLBACK ")) {
            EventBuffer known = prepared.remove(sql.substring("XA ROLLBACK ".length()));
            if (known != null) {
                known.close();
            }
            commit(event);
        } else if (!sql.startsWith("XA END ")) {
            events.add(number, event);
            // MySQL 8 logs a CREATE TABLE ... SELECT as the start of the transaction that holds its rows.
            begun |= sql.startsWith("CREATE TABLE") && sql.endsWith(" START TRANSACTION");
            if (!begun) {
                commit(event);
            }
        }
    }

    private static String savepoint(String quoted) {
        return quoted.replaceAll("[`\"]", "").toLowerCase(Locale.ROOT);
    }

    /** Looks back for an XA transaction that was prepared before this reader's start. */
    private EventBuffer findPrepared(String id) {
        List<Server.BinlogFile> files = new ArrayList<>(server.binlogFiles());
        files.removeIf(file -> BinlogPosition.number(file.name()) > BinlogPosition.number(position.file()));
        BinlogPosition end = position;
        for (int i = files.size() - 1; i >= 0; i--) {
            BinlogPosition start = BinlogPosition.startOf(server, files.get(i).name());
            try (TransactionReader earlier = new TransactionReader(server, start, end, wanted, false)) {
                earlier.skipAll();
                EventBuffer found = earlier.prepared.remove(id);
                if (i == files.size() - 1) {
                    // These are all still undecided, and need no search of their own.
                    earlier.prepared
                            .entrySet()
                            .removeIf(other -> prepared.putIfAbsent(other.getKey(), other.getValue()) == null);
                }
                if (found != null) {
                    return found;
                }
            }
            end = start;
        }
        throw RECORDS_LOST.error(
                "MySQL at " + server.endpoint()
                        + " has committed an XA transaction whose rows it has purged from its binlog",
                "The commit is at " + position + ".",
                START_OVER);
    }

    private void replaceEvents(EventBuffer others) {
        events.close();
        events = others;
    }

    /** A server that was found by GTIDs can have transactions in another order than the one before it. */
    private boolean isKnown() {
        return gtid != null && from.gtids().containsAll(gtid);
    }

    private void commit(RawEvent last) {
        if (isKnown()) {
            replaceEvents(new EventBuffer());
        }
        Gtids gtids = anonymous ? Gtids.NONE : position.gtids();
        // A set that lacked the transactions before this one would have them sent again after a failover.
        noneBefore &= !anonymous;
        if (gtid != null && (!gtids.isEmpty() || noneBefore)) {
            gtids = gtids.union(gtid);
        }
        committed = new Transaction(position, here(gtids), gtid, last.second(), events);
        position = committed.end();
        events = new EventBuffer();
        reset();
    }

    private void reset() {
        replaceEvents(new EventBuffer());
        wantedTables.clear();
        savepoints.clear();
        open = false;
        begun = false;
        anonymous = false;
        gtid = null;
        number = 0;
    }

    @Override
    public void close() {
        stream.close();
        events.close();
        prepared.values().forEach(EventBuffer::close);
    }
}
