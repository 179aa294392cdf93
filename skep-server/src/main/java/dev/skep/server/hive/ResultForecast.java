package dev.skep.server.hive;

import dev.skep.hiveql.Dialect;
import dev.skep.hiveql.Token;
import dev.skep.hiveql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * Tells by its keywords whether a statement will have a result. The handle of an asynchronous statement must say so at
 * once, though the statement may wait behind others, and PyHive does not ask again.
 */
final class ResultForecast {
    private static final Set<String> DESCRIPTIONS = Set.of("SHOW", "DESC", "DESCRIBE", "EXPLAIN", "CALL");
    private static final Set<String> QUERIES = Set.of("SELECT", "VALUES", "TABLE", "(", "$");
    private static final Set<String> QUERIES_OR_WRITES = Set.of("WITH", "FROM");

    private ResultForecast() {}

    static boolean hasResult(String statements, Dialect dialect) {
        List<String> words = lastStatementOf(statements, dialect);
        String first = words.isEmpty() ? "" : words.get(0);
        return DESCRIPTIONS.contains(first)
                || QUERIES.contains(first)
                || (QUERIES_OR_WRITES.contains(first) && !words.contains("INSERT"))
                || words.equals(List.of("SET"));
    }

    private static List<String> lastStatementOf(String statements, Dialect dialect) {
        List<String> words = new ArrayList<>();
        boolean ended = false;
        for (Token token : Tokens.withoutComments(statements, dialect)) {
            if (token.text().equals(";")) {
                ended = true;
            } else {
                if (ended) {
                    words.clear();
                }
                ended = false;
                words.add(token.text().toUpperCase(Locale.ROOT));
            }
        }
        return words;
    }
}
