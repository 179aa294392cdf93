package dev.skep.doris;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * How to send deletes that may have only their key, as a tombstone in Kafka has. Doris would refuse such a row for a
 * NOT NULL column, and would pass over it in silence for a sequence column, in which NULL is older than every value. So
 * they go in a load that names only the key's columns.
 *
 * @param key the places of the declared key's fields
 */
record KeyDeletes(List<Integer> key, Map<String, String> headers) implements Serializable {
    /** They are about the other columns. */
    private static final Set<String> OF_VALUES = Set.of(
            "where",
            "max_filter_ratio",
            "function_column.sequence_col",
            "partial_columns",
            "unique_key_update_mode",
            "partial_update_new_key_behavior");

    static KeyDeletes of(LoadFormat format, List<Integer> key, List<String> storedKey) {
        List<String> columns = new ArrayList<>();
        fieldsOf(storedKey, format).forEach(field -> columns.add("`" + field + "`"));
        columns.addAll(mappingsOf(storedKey, format));
        columns.add(LoadFormat.DELETE_SIGN);
        Map<String, String> headers = new TreeMap<>(format.headers());
        headers.keySet().removeAll(OF_VALUES);
        // In strict mode, a partial update would refuse a key that the table does not have.
        headers.putAll(Map.of("columns", String.join(",", columns), "strict_mode", "false"));
        return new KeyDeletes(key, headers);
    }

    /** The fields that Doris makes its key from. */
    static List<String> fieldsOf(List<String> storedKey, LoadFormat format) {
        String expressions = String.join(",", mappingsOf(storedKey, format)).replaceAll("(^|,)[^,=]*+=", " ");
        return format.fields().getFieldNames().stream()
                .filter(field -> isIn(storedKey, field)
                        || Pattern.compile("(?iU)(?<!\\w)" + Pattern.quote(field) + "(?!\\w)")
                                .matcher(expressions)
                                .find())
                .toList();
    }

    private static List<String> mappingsOf(List<String> storedKey, LoadFormat format) {
        return LoadFormat.entries(format.headers().getOrDefault("columns", "")).stream()
                .filter(entry -> entry.contains("=") && isIn(storedKey, entry.substring(0, entry.indexOf('='))))
                .toList();
    }

    private static boolean isIn(List<String> names, String name) {
        return names.stream().anyMatch(name.replace("`", "").strip()::equalsIgnoreCase);
    }

    /** Doris then takes the other columns, the sequence among them, from the row that it has. */
    Map<String, String> asPartialUpdate() {
        Map<String, String> partial = new TreeMap<>(headers);
        partial.put("partial_columns", "true");
        return partial;
    }

    boolean names(String field) {
        return isIn(LoadFormat.entries(headers.getOrDefault("columns", "")), field);
    }

    /**
     * For a column that Doris asks for. Any value will do there, even one that the query has made up: it asks for a
     * sequence column in other words, and first.
     */
    KeyDeletes with(String field) {
        Map<String, String> wider = new TreeMap<>(headers);
        wider.put("columns", "`" + field + "`," + headers.get("columns"));
        return new KeyDeletes(key, wider);
    }
}
