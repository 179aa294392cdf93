package dev.skep.sql.result;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How each format spells one value. */
public final class Cells {
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
            .build();

    private Cells() {}

    public static String table(@Nullable Object value) {
        return visible(plain(value));
    }

    public static String tsv(@Nullable Object value) {
        return value instanceof String text
                ? text.replace("\\", "\\\\")
                        .replace("\t", "\\t")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r")
                : plain(value);
    }

    public static String csv(@Nullable Object value) {
        if (value == null) {
            return "";
        }
        String text = value instanceof String string && readsAsFormula(string) ? "'" + string : plain(value);
        boolean quote = text.isEmpty() || text.chars().anyMatch(c -> ",\"\n\r".indexOf(c) >= 0);
        return quote ? '"' + text.replace("\"", "\"\"") + '"' : text;
    }

    /** Whether a spreadsheet would compute the text. A signed number or a lone sign is harmless. */
    private static boolean readsAsFormula(String text) {
        String start = text.stripLeading();
        return !start.isEmpty()
                && switch (start.charAt(0)) {
                    case '=', '@' -> true;
                    case '+', '-' -> !start.chars().skip(1).allMatch(c -> Character.isDigit(c) || c == '.');
                    default -> false;
                };
    }

    public static String jsonObject(List<String> columns, List<? extends @Nullable Object> row) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        for (int column = 0; column < columns.size(); column++) {
            fields.put(columns.get(column), row.get(column));
        }
        return plain(fields);
    }

    public static String plain(@Nullable Object value) {
        if (value instanceof List<?> || value instanceof Map<?, ?>) {
            try {
                return JSON.writeValueAsString(value);
            } catch (JsonProcessingException e) {
                throw new UncheckedIOException(e);
            }
        }
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        return value == null ? "NULL" : value.toString();
    }

    /** Spells out the characters that a terminal would obey. */
    public static String visible(String text) {
        StringBuilder shown = new StringBuilder();
        text.codePoints().forEach(c -> {
            switch (c) {
                case '\t' -> shown.append("\\t");
                case '\n' -> shown.append("\\n");
                case '\r' -> shown.append("\\r");
                default -> shown.append(Character.isISOControl(c) ? "\\u%04x".formatted(c) : Character.toString(c));
            }
        });
        return shown.toString();
    }
}
