package dev.skep.mysqlcdc.binlog;

import java.nio.ByteBuffer;
import java.util.BitSet;

/** The binlog's ways to write numbers. Each method moves the buffer past what it reads. */
final class BinlogNumbers {
    private BinlogNumbers() {}

    static long littleEndian(ByteBuffer in, int length) {
        long value = 0;
        for (int i = 0; i < length; i++) {
            value |= (in.get() & 0xFFL) << (8 * i);
        }
        return value;
    }

    static long bigEndian(ByteBuffer in, int length) {
        long value = 0;
        for (int i = 0; i < length; i++) {
            value = value << 8 | (in.get() & 0xFF);
        }
        return value;
    }

    static int unsigned(ByteBuffer in, int length) {
        return Math.toIntExact(littleEndian(in, length));
    }

    static long packed(ByteBuffer in) {
        int first = unsigned(in, 1);
        return first < 252 ? first : littleEndian(in, first == 252 ? 2 : first == 253 ? 3 : 8);
    }

    static byte[] take(ByteBuffer in, int length) {
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }

    static void skip(ByteBuffer in, int length) {
        in.position(in.position() + length);
    }

    /** MySQL may set the bits that fill the last byte. */
    static BitSet bits(ByteBuffer in, int count) {
        BitSet bits = BitSet.valueOf(take(in, (count + 7) / 8));
        bits.clear(count, count + 8);
        return bits;
    }
}
