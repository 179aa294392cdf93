package dev.skep.mysqlcdc.binlog;

import com.github.shyiko.mysql.binlog.event.EventData;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** An event as the binlog has it, without its checksum. */
public final class RawEvent implements EventData {
    static final int HEADER_LENGTH = 19;

    static final int QUERY = 2;
    static final int ROTATE = 4;
    static final int FORMAT_DESCRIPTION = 15;
    static final int XID = 16;
    static final int EXECUTE_LOAD_QUERY = 18;
    static final int TABLE_MAP = 19;
    static final int WRITE_ROWS_V1 = 23;
    static final int UPDATE_ROWS_V1 = 24;
    static final int DELETE_ROWS_V1 = 25;
    static final int INCIDENT = 26;
    static final int HEARTBEAT = 27;
    static final int WRITE_ROWS = 30;
    static final int UPDATE_ROWS = 31;
    static final int DELETE_ROWS = 32;
    static final int GTID = 33;
    static final int ANONYMOUS_GTID = 34;
    static final int PREVIOUS_GTIDS = 35;
    static final int XA_PREPARE = 38;
    static final int PARTIAL_UPDATE_ROWS = 39;
    static final int TRANSACTION_PAYLOAD = 40;
    static final int HEARTBEAT_V2 = 41;
    static final int TAGGED_GTID = 42;

    private static final long serialVersionUID = 1L;
    private static final int IGNORABLE = 0x80;

    private final byte[] header;
    private final byte[] body;

    RawEvent(byte[] header, byte[] body) {
        this.header = header;
        this.body = body;
    }

    static int bodyLength(byte[] header) {
        return littleEndian(header).getInt(9) - HEADER_LENGTH;
    }

    static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    int type() {
        return header[4] & 0xFF;
    }

    public long second() {
        return Integer.toUnsignedLong(littleEndian(header).getInt(0));
    }

    /** The low 32 bits of the next event's offset, or 0 for an event that the server made up for this connection. */
    long nextOffset() {
        return Integer.toUnsignedLong(littleEndian(header).getInt(13));
    }

    /** With its header and checksum. */
    long sizeInFile() {
        return Integer.toUnsignedLong(littleEndian(header).getInt(9));
    }

    boolean isIgnorable() {
        return (header[17] & IGNORABLE) != 0;
    }

    public boolean isStatement() {
        return type() == QUERY || type() == EXECUTE_LOAD_QUERY;
    }

    public boolean isTableMap() {
        return type() == TABLE_MAP;
    }

    public int length() {
        return body.length;
    }

    ByteBuffer header() {
        return littleEndian(header);
    }

    ByteBuffer body() {
        return littleEndian(body);
    }

    /** The number by which a table map and its row events refer to a table. */
    public long tableId() {
        return BinlogNumbers.littleEndian(body(), 6);
    }
}
