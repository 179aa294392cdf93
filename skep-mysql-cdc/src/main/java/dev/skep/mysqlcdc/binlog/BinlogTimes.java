package dev.skep.mysqlcdc.binlog;

import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/** Spells the binlog's dates and times as MySQL does. No calendar is involved, so zero and invalid dates come through. */
final class BinlogTimes {
    private static final int MICROS_BITS = 24;

    private BinlogTimes() {}

    static String date(long stored) {
        return date(new StringBuilder(), stored >> 9, stored >> 5 & 15, stored & 31)
                .toString();
    }

    static String datetime(ByteBuffer in, int scale) {
        long seconds = BinlogNumbers.bigEndian(in, 5) - 0x80_0000_0000L;
        return packedDatetime((seconds << MICROS_BITS) + micros(in, scale), scale);
    }

    static String packedDatetime(long packed, int scale) {
        long seconds = packed >> MICROS_BITS;
        long month = seconds >> 22;
        StringBuilder text = date(new StringBuilder(), month / 13, month % 13, seconds >> 17 & 31);
        return clock(text.append(' '), seconds >> 12 & 31, seconds >> 6 & 63, seconds & 63, packed & 0xFF_FFFF, scale);
    }

    static String oldDatetime(long digits) {
        long day = digits / 1_000_000;
        return date(new StringBuilder(), day / 10_000, day / 100 % 100, day % 100) + " " + oldTime(digits % 1_000_000);
    }

    static String timestamp(ByteBuffer in, int scale) {
        return timestamp(BinlogNumbers.bigEndian(in, 4), micros(in, scale), scale);
    }

    static String timestamp(long second, long micros, int scale) {
        if (second == 0) {
            return packedDatetime(micros, scale);
        }
        LocalDateTime time = LocalDateTime.ofEpochSecond(second, 0, ZoneOffset.UTC);
        StringBuilder text = date(new StringBuilder(), time.getYear(), time.getMonthValue(), time.getDayOfMonth());
        return clock(text.append(' '), time.getHour(), time.getMinute(), time.getSecond(), micros, scale);
    }

    /** The whole value, with its fraction, is one signed number with its highest bit flipped. */
    static String time(ByteBuffer in, int scale) {
        int fractionBytes = (scale + 1) / 2;
        long signed = BinlogNumbers.bigEndian(in, 3 + fractionBytes) - (0x80_0000L << (8 * fractionBytes));
        long magnitude = Math.abs(signed);
        long fraction = magnitude & ((1L << (8 * fractionBytes)) - 1);
        long packed = (magnitude >> (8 * fractionBytes) << MICROS_BITS) + fraction * unit(fractionBytes);
        return packedTime(signed < 0 ? -packed : packed, scale);
    }

    static String packedTime(long packed, int scale) {
        long magnitude = Math.abs(packed);
        long seconds = magnitude >> MICROS_BITS;
        return clock(sign(packed), seconds >> 12, seconds >> 6 & 63, seconds & 63, magnitude & 0xFF_FFFF, scale);
    }

    static String oldTime(long signed) {
        long digits = Math.abs(signed);
        return clock(sign(signed), digits / 10_000, digits / 100 % 100, digits % 100, 0, 0);
    }

    private static StringBuilder sign(long value) {
        return new StringBuilder(value < 0 ? "-" : "");
    }

    private static long micros(ByteBuffer in, int scale) {
        int bytes = (scale + 1) / 2;
        return BinlogNumbers.bigEndian(in, bytes) * unit(bytes);
    }

    private static long unit(int fractionBytes) {
        return fractionBytes == 1 ? 10_000 : fractionBytes == 2 ? 100 : 1;
    }

    private static StringBuilder date(StringBuilder text, long year, long month, long day) {
        pad(text, year, 4).append('-');
        pad(text, month, 2).append('-');
        return pad(text, day, 2);
    }

    private static String clock(StringBuilder text, long hour, long minute, long second, long micros, int scale) {
        pad(text, hour, 2).append(':');
        pad(text, minute, 2).append(':');
        pad(text, second, 2);
        if (scale > 0) {
            pad(text.append('.'), micros, 6).setLength(text.length() - 6 + scale);
        }
        return text.toString();
    }

    private static StringBuilder pad(StringBuilder text, long value, int width) {
        String digits = Long.toString(value);
        return text.append("0".repeat(Math.max(0, width - digits.length()))).append(digits);
    }
}
