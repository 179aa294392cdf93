package dev.skep.sql.script;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.hiveql.Dialect;
import dev.skep.hiveql.ParsedStatement;
import dev.skep.hiveql.Quoting;
import dev.skep.hiveql.Token;
import dev.skep.hiveql.Tokens;
import dev.skep.hiveql.statement.ObjectStatement;
import dev.skep.sql.error.Location;
import dev.skep.sql.error.StatementException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Fills {@code ${NAME}}. A value inside quotes is escaped so that it stays text, a comment is left
 * alone, and {@code $${NAME}} stands for those characters themselves. For one of Hive's clients, a string that may be a
 * {@linkplain BoundValues bound value} takes only the session's own variables, and has no such escape.
 */
public final class Variables {
    public static final String KAFKA = "kafka";
    public static final String RUN_ID = "run_id";

    /**
     * A statement with its variables filled.
     *
     * @param hashed the filling that stored keys hash. It has Hive's escapes in all of a script or a statement of Hive's.
     * @param givenValues those that the user gave for its variables
     * @param escapedFor the dialect whose rules must read it, if a value needed an escape
     */
    record Filled(
            String written, MappedText text, String hashed, List<String> givenValues, Optional<Dialect> escapedFor) {}

    /** @param meaning stands for the text in a step's key, since the text may hold a built-in variable's value */
    private record Defined(String text, String meaning) {}

    private static final String HIVEVAR = "hivevar:";
    private static final String HIVECONF = "hiveconf:";

    private final Map<String, Defined> defined = new HashMap<>();
    private final Map<String, String> given;
    private final Set<String> secrets;
    private final Map<String, Supplier<String>> builtIn;

    /** The names that the session was given. Empty unless its client is one of Hive's. */
    private final Optional<Set<String>> clientsOwn;

    /** The broker's address is asked for only if a statement uses it. Secrets are left for the connectors to fill. */
    public Variables(Map<String, String> given, Set<String> secrets, Supplier<String> kafka, String runId) {
        this(given, secrets, Map.of(KAFKA, kafka, RUN_ID, () -> runId), Optional.empty());
    }

    private Variables(
            Map<String, String> given,
            Set<String> secrets,
            Map<String, Supplier<String>> builtIn,
            Optional<Set<String>> clientsOwn) {
        this.secrets = secrets;
        this.given = Map.copyOf(given);
        this.builtIn = builtIn;
        this.clientsOwn = clientsOwn;
    }

    /** For the session of one of Hive's clients, to which those of the given names belong. */
    public Variables forHiveClient(Set<String> own) {
        return new Variables(given, secrets, builtIn, Optional.of(Set.copyOf(own)));
    }

    /** Takes note of a SET in Hive's dialect. As in Hive, the text is later put in as it is, with any quotes. */
    void define(String key, String text, String meaning) {
        defined.put(key.contains(":") ? key : HIVECONF + key, new Defined(text, meaning));
    }

    /**
     * Escapes each value for the parser that gets the statement, which need not be that of the script's dialect. Only a
     * value with a quote or a backslash makes that matter. Then a filling without these shows which parser it is.
     *
     * @param strings the dialect whose rules for strings have found the statement's end
     */
    Filled fill(SourceText source, int start, int end, Dialect strings, Dialect script) {
        Filled plain = fill(source, start, end, strings, value -> value);
        MappedText harmless = fill(source, start, end, strings, value -> value.replaceAll("['\"\\\\]", "_"))
                .text();
        if (plain.text().text().equals(harmless.text())) {
            return plain;
        }
        ParsedStatement trial = harmless.parse(text -> ParsedStatement.of(text, script));
        // The query of Hive's CREATE TABLE AS goes to Flink as it is, in a script of Flink's.
        int query = trial.statement() instanceof ObjectStatement.CreateTableAs create
                        && trial.translation().isPresent()
                ? harmless.originOf(create.queryOffset())
                : end;
        MappedText text =
                fill(source, start, query, trial.dialect(), value -> value).text();
        text.append(fill(source, query, end, Dialect.FLINK, value -> value).text());
        Filled hashed = fill(source, start, end, script == Dialect.HIVE ? script : trial.dialect(), value -> value);
        return new Filled(plain.written(), text, hashed.hashed(), hashed.givenValues(), Optional.of(trial.dialect()));
    }

    private Filled fill(SourceText source, int start, int end, Dialect dialect, UnaryOperator<String> inString) {
        String sql = source.text().substring(start, end);
        MappedText filled = new MappedText(source);
        List<String> givenValues = new ArrayList<>();
        NavigableMap<Integer, Token> tokens = new TreeMap<>();
        Tokens.of(sql, dialect).forEach(token -> tokens.put(token.offset(), token));
        Set<Token> data = mayBeBound(source, start, sql, dialect);
        int copied = 0;
        for (int open = sql.indexOf("${"); open >= 0; open = sql.indexOf("${", open + 1)) {
            int close = sql.indexOf('}', open);
            Token around = tokens.floorEntry(open).getValue();
            if (close < 0 || !isName(sql.substring(open + 2, close)) || around.kind() == Token.Kind.COMMENT) {
                continue;
            }
            if (!data.contains(around) && sql.startsWith("$", open - 1)) {
                filled.copy(start + copied, start + open - 1);
                copied = open;
                continue;
            }
            String written = sql.substring(open + 2, close);
            if (secrets.contains(written) && !given.containsKey(written)) {
                requireOption(written, tokens.headMap(open, true), source.locate(start + open));
                continue;
            }
            Defined own = defined.get(written.contains(":") ? written : HIVEVAR + written);
            if (own != null) {
                givenValues.add(own.meaning());
                filled.copy(start + copied, start + open);
                filled.insert(own.text(), start + open);
                copied = close + 1;
                continue;
            }
            String name = given.containsKey(written)
                    ? written
                    : written.replaceFirst("^(" + HIVEVAR + "|" + HIVECONF + ")", "");
            if (data.contains(around) && !clientsOwn.orElseThrow().contains(name)) {
                if (given.containsKey(name) || builtIn.containsKey(name)) {
                    throw new StatementException(source.locate(start + open), BoundValues.variableOfServer(name));
                }
                continue;
            }
            String value = valueOf(name, source, start + open);
            if (given.containsKey(name)) {
                givenValues.add(value);
            }
            filled.copy(start + copied, start + open);
            filled.insert(
                    escape(around.kind() == Token.Kind.STRING ? inString.apply(value) : value, around, open, dialect),
                    start + open);
            copied = close + 1;
        }
        filled.copy(start + copied, end);
        return new Filled(sql, filled, filled.text(), givenValues, Optional.empty());
    }

    private Set<Token> mayBeBound(SourceText source, int start, String sql, Dialect dialect) {
        if (clientsOwn.isEmpty()) {
            return Set.of();
        }
        List<Token> strings = BoundValues.candidates(Tokens.withoutComments(sql, dialect));
        for (Token string : strings) {
            if (dialect == Dialect.FLINK && BoundValues.hasDriversEscape(string)) {
                throw new StatementException(
                        source.locate(start + string.offset()), BoundValues.escapeInFlinksDialect());
            }
        }
        return Set.copyOf(strings);
    }

    private static void requireOption(String secret, NavigableMap<Integer, Token> upToIt, Location location) {
        List<Token> tokens = upToIt.values().stream()
                .filter(token -> token.kind() != Token.Kind.COMMENT)
                .toList();
        int last = tokens.size() - 1;
        boolean option = last > 2
                && tokens.get(0).text().matches("(?i)CREATE|ALTER")
                && tokens.get(last - 2).kind() == Token.Kind.STRING
                && tokens.get(last - 1).text().equals("=")
                && tokens.get(last).kind() == Token.Kind.STRING;
        if (!option && tokens.get(last).kind() != Token.Kind.HINT) {
            throw new StatementException(
                    location,
                    new SkepException(
                                    ErrorCode.INVALID_SQL,
                                    "${" + secret
                                            + "} is a secret, and can stand only in an option of a table or a catalog")
                            .withAdvice("Write it as in 'password' = '${" + secret
                                    + "}'. Flink's own options take it under 'flink' in skep.yaml."));
        }
    }

    public static boolean isName(String text) {
        return !text.isEmpty()
                && text.codePoints().allMatch(c -> Character.isLetterOrDigit(c) || "_.-:".indexOf(c) >= 0);
    }

    private String valueOf(String name, SourceText source, int offset) {
        String value = given.get(name);
        if (value != null) {
            return value;
        }
        Supplier<String> supplier = builtIn.get(name);
        if (supplier != null) {
            return supplier.get();
        }
        throw new StatementException(
                source.locate(offset),
                new SkepException(ErrorCode.UNSET_VARIABLE, "${" + name + "} has no value")
                        .withAdvice("Give it one with --var " + name + "=VALUE."));
    }

    private static String escape(String value, Token around, int offset, Dialect dialect) {
        return switch (around.kind()) {
            case STRING -> Quoting.withinString(value, dialect);
            case QUOTED_NAME -> Quoting.withinName(value);
            case HINT -> {
                long quotesBefore = around.text()
                        .chars()
                        .limit(offset - around.offset())
                        .filter(c -> c == '\'')
                        .count();
                yield quotesBefore % 2 == 1 ? Quoting.withinString(value, Dialect.FLINK) : value;
            }
            default -> value;
        };
    }
}
