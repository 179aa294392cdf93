package dev.skep.mysqlcdc.binlog;

import dev.skep.mysqlcdc.server.Server;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Base64;

/** Spells MySQL's binary JSON as the server does in a query's result. */
public final class JsonText {
    private static final int LARGE_ARRAY = 3;
    private static final int LITERAL = 4;
    private static final int INT16 = 5;
    private static final int UINT16 = 6;
    private static final int INT32 = 7;
    private static final int UINT32 = 8;
    private static final int INT64 = 9;
    private static final int UINT64 = 10;
    private static final int DOUBLE = 11;
    private static final int STRING = 12;
    private static final int OPAQUE = 15;
    private static final int VAR_STRING = 253;

    private final Server server;

    public JsonText(Server server) {
        this.server = server;
    }

    String of(ByteBuffer stored) {
        if (!stored.hasRemaining()) {
            return "null";
        }
        StringBuilder text = new StringBuilder();
        value(text, stored.get(0), from(stored, 1));
        return text.toString();
    }

    private static ByteBuffer from(ByteBuffer in, int offset) {
        return in.slice(offset, in.limit() - offset).order(ByteOrder.LITTLE_ENDIAN);
    }

    private void value(StringBuilder text, int type, ByteBuffer in) {
        if (type <= LARGE_ARRAY) {
            container(text, in, type < 2, type % 2 == 0 ? 2 : 4);
            return;
        }
        switch (type) {
            case LITERAL -> text.append(in.get(0) == 0 ? "null" : in.get(0) == 1 ? "true" : "false");
            case INT16 -> text.append(in.getShort());
            case UINT16 -> text.append(BinlogNumbers.littleEndian(in, 2));
            case INT32 -> text.append(in.getInt());
            case UINT32 -> text.append(BinlogNumbers.littleEndian(in, 4));
            case INT64 -> text.append(in.getLong());
            case UINT64 -> text.append(Long.toUnsignedString(in.getLong()));
            case DOUBLE -> {
                String number = Doubles.text(in.getDouble());
                text.append(number)
                        .append(
                                server.jsonMarksDoubles() && !number.contains(".") && !number.contains("e")
                                        ? ".0"
                                        : "");
            }
            case STRING -> quote(text, BinlogNumbers.take(in, length(in)));
            case OPAQUE ->
                opaque(text, BinlogNumbers.unsigned(in, 1), RawEvent.littleEndian(BinlogNumbers.take(in, length(in))));
            default -> throw new IllegalArgumentException("a JSON value has the unknown type " + type);
        }
    }

    /** A count and a size, the keys' offsets and lengths, and then each value's type with its offset or itself. */
    private void container(StringBuilder text, ByteBuffer in, boolean object, int width) {
        int count = BinlogNumbers.unsigned(in, width);
        int keys = 2 * width;
        int values = keys + (object ? count * (width + 2) : 0);
        text.append(object ? '{' : '[');
        for (int i = 0; i < count; i++) {
            text.append(i == 0 ? "" : ", ");
            if (object) {
                ByteBuffer key = from(in, keys + i * (width + 2));
                quote(
                        text,
                        BinlogNumbers.take(
                                from(in, BinlogNumbers.unsigned(key, width)), BinlogNumbers.unsigned(key, 2)));
                text.append(": ");
            }
            int type = in.get(values + i * (width + 1));
            ByteBuffer entry = from(in, values + i * (width + 1) + 1);
            boolean inlined = type >= LITERAL && type <= (width == 4 ? UINT32 : UINT16);
            value(text, type, inlined ? entry : from(in, BinlogNumbers.unsigned(entry, width)));
        }
        text.append(object ? '}' : ']');
    }

    private static int length(ByteBuffer in) {
        int length = 0;
        for (int shift = 0; ; shift += 7) {
            byte part = in.get();
            length |= (part & 0x7F) << shift;
            if (part >= 0) {
                return length;
            }
        }
    }

    /** A value of one of MySQL's own types, given by its code in the binlog. */
    private void opaque(StringBuilder text, int type, ByteBuffer in) {
        switch (type) {
            case 246 ->
                text.append(Cell.decimal(in.get(), in.get(), BinlogNumbers.take(in, in.remaining()))
                        .toPlainString());
            case 10 ->
                text.append('"')
                        .append(BinlogTimes.packedDatetime(in.getLong(), 0), 0, 10)
                        .append('"');
            case 11 ->
                text.append('"').append(BinlogTimes.packedTime(in.getLong(), 6)).append('"');
            case 7, 12 ->
                text.append('"')
                        .append(BinlogTimes.packedDatetime(in.getLong(), 6))
                        .append('"');
            default -> binary(text, type, BinlogNumbers.take(in, in.remaining()));
        }
    }

    /** MySQL 5.7 does not escape the line breaks in its base 64. */
    private void binary(StringBuilder text, int type, byte[] bytes) {
        boolean old = server.isOlderThan(80000);
        if (type == VAR_STRING && !old) {
            quote(text, bytes);
            return;
        }
        String lines = Base64.getMimeEncoder().encodeToString(bytes).replace("\r\n", old ? "\n" : "\\n");
        text.append("\"base64:type" + type + ":" + lines + "\"");
    }

    private static void quote(StringBuilder text, byte[] utf8) {
        String plain = new String(utf8, StandardCharsets.UTF_8);
        text.append('"');
        for (int i = 0; i < plain.length(); i++) {
            char letter = plain.charAt(i);
            int escape = "\"\\\b\f\n\r\t".indexOf(letter);
            if (escape >= 0) {
                text.append('\\').append("\"\\bfnrt".charAt(escape));
            } else if (letter < ' ') {
                text.append("\\u%04x".formatted((int) letter));
            } else {
                text.append(letter);
            }
        }
        text.append('"');
    }
}
