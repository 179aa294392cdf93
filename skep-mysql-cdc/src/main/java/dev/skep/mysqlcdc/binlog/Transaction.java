package dev.skep.mysqlcdc.binlog;

import org.jspecify.annotations.Nullable;

/** A committed transaction or a DDL statement. Its events can be read once. */
public final class Transaction implements AutoCloseable {
    /** A table map, a row event or a statement. Its number counts all the events since BEGIN, which is 0. */
    public record Event(int number, RawEvent raw) {}

    private final BinlogPosition start;
    private final BinlogPosition end;
    private final @Nullable Gtids gtid;
    private final long second;
    private final EventBuffer events;

    Transaction(BinlogPosition start, BinlogPosition end, @Nullable Gtids gtid, long second, EventBuffer events) {
        this.start = start;
        this.end = end;
        this.gtid = gtid;
        this.second = second;
        this.events = events;
    }

    public BinlogPosition start() {
        return start;
    }

    public BinlogPosition end() {
        return end;
    }

    @Nullable
    Gtids gtid() {
        return gtid;
    }

    long second() {
        return second;
    }

    public @Nullable Event next() {
        return events.next();
    }

    @Override
    public void close() {
        events.close();
    }
}
