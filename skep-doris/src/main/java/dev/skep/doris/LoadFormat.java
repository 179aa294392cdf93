package dev.skep.doris;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;

/**
 * How rows are sent: always as lines of JSON, in which no value can be taken for a separator.
 *
 * @param fields the names and types in a line, with the delete sign last if there is one
 */
record LoadFormat(RowType fields, boolean hasSign, Map<String, String> headers) implements Serializable {
    static final String DELETE_SIGN = "__DORIS_DELETE_SIGN__";

    /** They describe a body that is not sent. */
    private static final Set<String> OF_THE_BODY = Set.of(
            "format",
            "read_json_by_line",
            "strip_outer_array",
            "column_separator",
            "line_delimiter",
            "escape_delimiters",
            "enclose",
            "escape",
            "trim_double_quotes",
            "compress_type",
            "hidden_columns",
            "num_as_string");

    /** They would undo what the sink promises. */
    private static final Set<String> REFUSED =
            Set.of("label", "two_phase_commit", "group_commit", "jsonpaths", "json_root", "merge_type", "skip_lines");

    /** The users' own headers, with names in lower case. */
    static Map<String, String> givenHeaders(Configuration options) {
        Map<String, String> headers = new TreeMap<>();
        options.toMap().forEach((key, value) -> {
            if (key.startsWith(DorisOptions.HEADERS)) {
                headers.put(key.substring(DorisOptions.HEADERS.length()).toLowerCase(Locale.ROOT), value);
            }
        });
        for (String name : headers.keySet()) {
            if (REFUSED.contains(name) || !name.matches("[a-z0-9_.-]+")) {
                throw new ValidationException(DorisOptions.HEADERS + name + " is not supported. Remove it.");
            }
        }
        if ("true".equalsIgnoreCase(headers.get("partial_columns")) && !headers.containsKey("strict_mode")) {
            throw new ValidationException(
                    ("A partial update needs %sstrict_mode. With 'true', Doris refuses a key that the table does not have."
                                    + " With 'false', it stores NULL for a value that does not fit.")
                            .formatted(DorisOptions.HEADERS));
        }
        return headers;
    }

    static LoadFormat of(RowType row, boolean hasSign, Map<String, String> given) {
        Map<String, String> headers = new TreeMap<>(given);
        headers.keySet().removeAll(OF_THE_BODY);
        List<String> names = row.getFieldNames();
        List<String> columns =
                new ArrayList<>(names.stream().map(name -> "`" + name + "`").toList());
        String mapping = given.get("columns");
        if (mapping != null) {
            columns = entries(mapping);
            columns.removeIf(entry -> entry.replace("`", "").equals(DELETE_SIGN));
            List<String> sent = columns.stream()
                    .filter(entry -> !entry.contains("="))
                    .map(entry -> entry.replace("`", ""))
                    .toList();
            names = mapped(names, sent, "json".equalsIgnoreCase(given.get("format")));
        }
        List<RowType.RowField> fields = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            fields.add(new RowType.RowField(names.get(i), row.getTypeAt(i)));
        }
        if (hasSign) {
            fields.add(new RowType.RowField(DELETE_SIGN, new IntType()));
            columns.add(DELETE_SIGN);
        }
        headers.put("columns", String.join(",", columns));
        headers.putAll(Map.of("format", "json", "read_json_by_line", "true", "num_as_string", "true"));
        // Or Doris stores NULL for a value that does not fit.
        headers.putIfAbsent("strict_mode", "true");
        // A mapping may be written over several lines, which a header cannot have.
        headers.replaceAll((name, value) -> value.replaceAll("\\p{Cntrl}", " "));
        return new LoadFormat(new RowType(fields), hasSign, headers);
    }

    /** As in Doris, a mapping takes JSON's fields by name, and those of CSV by position. */
    private static List<String> mapped(List<String> own, List<String> sent, boolean byName) {
        if (byName ? !own.containsAll(sent) : own.size() != sent.size()) {
            throw new ValidationException(
                    "%scolumns takes the fields %s, and the rows have %s.".formatted(DorisOptions.HEADERS, sent, own));
        }
        return byName ? own : sent;
    }

    /** Parted at the commas outside quotes and parentheses. */
    static List<String> entries(String mapping) {
        List<String> entries = new ArrayList<>();
        Matcher token = Pattern.compile("`[^`]*+`|'(?:[^'\\\\]|\\\\.)*+'|\"(?:[^\"\\\\]|\\\\.)*+\"|[(),]")
                .matcher(mapping);
        int depth = 0;
        int start = 0;
        while (token.find()) {
            depth += token.group().equals("(") ? 1 : token.group().equals(")") ? -1 : 0;
            if (depth == 0 && token.group().equals(",")) {
                entries.add(mapping.substring(start, token.start()).strip());
                start = token.end();
            }
        }
        entries.add(mapping.substring(start).strip());
        return entries;
    }
}
