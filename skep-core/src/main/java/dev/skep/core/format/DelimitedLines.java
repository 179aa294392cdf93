package dev.skep.core.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import dev.skep.core.table.FileEncoding;
import java.io.ByteArrayOutputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** Hive's delimited text. Each level of nesting has a separator of its own, and a map takes two. */
final class DelimitedLines implements LineSyntax {
    /** The separators below the third level: the control characters that mean nothing else. */
    private static final String DEEPER = "\4\5\6\7\10\13\16\17\20\21\22\23\24\25\26\27\30\31\32\34\35\36\37";

    private static final int NO_ESCAPE = Integer.MIN_VALUE;
    private static final int SHORTEST_DATE = 8;
    private static final Pattern LOOSE_BASE64 = Pattern.compile("[A-Za-z0-9+/=_ \\t\\r\\n-]*");

    private final TypeDescription row;
    private final HiveVersion hive;
    private final Charset charset;
    private final Scalars scalars;
    private final byte[] separators;
    private final byte[] nullMark;
    private final int escape;
    private final boolean escapesLineBreaks;
    private final boolean lastTakesRest;
    private final boolean base64;
    private final boolean shortBooleans;

    DelimitedLines(FileEncoding encoding, HiveVersion hive, Configuration site) {
        this.row = encoding.row();
        this.hive = hive;
        this.charset = LineSyntax.charsetOf(encoding);
        this.scalars = new Scalars(hive, encoding.get("timestamp.formats"));
        this.separators = ("\1\2\3" + DEEPER).getBytes(UTF_8);
        separators[0] = byteOf(encoding.get("field.delim").or(() -> encoding.get("serialization.format")), 1);
        // Hive 2 spells the key so.
        separators[1] = byteOf(encoding.get(hive == HiveVersion.HIVE_2 ? "colelction.delim" : "collection.delim"), 2);
        separators[2] = byteOf(encoding.get("mapkey.delim"), 3);
        this.nullMark = encoding.get("serialization.null.format").orElse("\\N").getBytes(UTF_8);
        this.escape = encoding.get("escape.delim").isEmpty() ? NO_ESCAPE : byteOf(encoding.get("escape.delim"), '\\');
        this.escapesLineBreaks = encoding.flag("serialization.escape.crlf", false);
        this.lastTakesRest = encoding.flag("serialization.last.column.takes.rest", false);
        this.base64 = hive != HiveVersion.HIVE_4 || encoding.flag("hive.serialization.decode.binary.as.base64", true);
        this.shortBooleans = site.getBoolean("hive.lazysimple.extended_boolean_literal", false);
        if (levels(row) > separators.length) {
            throw new SkepException(
                    ErrorCode.UNSUPPORTED_TYPE,
                    "a text table's types may nest at most " + separators.length + " levels deep");
        }
    }

    private static int levels(TypeDescription type) {
        return type.getCategory().isPrimitive()
                ? 0
                : (type.getCategory() == TypeDescription.Category.MAP ? 2 : 1)
                        + type.getChildren().stream()
                                .mapToInt(DelimitedLines::levels)
                                .max()
                                .orElse(0);
    }

    /** A number is the byte's code. Of anything else, only the first character counts. */
    private static byte byteOf(Optional<String> property, int usual) {
        String text = property.orElse("");
        try {
            return text.isEmpty() ? (byte) usual : Byte.parseByte(text);
        } catch (NumberFormatException e) {
            return (byte) text.charAt(0);
        }
    }

    @Override
    public List<@Nullable Object> parse(byte[] bytes, int length, Set<Integer> columns) {
        return struct(bytes, 0, length, row, 0, columns::contains);
    }

    /** Where the next separator of a level is that no escape hides, or the end. */
    private int next(byte[] bytes, int start, int end, int level) {
        int at = start;
        while (at < end && bytes[at] != separators[level]) {
            at += bytes[at] == escape && at + 1 < end ? 2 : 1;
        }
        return at;
    }

    private List<@Nullable Object> struct(
            byte[] bytes, int start, int end, TypeDescription type, int level, IntPredicate wanted) {
        List<TypeDescription> types = type.getChildren();
        List<@Nullable Object> fields = ReaderValues.nulls(types.size());
        int at = start;
        for (int i = 0; i < types.size() && at <= end; i++) {
            int stop = level == 0 && lastTakesRest && i == types.size() - 1 ? end : next(bytes, at, end, level);
            if (wanted.test(i)) {
                fields.set(i, value(bytes, at, stop, types.get(i), level + 1));
            }
            at = stop + 1;
        }
        return fields;
    }

    private @Nullable Object value(byte[] bytes, int start, int end, TypeDescription type, int level) {
        if (start > end || Arrays.equals(bytes, start, end, nullMark, 0, nullMark.length)) {
            return null;
        }
        return switch (type.getCategory()) {
            case STRUCT -> struct(bytes, start, end, type, level, field -> true);
            case LIST -> list(bytes, start, end, type.getChildren().get(0), level);
            case MAP -> map(bytes, start, end, type, level);
            case STRING, VARCHAR, CHAR -> text(bytes, start, end, type);
            case BINARY -> binary(Arrays.copyOfRange(bytes, start, end));
            case BOOLEAN -> truth(new String(bytes, start, end - start, UTF_8));
            case DATE, TIMESTAMP ->
                end - start < SHORTEST_DATE ? null : scalars.parse(new String(bytes, start, end - start, UTF_8), type);
            default -> scalars.parse(new String(bytes, start, end - start, UTF_8), type);
        };
    }

    private List<@Nullable Object> list(byte[] bytes, int start, int end, TypeDescription element, int level) {
        List<@Nullable Object> elements = new ArrayList<>();
        int at = start;
        while (at <= end && start < end) {
            int stop = next(bytes, at, end, level);
            elements.add(value(bytes, at, stop, element, level + 1));
            at = stop + 1;
        }
        return elements;
    }

    /** An entry without a key is left out, and the first of two with one key counts. */
    private Map<Object, @Nullable Object> map(byte[] bytes, int start, int end, TypeDescription type, int level) {
        Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
        int at = start;
        while (at <= end && start < end) {
            int stop = next(bytes, at, end, level);
            int keyEnd = next(bytes, at, stop, level + 1);
            Object key = value(bytes, at, keyEnd, type.getChildren().get(0), level + 2);
            if (key != null && !entries.containsKey(key)) {
                entries.put(
                        key, value(bytes, keyEnd + 1, stop, type.getChildren().get(1), level + 2));
            }
            at = stop + 1;
        }
        return entries;
    }

    private Text text(byte[] bytes, int start, int end, TypeDescription type) {
        if (escape == NO_ESCAPE) {
            return ReaderValues.text(bytes, start, end - start, type);
        }
        byte[] plain = new byte[end - start];
        int length = 0;
        int at = start;
        while (at < end) {
            byte next = bytes[at++];
            if (next == escape && at < end) {
                next = bytes[at++];
                next = next == 'n' ? (byte) '\n' : next == 'r' ? (byte) '\r' : next;
            }
            plain[length++] = next;
        }
        return ReaderValues.text(plain, 0, length, type);
    }

    /** What is not Base64 stands for itself. Hive 3 takes more for Base64 than Hive 4 does. */
    private byte[] binary(byte[] field) {
        String text = new String(field, StandardCharsets.ISO_8859_1);
        if (hive != HiveVersion.HIVE_4 && LOOSE_BASE64.matcher(text).matches()) {
            String digits = text.split("=", -1)[0]
                    .replaceAll("\\s", "")
                    .replace('-', '+')
                    .replace('_', '/');
            byte[] decoded = Base64.getDecoder()
                    .decode(digits.length() % 4 == 1 ? digits.substring(0, digits.length() - 1) : digits);
            return decoded.length == 0 ? field : decoded;
        }
        try {
            return base64 ? Base64.getDecoder().decode(field) : field;
        } catch (IllegalArgumentException e) {
            return field;
        }
    }

    private @Nullable Boolean truth(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true" -> true;
            case "false" -> false;
            case "t", "1" -> shortBooleans ? Boolean.TRUE : null;
            case "f", "0" -> shortBooleans ? Boolean.FALSE : null;
            default -> null;
        };
    }

    @Override
    public byte[] print(List<@Nullable Object> fields) {
        ByteArrayOutputStream out = new ByteArrayOutputStream(128);
        print(out, fields, 0);
        return out.toByteArray();
    }

    private void print(ByteArrayOutputStream out, @Nullable Object value, int level) {
        if (value == null) {
            out.writeBytes(nullMark);
        } else if (value instanceof List<?> items) {
            for (int i = 0; i < items.size(); i++) {
                out.write(separators, level, Math.min(i, 1));
                print(out, items.get(i), level + 1);
            }
        } else if (value instanceof Map<?, ?> entries) {
            int written = 0;
            for (Map.Entry<?, ?> entry : entries.entrySet()) {
                out.write(separators, level, Math.min(written++, 1));
                print(out, entry.getKey(), level + 2);
                out.write(separators[level + 1]);
                print(out, entry.getValue(), level + 2);
            }
        } else if (value instanceof Text text) {
            printEscaped(out, text);
        } else if (value instanceof byte[] bytes) {
            out.writeBytes(base64 ? Base64.getEncoder().encode(bytes) : bytes);
        } else {
            out.writeBytes(Scalars.print(value).getBytes(UTF_8));
        }
    }

    private void printEscaped(ByteArrayOutputStream out, Text text) {
        byte[] bytes = text.getBytes();
        if (escape == NO_ESCAPE) {
            out.write(bytes, 0, text.getLength());
            return;
        }
        for (int i = 0; i < text.getLength(); i++) {
            byte next = bytes[i];
            boolean lineBreak = escapesLineBreaks && (next == '\n' || next == '\r');
            if (lineBreak || next == escape || isSeparator(next)) {
                out.write(escape);
            }
            out.write(!lineBreak ? next : next == '\n' ? 'n' : 'r');
        }
    }

    private boolean isSeparator(byte candidate) {
        return candidate == separators[0]
                || candidate == separators[1]
                || candidate == separators[2]
                || (candidate < ' ' && DEEPER.indexOf(candidate) >= 0);
    }

    @Override
    public byte[] header(List<String> names) {
        return print(new ArrayList<>(names.stream().map(Text::new).toList()));
    }

    @Override
    public boolean mergesEmptyAndNull() {
        return nullMark.length == 0;
    }

    @Override
    public String advice() {
        return "Change the value in the query, or store the table as ORC or Parquet. ESCAPED BY lets text hold its"
                + " delimiters, and with 'serialization.escape.crlf'='true' its line breaks.";
    }

    @Override
    public Charset charset() {
        return charset;
    }
}
