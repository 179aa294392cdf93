package dev.skep.sql.script;

import dev.skep.hiveql.ParsedStatement;
import dev.skep.hiveql.Token;
import dev.skep.hiveql.statement.Effect;
import dev.skep.hiveql.statement.ObjectStatement;
import dev.skep.hiveql.statement.SessionStatement;
import dev.skep.hiveql.statement.Statement;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Names each single INSERT by the rows that it adds, so that a finished one is recognised in an edited script.
 * {@link StepKeys} must never take two statements for one, and these keys must never take one for two. So they also
 * ignore case, backticks, the order of options, statement sets, and the definitions of Hive's tables.
 *
 * <p>Run records hold these keys, so a change here is a change of their format.
 */
final class InsertKeys {
    private static final Set<String> OPTIONAL_WORDS =
            Set.of("AS", "TABLE", "TEMPORARY", "INNER", "OUTER", ";", "EXECUTE");

    private final Map<String, String> definitions = new HashMap<>();
    private final RunTables runTables = new RunTables();
    private String catalog = "hive";
    private String database = "default";

    /**
     * Takes note of the script's next statement, and returns the keys of its INSERTs, or that of a LOAD DATA.
     *
     * @param written the statement before its variables were filled
     * @param filled the statement with its variables filled, in the tokens that keys hash
     * @param runnable the statement as Flink gets it
     * @return none for a statement that adds no rows, leaves the same rows however often it runs, or only passes
     *     on what an earlier INSERT of the same run has written
     */
    Set<String> next(List<Token> written, ParsedStatement filled, ParsedStatement runnable) {
        int size = filled.tokens().size();
        Statement statement = runnable.statement();
        if (statement instanceof SessionStatement.UseCatalog use) {
            database = lower(use.catalog()).equals(catalog) ? database : "default";
            catalog = lower(use.catalog());
        } else if (statement instanceof SessionStatement.UseNamedDatabase use) {
            catalog = use.name().size() > 1 ? lower(use.name().get(0)) : catalog;
            database = lower(use.name().get(use.name().size() - 1));
        } else if (statement instanceof ObjectStatement.Create create
                && create.kind() == ObjectStatement.ObjectKind.CATALOG) {
            definitions.put(lower(create.name().get(0)), digest(filled, IntStream.range(0, size)));
        }
        Set<String> keys = statement.effect() == Effect.WRITE ? keysOf(filled) : keysOfLoad(filled);
        runTables.follow(written, runnable, !keys.isEmpty());
        StepKeys.definedName(statement).ifPresent(name -> {
            if (isKnownByName(filled, runnable)) {
                definitions.remove(name);
            } else {
                definitions.put(name, digest(filled, IntStream.range(0, size)));
            }
        });
        return keys;
    }

    /** A table of Hive's is the same table whatever its CREATE says, unless that points at files. */
    private static boolean isKnownByName(ParsedStatement filled, ParsedStatement runnable) {
        List<String> values = filled.tokens().stream().map(InsertKeys::lower).toList();
        int connector = values.indexOf("connector");
        return runnable.statement() instanceof ObjectStatement.Create create
                && create.kind() == ObjectStatement.ObjectKind.TABLE
                && !create.temporary()
                && !values.contains("like")
                && IntStream.range(1, values.size())
                        .noneMatch(index -> word(filled, index - 1).equals("LOCATION")
                                && filled.tokens().get(index).kind() == Token.Kind.STRING)
                && (!word(filled, connector + 1).equals("=") || values.indexOf("hive") == connector + 2);
    }

    private Set<String> keysOfLoad(ParsedStatement statement) {
        int size = statement.tokens().size();
        boolean adds = statement.statement() instanceof Statement.LoadData load && !load.overwrites();
        return adds ? Set.of(digest(statement, IntStream.range(0, size))) : Set.of();
    }

    private Set<String> keysOf(ParsedStatement statement) {
        int size = statement.tokens().size();
        Set<Integer> offsets = statement.inserts().stream()
                .map(ParsedStatement.InsertClause::offset)
                .collect(Collectors.toSet());
        List<Integer> starts = IntStream.range(0, size)
                .filter(index -> offsets.contains(statement.tokens().get(index).offset()))
                .boxed()
                .toList();
        if (starts.isEmpty()) {
            return statement.statement() instanceof Statement.Delete
                            || runTables.feed(
                                    statement, IntStream.range(0, size).toArray())
                    ? Set.of()
                    : Set.of(digest(statement, IntStream.range(0, size)));
        }
        boolean set = word(statement, starts.get(0) - 1).equals("BEGIN");
        // Hive's leading FROM or WITH belongs to each of the INSERTs after it.
        int shared = set ? 0 : starts.get(0);
        Set<String> keys = new TreeSet<>();
        for (int i = 0; i < starts.size(); i++) {
            int end = i + 1 < starts.size() ? starts.get(i + 1) : set ? size - 1 : size;
            int[] insert = IntStream.concat(IntStream.range(0, shared), IntStream.range(starts.get(i), end))
                    .toArray();
            if (word(statement, starts.get(i) + 1).equals("INTO") && !runTables.feed(statement, insert)) {
                keys.add(digest(statement, IntStream.of(insert)));
            }
        }
        return keys;
    }

    private String digest(ParsedStatement statement, IntStream indexes) {
        List<String> parts = new ArrayList<>(List.of(catalog, database, definitions.getOrDefault(catalog, "")));
        SortedSet<String> options = new TreeSet<>();
        List<Token> tokens = statement.tokens();
        boolean defines = word(statement, 0).equals("CREATE");
        int passed = -1;
        for (int index : indexes.toArray()) {
            Token token = tokens.get(index);
            boolean name = token.kind() == Token.Kind.WORD || token.kind() == Token.Kind.QUOTED_NAME;
            if (index <= passed || isOptional(statement, index)) {
                continue;
            }
            if (name
                    && word(statement, index + 1).equals(".")
                    && List.of(catalog, database).contains(lower(token))) {
                passed = index + 1;
            } else if (defines && isOption(statement, index)) {
                options.add(token.text() + "=" + tokens.get(index + 2).text());
                passed = index + (word(statement, index + 3).equals(",") ? 3 : 2);
            } else if (token.kind() == Token.Kind.HINT) {
                parts.add(token.text().replaceAll("\\s", "").replaceAll("(?i)options\\(", "("));
            } else {
                parts.add(token.kind() == Token.Kind.STRING ? "'" + token.value() : lower(token));
                if (name && definitions.containsKey(lower(token))) {
                    parts.add(definitions.get(lower(token)));
                }
            }
        }
        parts.addAll(options);
        return UUID.nameUUIDFromBytes(String.join("\0", parts).getBytes(StandardCharsets.UTF_8))
                .toString();
    }

    private static boolean isOptional(ParsedStatement statement, int index) {
        return switch (word(statement, index)) {
            case "IF" ->
                word(statement, index + 1).equals("NOT")
                        && word(statement, index + 2).equals("EXISTS");
            case "NOT" -> word(statement, index - 1).equals("IF");
            case "EXISTS" ->
                word(statement, index - 2).equals("IF")
                        && word(statement, index - 1).equals("NOT");
            default -> OPTIONAL_WORDS.contains(word(statement, index));
        };
    }

    private static boolean isOption(ParsedStatement statement, int index) {
        List<Token> tokens = statement.tokens();
        return index + 2 < tokens.size()
                && tokens.get(index).kind() == Token.Kind.STRING
                && word(statement, index + 1).equals("=")
                && tokens.get(index + 2).kind() == Token.Kind.STRING;
    }

    private static String lower(Token token) {
        return lower(token.value());
    }

    private static String lower(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    /** The keyword or symbol at an index, in upper case. Empty for anything quoted, and outside the statement. */
    private static String word(ParsedStatement statement, int index) {
        if (index < 0 || index >= statement.tokens().size()) {
            return "";
        }
        Token token = statement.tokens().get(index);
        return token.kind() == Token.Kind.WORD || token.kind() == Token.Kind.SYMBOL
                ? token.text().toUpperCase(Locale.ROOT)
                : "";
    }
}
