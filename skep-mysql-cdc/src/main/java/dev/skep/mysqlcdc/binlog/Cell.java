package dev.skep.mysqlcdc.binlog;

import com.github.shyiko.mysql.binlog.event.deserialization.AbstractRowsEventDataDeserializer;
import dev.skep.mysqlcdc.schema.ColumnType;
import dev.skep.mysqlcdc.schema.ColumnType.Kind;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * How one column is stored in a row event.
 *
 * @param width the bytes of a value, or those of the length before it if it varies
 * @param old whether it is a time in the format of MySQL 5.5
 */
record Cell(Kind kind, int width, boolean varies, int size, int scale, boolean old) {
    private static final int TYPED_ARRAY = 20;
    private static final int VARCHAR = 15;

    /** Reads the metadata of a column whose type has this code. */
    static Cell of(int code, ByteBuffer metadata) {
        return switch (code) {
            case 1 -> fixed(Kind.INTEGER, 1);
            case 2 -> fixed(Kind.INTEGER, 2);
            case 9 -> fixed(Kind.INTEGER, 3);
            case 3 -> fixed(Kind.INTEGER, 4);
            case 8 -> fixed(Kind.INTEGER, 8);
            case 4 -> fixed(Kind.FLOAT, metadata.get());
            case 5 -> fixed(Kind.DOUBLE, metadata.get());
            case 13 -> fixed(Kind.YEAR, 1);
            case 10, 14 -> fixed(Kind.DATE, 3);
            case 7 -> new Cell(Kind.TIMESTAMP, 4, false, 0, 0, true);
            case 11 -> new Cell(Kind.TIME, 3, false, 0, 0, true);
            case 12 -> new Cell(Kind.DATETIME, 8, false, 0, 0, true);
            case 17 -> time(Kind.TIMESTAMP, 4, metadata.get());
            case 18 -> time(Kind.DATETIME, 5, metadata.get());
            case 19 -> time(Kind.TIME, 3, metadata.get());
            case 16 -> fixed(Kind.BIT, (metadata.get() + 7) / 8 + metadata.get());
            case 246 -> decimal(metadata.get(), metadata.get());
            case VARCHAR -> string(Kind.VARCHAR, BinlogNumbers.unsigned(metadata, 2));
            case 254 -> fixedString(BinlogNumbers.unsigned(metadata, 1), BinlogNumbers.unsigned(metadata, 1));
            case 245 -> varying(Kind.JSON, metadata.get());
            case 252 -> varying(Kind.BLOB, metadata.get());
            case 255 -> varying(Kind.GEOMETRY, metadata.get());
            // The hidden column of a multi-valued index.
            case TYPED_ARRAY -> {
                int element = BinlogNumbers.unsigned(metadata, 1);
                BinlogNumbers.skip(
                        metadata, element == VARCHAR ? 3 : element == 246 ? 2 : element >= 17 && element <= 19 ? 1 : 0);
                yield varying(Kind.JSON, 4);
            }
            default -> throw new IllegalArgumentException("a column has the unknown type " + code);
        };
    }

    private static Cell fixed(Kind kind, int width) {
        return new Cell(kind, width, false, 0, 0, false);
    }

    private static Cell varying(Kind kind, int width) {
        return new Cell(kind, width, true, 0, 0, false);
    }

    private static Cell time(Kind kind, int width, int scale) {
        return new Cell(kind, width + (scale + 1) / 2, false, 0, scale, false);
    }

    private static Cell decimal(int size, int scale) {
        return new Cell(Kind.DECIMAL, decimalBytes(size - scale) + decimalBytes(scale), false, size, scale, false);
    }

    private static int decimalBytes(int digits) {
        return digits / 9 * 4 + (digits % 9 + 1) / 2;
    }

    private static Cell string(Kind kind, int longest) {
        return new Cell(kind, longest < 256 ? 1 : 2, true, longest, 0, false);
    }

    /** The real type's code also holds the two high bits of a CHAR's length. */
    private static Cell fixedString(int real, int length) {
        return switch (real) {
            case 247 -> fixed(Kind.ENUM, length);
            case 248 -> fixed(Kind.SET, length);
            default -> string(Kind.CHAR, length | ((real & 0x30) ^ 0x30) << 4);
        };
    }

    boolean stores(ColumnType type) {
        return switch (type.kind()) {
            case INTEGER -> kind == Kind.INTEGER && width == type.size();
            case DECIMAL -> kind == Kind.DECIMAL && size == type.size() && scale == type.scale();
            case DATETIME, TIMESTAMP, TIME -> kind == type.kind() && scale == type.scale();
            case BINARY -> kind == Kind.CHAR && size == type.size();
            // Outside strict mode, MySQL makes a TEXT of a VARCHAR that is too long.
            case VARCHAR, VARBINARY -> kind == Kind.VARCHAR || (kind == Kind.BLOB && type.size() > 16_383);
            case TEXT -> kind == Kind.BLOB;
            default -> kind == type.kind();
        };
    }

    /** Returns the stored bytes of the next value, and moves past them. */
    ByteBuffer next(ByteBuffer row) {
        int length = varies ? BinlogNumbers.unsigned(row, width) : width;
        ByteBuffer value = row.slice(row.position(), length);
        BinlogNumbers.skip(row, length);
        return value;
    }

    /** The value, in the class that {@link Kind} names. */
    Object decode(ByteBuffer in, ColumnType type, JsonText json) {
        return switch (kind) {
            case INTEGER -> {
                long bits = BinlogNumbers.littleEndian(in, width);
                int unused = Long.SIZE - 8 * width;
                yield type.unsigned() ? unsigned(bits) : (Object) (bits << unused >> unused);
            }
            case ENUM, SET -> unsigned(BinlogNumbers.littleEndian(in, width));
            case BIT -> unsigned(BinlogNumbers.bigEndian(in, width));
            case YEAR -> {
                long year = BinlogNumbers.littleEndian(in, 1);
                yield year == 0 ? 0 : 1900 + year;
            }
            case FLOAT -> (double) Float.intBitsToFloat((int) BinlogNumbers.littleEndian(in, width));
            case DOUBLE -> Double.longBitsToDouble(BinlogNumbers.littleEndian(in, width));
            case DECIMAL -> decimal(size, scale, BinlogNumbers.take(in, width));
            case DATE -> BinlogTimes.date(BinlogNumbers.littleEndian(in, width));
            case DATETIME ->
                old ? BinlogTimes.oldDatetime(BinlogNumbers.littleEndian(in, width)) : BinlogTimes.datetime(in, scale);
            case TIMESTAMP ->
                old
                        ? BinlogTimes.timestamp(BinlogNumbers.littleEndian(in, width), 0, 0)
                        : BinlogTimes.timestamp(in, scale);
            case TIME ->
                old
                        ? BinlogTimes.oldTime(BinlogNumbers.littleEndian(in, width) << 40 >> 40)
                        : BinlogTimes.time(in, scale);
            case JSON -> json.of(in);
            // The binlog leaves out the zeros at the end of a BINARY.
            default -> {
                byte[] bytes = BinlogNumbers.take(in, in.remaining());
                yield type.kind() == Kind.BINARY ? Arrays.copyOf(bytes, size) : bytes;
            }
        };
    }

    static BigDecimal decimal(int size, int scale, byte[] stored) {
        return AbstractRowsEventDataDeserializer.asBigDecimal(size, scale, stored)
                .setScale(scale);
    }

    private static Object unsigned(long bits) {
        return bits >= 0 ? (Object) bits : new BigDecimal(Long.toUnsignedString(bits));
    }
}
