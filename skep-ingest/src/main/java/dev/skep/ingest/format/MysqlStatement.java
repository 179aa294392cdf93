package dev.skep.ingest.format;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** A statement that a changelog passes on as text, read only as far as to tell whether it changes rows. */
final class MysqlStatement {
    /** A comment that begins with an exclamation mark is run, so only its opening is passed over. */
    private static final Pattern TOKEN = Pattern.compile(
            "/\\*M?!\\d*|/\\*.*?\\*/|(?:--\\s|#)[^\\n]*+|(?<text>'(?:[^'\\\\]++|\\\\.)*+')"
                    + "|`(?<quoted>[^`]*+)`|\"(?<ansi>(?:[^\"\\\\]++|\\\\.)*+)\"|(?<word>[\\w$\\P{ASCII}]++|[(),])",
            Pattern.DOTALL);

    private static final List<String> VERBS = List.of("ALTER", "CREATE", "DROP", "RENAME", "TRUNCATE");
    private static final List<String> NOT_COLUMNS =
            List.of("INDEX", "KEY", "PRIMARY", "FOREIGN", "CHECK", "CONSTRAINT", "DEFAULT");

    /** Keywords, names, parentheses and commas. A text is an empty word. */
    private final List<String> words = new ArrayList<>();

    /** The same in upper case, and empty where a word was in quotes. */
    private final List<String> keywords = new ArrayList<>();

    MysqlStatement(String sql) {
        Matcher token = TOKEN.matcher(sql);
        while ((words.isEmpty() || VERBS.contains(keyword(0))) && token.find()) {
            String word = token.group("word");
            String quoted = token.group("text") != null
                    ? ""
                    : token.group("quoted") != null ? token.group("quoted") : token.group("ansi");
            if (word != null || quoted != null) {
                words.add(word != null ? word : quoted);
                keywords.add(word != null ? word.toUpperCase(Locale.ROOT) : "");
            }
        }
    }

    /** Completes "the source table ...". Null if the values of these columns stay as they were. */
    @Nullable
    String effectOn(RowType columns) {
        if (is(0, "TRUNCATE")) {
            return "was truncated";
        }
        if (dropsDatabase()) {
            return "was dropped with its database";
        }
        if (is(0, "DROP") && is(1, "TABLE", "TABLES")) {
            return "was dropped";
        }
        if (is(0, "RENAME") && is(1, "TABLE", "TABLES")) {
            return "was renamed or replaced";
        }
        if (is(0, "CREATE") && is(2, "REPLACE") && is(3, "TABLE")) {
            return "was replaced";
        }
        int table = skip(1, "ONLINE", "IGNORE");
        for (int i = table + 2; is(0, "ALTER") && is(table, "TABLE") && i < words.size(); i++) {
            String effect = effectOfClause(i, columns);
            if (effect != null) {
                return effect;
            }
        }
        return null;
    }

    private @Nullable String effectOfClause(int start, RowType columns) {
        if (is(start, "DROP", "TRUNCATE", "EXCHANGE", "DISCARD", "IMPORT")
                && is(start + 1, "PARTITION", "TABLESPACE")) {
            return "had the rows of a " + keyword(start + 1).toLowerCase(Locale.ROOT) + " removed or replaced";
        }
        if (is(start, "RENAME") && !is(start + 1, "COLUMN", "INDEX", "KEY")) {
            return "was renamed or replaced";
        }
        int name = skip(start + 1, "COLUMN", "IF", "NOT", "EXISTS");
        if (is(start, "ADD")) {
            return effectOfAdding(name, columns);
        }
        LogicalType declared = typeOf(name, columns).orElse(null);
        if (!is(start, "DROP", "RENAME", "CHANGE", "MODIFY") || declared == null) {
            return null;
        }
        String column = word(name);
        if (is(start, "DROP")) {
            return "lost its column " + column;
        }
        int newName = is(start, "RENAME") ? name + 2 : is(start, "CHANGE") ? name + 1 : name;
        if (!word(newName).equalsIgnoreCase(column)) {
            return "had its column " + column + " renamed";
        }
        return is(start, "RENAME") || definitionAfter(newName).keepsValuesOf(declared)
                ? null
                : "had its column %s given a type that may change values of %s"
                        .formatted(column, declared.copy(true).asSummaryString());
    }

    /** One column, or several in parentheses. */
    private @Nullable String effectOfAdding(int first, RowType columns) {
        boolean several = is(first, "(");
        int name = several ? first + 1 : first;
        while (true) {
            if (typeOf(name, columns).isPresent() && definitionAfter(name).startsWithValues()) {
                return "got the column " + word(name) + ", with a value in each row";
            }
            int end = endOfDefinition(name);
            if (!several || !is(end, ",")) {
                return null;
            }
            name = end + 1;
        }
    }

    /** Empty unless a declared column is named there. */
    private Optional<LogicalType> typeOf(int name, RowType columns) {
        return columns.getFields().stream()
                .filter(column ->
                        !NOT_COLUMNS.contains(keyword(name)) && column.getName().equalsIgnoreCase(word(name)))
                .map(RowType.RowField::getType)
                .findFirst();
    }

    private MysqlColumnDefinition definitionAfter(int name) {
        return new MysqlColumnDefinition(keywords.subList(name + 1, endOfDefinition(name)));
    }

    private int endOfDefinition(int name) {
        int end = name + 1;
        for (int depth = 0; end < keywords.size() && (depth > 0 || !is(end, ",", ")")); end++) {
            depth += is(end, "(") ? 1 : is(end, ")") ? -1 : 0;
        }
        return end;
    }

    boolean dropsDatabase() {
        return is(0, "DROP") && is(1, "DATABASE", "SCHEMA");
    }

    /** Whether it drops, renames or exchanges something of such a name. A message names only one of its tables. */
    boolean moves(Pattern name) {
        boolean several = is(0, "DROP", "RENAME") || keywords.contains("RENAME") || keywords.contains("EXCHANGE");
        return several && words.stream().anyMatch(name.asMatchPredicate());
    }

    private int skip(int start, String... optional) {
        int next = start;
        while (is(next, optional)) {
            next++;
        }
        return next;
    }

    private boolean is(int index, String... choices) {
        return List.of(choices).contains(keyword(index));
    }

    private String keyword(int index) {
        return index < keywords.size() ? keywords.get(index) : "";
    }

    private String word(int index) {
        return index < words.size() ? words.get(index) : "";
    }
}
