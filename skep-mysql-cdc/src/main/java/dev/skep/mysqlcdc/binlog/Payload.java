package dev.skep.mysqlcdc.binlog;

import com.github.luben.zstd.ZstdInputStream;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** A transaction that was logged under {@code binlog_transaction_compression}. */
final class Payload {
    private static final int END_OF_FIELDS = 0;
    private static final int COMPRESSION = 2;
    private static final int ZSTD = 0;

    private Payload() {}

    static void unpack(RawEvent payload, Consumer<RawEvent> events) {
        ByteBuffer in = payload.body();
        boolean compressed = true;
        for (long field = BinlogNumbers.packed(in); field != END_OF_FIELDS; field = BinlogNumbers.packed(in)) {
            ByteBuffer value = RawEvent.littleEndian(BinlogNumbers.take(in, (int) BinlogNumbers.packed(in)));
            if (field == COMPRESSION) {
                compressed = BinlogNumbers.packed(value) == ZSTD;
            }
        }
        InputStream bytes = new ByteArrayInputStream(BinlogNumbers.take(in, in.remaining()));
        try (InputStream plain = compressed ? new BufferedInputStream(new ZstdInputStream(bytes)) : bytes) {
            for (byte[] header = plain.readNBytes(RawEvent.HEADER_LENGTH);
                    header.length > 0;
                    header = plain.readNBytes(RawEvent.HEADER_LENGTH)) {
                events.accept(new RawEvent(header, plain.readNBytes(RawEvent.bodyLength(header))));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
