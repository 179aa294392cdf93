package dev.skep.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/** The secret values that this process has read. Whatever it says passes through {@link #hide}. */
public final class Secrets {
    private static final String MASK = "******";

    /** Flink hides options that are named so, wherever it lists them. */
    private static final String JOB_OPTION = "skep.secret.";

    /** A shorter part of a secret is too likely to be an ordinary word. */
    private static final int SHORTEST_PART = 4;

    /** Passwords for a trial, such as {@code root} or {@code hive}, are typed, and are words that messages need. */
    private static final int SHORTEST_TYPED = 8;

    /** Within a secret that is a whole URL or JAAS entry, which a driver takes apart. */
    private static final List<Pattern> CREDENTIALS = List.of(
            Pattern.compile("://[^/:@]*+:([^/@]++)@"),
            Pattern.compile("(?i)(?:passw(?:or)?d|pwd|secret|token|key)\\s*+=\\s*+\"?+([^\"&;\\s]++)"));

    private static final Pattern ENCODED = Pattern.compile("(?:[^%]++|%\\p{XDigit}{2})++");

    /** The longest first, since one may hold another. */
    private static final Map<String, Pattern> SPELLINGS = new ConcurrentSkipListMap<>(
            Comparator.comparingInt(String::length).reversed().thenComparing(Comparator.naturalOrder()));

    /** Those that an environment has named, and so are secret to every session. */
    private static final Set<String> DECLARED = ConcurrentHashMap.newKeySet();

    private Secrets() {}

    public static String remember(String value) {
        textsOf(value).forEach(text -> {
            add(text);
            DECLARED.add(text);
        });
        return value;
    }

    /** For an option that holds a password itself, and not the name of a secret. Returns what is hidden from now on. */
    public static List<String> rememberTyped(String value) {
        List<String> texts =
                textsOf(value).filter(text -> text.length() >= SHORTEST_TYPED).toList();
        texts.forEach(Secrets::add);
        return texts;
    }

    private static void add(String text) {
        if (!text.isBlank()) {
            SPELLINGS.computeIfAbsent(text, Secrets::anySpelling);
        }
    }

    private static Stream<String> textsOf(String value) {
        return Stream.concat(Stream.of(value), partsOf(value)).flatMap(Secrets::withDecoded);
    }

    private static Stream<String> partsOf(String value) {
        Stream<String> credentials = CREDENTIALS.stream()
                .flatMap(pattern -> pattern.matcher(value).results())
                .map(found -> found.group(1));
        return Stream.concat(value.lines().map(String::strip), credentials)
                .filter(part -> part.length() >= SHORTEST_PART);
    }

    /** A value for a URL is given in its encoded form. */
    private static Stream<String> withDecoded(String text) {
        return ENCODED.matcher(text).matches()
                ? Stream.of(text, URLDecoder.decode(text.replace("+", "%2B"), UTF_8))
                : Stream.of(text);
    }

    /** Each library escapes its own choice of characters, for a URL, for SQL or with a backslash. */
    private static Pattern anySpelling(String text) {
        return Pattern.compile(text.codePoints().mapToObj(Secrets::spellingsOf).collect(Collectors.joining()));
    }

    private static String spellingsOf(int character) {
        String plain = Character.toString(character);
        if (character < 128 && Character.isLetterOrDigit(character)) {
            return plain;
        }
        String inUrl = HexFormat.of().withPrefix("%(?:25)?").formatHex(plain.getBytes(UTF_8));
        String other = character == '\'' ? "''|" : character == ' ' ? "\\+|" : "";
        return "(?:(?i:%s)|%s\\\\?\\x{%x})".formatted(inUrl, other, character);
    }

    /** The options by which a job tells the embedded Flink what to hide. */
    public static Configuration asJobOptions() {
        Configuration options = new Configuration();
        List<String> values = List.copyOf(SPELLINGS.keySet());
        for (int i = 0; i < values.size(); i++) {
            options.setString(JOB_OPTION + i, values.get(i));
        }
        return options;
    }

    public static void rememberThoseOf(Configuration job) {
        job.keySet().stream().filter(key -> key.startsWith(JOB_OPTION)).forEach(key -> add(job.getString(key, "")));
    }

    public static boolean areKnown() {
        return !SPELLINGS.isEmpty();
    }

    public static String hide(String text) {
        return hide(text, any -> true);
    }

    private static String hide(String text, Predicate<String> counts) {
        String hidden = text;
        for (Map.Entry<String, Pattern> secret : SPELLINGS.entrySet()) {
            if (counts.test(secret.getKey())) {
                hidden = secret.getValue().matcher(hidden).replaceAll(MASK);
            }
        }
        return hidden;
    }

    /** For a row of a listing. A password that only another session has typed may be a table's name in this one. */
    public static List<@Nullable Object> hideIn(List<? extends @Nullable Object> row, Set<String> typedHere) {
        List<@Nullable Object> cells = new ArrayList<>();
        row.forEach(cell -> cells.add(
                cell instanceof String text
                        ? hide(text, secret -> DECLARED.contains(secret) || typedHere.contains(secret))
                        : cell));
        return cells;
    }
}
