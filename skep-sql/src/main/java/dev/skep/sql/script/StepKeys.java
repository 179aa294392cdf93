package dev.skep.sql.script;

import dev.skep.hiveql.Token;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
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
    String next(List<Token> written, List<String> givenValues, Outline runnable) {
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
        runnable.definedName().ifPresent(name -> definitions.put(name, digest));
        if (runnable.changesNameResolution()) {
            nameResolution = digest;
        }
        return digest + "#" + occurrences.merge(digest, 1, Integer::sum);
    }

    /** For a key that {@link #next} has returned. */
    boolean usesVariables(String key) {
        return withVariables.contains(key.substring(0, key.indexOf('#')));
    }
}
