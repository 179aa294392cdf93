package dev.skep.sql.script;

import dev.skep.hiveql.Dialect;
import dev.skep.hiveql.Token;
import dev.skep.hiveql.Tokens;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What a statement's keywords tell about it, before any catalog is asked. */
final class Outline {
    private static final Set<String> DEFINITIONS = Set.of("TABLE", "VIEW", "FUNCTION");
    private static final int SUMMARY_TOKENS = 8;

    private final List<Token> tokens;

    Outline(String sql, Dialect dialect) {
        tokens = Tokens.of(sql, dialect).stream()
                .filter(token -> token.kind() != Token.Kind.COMMENT)
                .toList();
    }

    List<Token> tokens() {
        return tokens;
    }

    /** The keyword or symbol at an index in upper case; empty for anything quoted, or past the end. */
    String word(int index) {
        if (index < 0 || index >= tokens.size()) {
            return "";
        }
        Token token = tokens.get(index);
        boolean bare = token.kind() == Token.Kind.WORD || token.kind() == Token.Kind.SYMBOL;
        return bare ? token.text().toUpperCase(Locale.ROOT) : "";
    }

    boolean is(String... words) {
        return tokens.size() == words.length && startsWith(words);
    }

    boolean startsWith(String... words) {
        return IntStream.range(0, words.length).allMatch(index -> word(index).equals(words[index]));
    }

    /** The first word, or the one that follows Hive's leading WITH or FROM to say that the statement writes. */
    String verb() {
        if (!startsWith("WITH") && !startsWith("FROM")) {
            return word(0);
        }
        return IntStream.range(0, tokens.size())
                .filter(index -> Set.of("INSERT", "MERGE").contains(word(index))
                        && Set.of("INTO", "OVERWRITE").contains(word(index + 1)))
                .mapToObj(this::word)
                .findFirst()
                .orElse("SELECT");
    }

    Step.Kind kind() {
        return switch (verb()) {
            case "SET", "RESET", "USE", "LOAD", "UNLOAD", "ADD", "REMOVE" -> Step.Kind.SESSION;
            case "SHOW", "DESC", "DESCRIBE", "EXPLAIN" -> Step.Kind.DESCRIPTION;
            case "SELECT", "VALUES", "TABLE", "(" -> Step.Kind.QUERY;
            case "INSERT", "UPSERT", "UPDATE", "DELETE", "MERGE", "EXECUTE", "STATEMENT" -> Step.Kind.WRITE;
            case "CALL" -> callsListing() || calls("skep$describe") ? Step.Kind.DESCRIPTION : Step.Kind.CHANGE;
            case "COMPILE" -> word(1).equals("AND") ? Step.Kind.WRITE : Step.Kind.CHANGE;
            default -> {
                if (createsTableFromQuery()) {
                    yield Step.Kind.WRITE;
                }
                yield word(1).equals("TEMPORARY") || word(1).equals("CATALOG") ? Step.Kind.SESSION : Step.Kind.CHANGE;
            }
        };
    }

    boolean createsTableFromQuery() {
        if (!startsWith("CREATE", "TABLE")
                && !(startsWith("CREATE")
                        && word(1).matches("EXTERNAL|MANAGED|TRANSACTIONAL")
                        && word(2).equals("TABLE"))
                && !startsWith("REPLACE", "TABLE")
                && !startsWith("CREATE", "OR", "REPLACE", "TABLE")) {
            return false;
        }
        int depth = 0;
        for (int index = 0; index < tokens.size(); index++) {
            depth += word(index).equals("(") ? 1 : word(index).equals(")") ? -1 : 0;
            if (depth == 0 && word(index).equals("AS")) {
                return true;
            }
        }
        return false;
    }

    /** Whether Hive has no such statement, and it holds no expression that the dialects could read differently. */
    boolean isFlinksAlone() {
        return startsWith("CALL")
                || (isAboutMaterializedTables() && !startsWith("CREATE"))
                || startsWith("STOP", "JOB")
                || startsWith("REMOVE", "JAR")
                || startsWith("SHOW", "CURRENT")
                || (Set.of("LOAD", "UNLOAD", "USE", "SHOW", "CREATE", "DROP").contains(word(0))
                        && Set.of("MODULE", "MODULES", "CATALOG", "CATALOGS", "JOBS", "JARS")
                                .contains(word(1))
                        && (tokens.size() > 2 || startsWith("SHOW")));
    }

    boolean isAboutMaterializedTables() {
        return (word(1).equals("MATERIALIZED") && word(2).matches("TABLES?"))
                || startsWith("SHOW", "CREATE", "MATERIALIZED", "TABLE");
    }

    private boolean callsListing() {
        return startsWith("CALL", "SYS", ".") && word(3).startsWith("SHOW_");
    }

    /** One of the procedures into which Hive's statements are translated. */
    boolean calls(String procedure) {
        return startsWith("CALL") && nameAt(1).contains(procedure);
    }

    /** A procedure may start a job of its own. */
    boolean managesJobs() {
        if (startsWith("ANALYZE")) {
            return true;
        }
        if (startsWith("CALL")) {
            return !callsListing()
                    && !calls("skep$alter")
                    && !calls("skep$describe")
                    && !startsWith("CALL", "SYS", ".", "CLEAN");
        }
        return Set.of("SHOW", "STOP", "DESC", "DESCRIBE").contains(word(0))
                && Set.of("JOB", "JOBS").contains(word(1));
    }

    /** Whether the statement changes which objects the names in later statements stand for. */
    boolean changesNameResolution() {
        return startsWith("USE") || (kind() == Step.Kind.SESSION && word(1).equals("CATALOG"));
    }

    private boolean contains(String keyword) {
        return IntStream.range(0, tokens.size()).anyMatch(index -> word(index).equals(keyword));
    }

    /** The text of these tokens, with blanks for the TABLE that Hive's users write after INSERT OVERWRITE or INTO. */
    String withFlinksInserts(String text) {
        StringBuilder sql = new StringBuilder(text);
        for (int index = 2; index < tokens.size(); index++) {
            if (word(index - 2).equals("INSERT") && word(index).equals("TABLE")) {
                int start = tokens.get(index).offset();
                sql.replace(start, start + "TABLE".length(), " ".repeat("TABLE".length()));
            }
        }
        return sql.toString();
    }

    /** The INSERT clause of a MERGE does not count. */
    boolean beginsInsert(int index) {
        return word(index).equals("INSERT") && Set.of("INTO", "OVERWRITE").contains(word(index + 1));
    }

    Set<String> targets() {
        return IntStream.range(0, tokens.size())
                .filter(this::beginsInsert)
                .mapToObj(index -> nameAt(index + 2))
                .map(name -> String.join(".", name))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** The last part of the name of the table, view or function that the statement creates. */
    Optional<String> definedName() {
        if (!startsWith("CREATE")) {
            return Optional.empty();
        }
        return IntStream.rangeClosed(1, 4)
                .filter(index -> DEFINITIONS.contains(word(index)))
                .mapToObj(index -> nameAt(word(index + 1).equals("IF") ? index + 4 : index + 1))
                .filter(name -> !name.isEmpty())
                .map(name -> name.get(name.size() - 1).toLowerCase(Locale.ROOT))
                .findFirst();
    }

    List<String> nameAt(int start) {
        return IntStream.iterate(
                        start,
                        index -> index < tokens.size()
                                && (index == start || word(index - 1).equals(".")),
                        index -> index + 2)
                .mapToObj(index -> tokens.get(index).value())
                .toList();
    }

    String summary() {
        if (kind() == Step.Kind.WRITE && !targets().isEmpty()) {
            return (contains("OVERWRITE") ? "INSERT OVERWRITE " : "INSERT INTO ") + String.join(", ", targets());
        }
        return tokens.stream()
                .limit(SUMMARY_TOKENS)
                .takeWhile(token ->
                        token.kind() != Token.Kind.STRING && !token.text().equals("("))
                .map(Token::value)
                .collect(Collectors.joining(" "))
                .replace(" . ", ".");
    }
}
