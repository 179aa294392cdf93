package dev.skep.mysqlcdc.binlog;

import dev.skep.mysqlcdc.schema.StatementSettings;
import dev.skep.mysqlcdc.server.Server;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** A statement in the binlog, with the settings of the session that ran it. */
public record QueryEvent(String sql, StatementSettings session) {
    private static final int LOAD_FIELDS_LENGTH = 13;

    public static QueryEvent of(RawEvent event, Server server) {
        ByteBuffer in = event.body();
        BinlogNumbers.skip(in, 8);
        int databaseLength = BinlogNumbers.unsigned(in, 1);
        BinlogNumbers.skip(in, 2);
        int statusLength = BinlogNumbers.unsigned(in, 2);
        BinlogNumbers.skip(in, event.type() == RawEvent.EXECUTE_LOAD_QUERY ? LOAD_FIELDS_LENGTH : 0);
        ByteBuffer status = RawEvent.littleEndian(BinlogNumbers.take(in, statusLength));
        String database = new String(BinlogNumbers.take(in, databaseLength), StandardCharsets.UTF_8);
        BinlogNumbers.skip(in, 1);

        long sqlMode = 0;
        int collation = 0;
        boolean plainTimestamps = true;
        while (status.hasRemaining()) {
            switch (status.get()) {
                case 0, 3, 10 -> BinlogNumbers.skip(status, 4);
                case 1 -> sqlMode = status.getLong();
                case 4 -> collation = (int) (BinlogNumbers.littleEndian(status, 6) & 0xFFFF);
                case 5, 6 -> BinlogNumbers.skip(status, BinlogNumbers.unsigned(status, 1));
                case 7, 8 -> BinlogNumbers.skip(status, 2);
                case 9 -> BinlogNumbers.skip(status, 8);
                case 11 -> {
                    BinlogNumbers.skip(status, BinlogNumbers.unsigned(status, 1));
                    BinlogNumbers.skip(status, BinlogNumbers.unsigned(status, 1));
                }
                case 12 -> skipDatabases(status);
                case 13 -> BinlogNumbers.skip(status, 3);
                case 16 -> plainTimestamps = status.get() != 0;
                // The variables come in the order of their codes' age, and no later one matters here.
                default -> status.position(status.limit());
            }
        }
        return new QueryEvent(
                server.decodeStatement(BinlogNumbers.take(in, in.remaining()), collation),
                new StatementSettings(database, sqlMode, plainTimestamps, server.ignoresCase()));
    }

    private static void skipDatabases(ByteBuffer status) {
        int count = BinlogNumbers.unsigned(status, 1);
        // 254 stands for too many to list.
        for (int left = count == 254 ? 0 : count; left > 0; ) {
            left -= status.get() == 0 ? 1 : 0;
        }
    }
}
