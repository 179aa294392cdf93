package dev.skep.sql.script;

import dev.skep.hiveql.ParsedStatement;
import dev.skep.hiveql.Token;
import dev.skep.hiveql.statement.ObjectStatement;
import dev.skep.hiveql.statement.SessionStatement;
import dev.skep.hiveql.statement.Statement;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Names each step by what it means: its tokens, the values given for its variables, and the earlier
 * definitions that it mentions. Layout, comments, settings and built-in variables do not count.
 *
 * <p>Run records hold these keys, so a change here is a change of their format.
 */
final class StepKeys {
    private final Map<String, String> definitions = new HashMap<>();
    private final Map<String, Integer> occurrences = new HashMap<>();
    private final Set<String> withVariables = new HashSet<>();
    private String nameResolution = "";

    /**
     * @param written the statement before its variables were filled
     * @param runnable the statement as Flink gets it
     */
    String next(List<Token> written, List<String> givenValues, ParsedStatement runnable) {
        List<String> parts = new ArrayList<>(givenValues);
        parts.add(nameResolution);
        written.forEach(token -> parts.add(token.text()));
        runnable.tokens().stream()
                .filter(token -> token.kind() == Token.Kind.WORD || token.kind() == Token.Kind.QUOTED_NAME)
                .map(token -> token.value().toLowerCase(Locale.ROOT))
                .filter(definitions::containsKey)
                .forEach(name -> parts.add(definitions.get(name)));
        String joined = parts.stream().map(part -> part.length() + ":" + part).collect(Collectors.joining());
        String digest =
                UUID.nameUUIDFromBytes(joined.getBytes(StandardCharsets.UTF_8)).toString();

        if (!givenValues.isEmpty() || parts.stream().anyMatch(withVariables::contains)) {
            withVariables.add(digest);
        }
        definedName(runnable.statement()).ifPresent(name -> definitions.put(name, digest));
        if (changesNameResolution(runnable.statement())) {
            nameResolution = digest;
        }
        return digest + "#" + occurrences.merge(digest, 1, Integer::sum);
    }

    /** For a key that {@link #next} has returned. */
    boolean usesVariables(String key) {
        return withVariables.contains(key.substring(0, key.indexOf('#')));
    }

    /** The last part of the name of the table, view or function that the statement creates, in lower case. */
    static Optional<String> definedName(Statement statement) {
        return statement.createdName().map(name -> name.get(name.size() - 1).toLowerCase(Locale.ROOT));
    }

    static boolean isUse(Statement statement) {
        return statement instanceof SessionStatement.UseCatalog
                || statement instanceof SessionStatement.UseNamedDatabase
                || statement instanceof SessionStatement.UseModules;
    }

    /** Whether the statement changes which objects the names in later statements stand for. */
    private static boolean changesNameResolution(Statement statement) {
        return isUse(statement)
                || (statement instanceof ObjectStatement object && object.kind() == ObjectStatement.ObjectKind.CATALOG);
    }
}
