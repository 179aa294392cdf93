package dev.skep.hiveql;

import dev.skep.hiveql.grammar.HiveQlLexer;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.antlr.v4.runtime.Token;

/**
 * Whether a statement on an existing table has a part that only Hive has. If not, Flink takes it as it is.
 *
 * @param words the tokens in upper case, where a string is its opening quote
 */
record HiveTableClauses(List<String> words) {
    private static final Set<String> DESCRIBED = Set.of("FORMATTED", "DATABASE", "SCHEMA");
    private static final Set<String> ONLY_IN_HIVES_DROP = Set.of("<", ">", "!", "\"");

    /** The tokens end with a semicolon or the end of the text. */
    static boolean isHive(List<Token> tokens) {
        return new HiveTableClauses(tokens.subList(0, tokens.size() - 1).stream()
                        .map(HiveTableClauses::wordOf)
                        .toList())
                .isHive();
    }

    private boolean isHive() {
        return switch (word(0)) {
            case "MSCK" -> true;
            case "DESC", "DESCRIBE" -> DESCRIBED.contains(word(1)) && words.size() > 2 && !word(2).equals(".");
            case "TRUNCATE" -> !word(1).equals("TABLE") || word(afterName()).equals("PARTITION");
            case "ANALYZE" -> word(words.size() - 1).equals("NOSCAN") || hasAt(words.size() - 2, "FOR", "COLUMNS");
            case "ALTER" -> word(1).equals("TABLE") && isHivesChange();
            default -> false;
        };
    }

    private boolean isHivesChange() {
        int i = word(afterName()).equals("PARTITION") ? words.indexOf(")") + 1 : afterName();
        boolean ofPartitions = word(i + 1).equals("PARTITION") || word(i + 1).equals("IF");
        return switch (word(i)) {
            case "CHANGE", "UNSET", "RECOVER" -> true;
            case "SET" -> !word(i + 1).equals("(");
            case "ADD", "REPLACE" ->
                hasAt(i + 1, "COLUMNS", "(") || (ofPartitions && (has(")", "LOCATION") || has("\"")));
            case "DROP" -> ofPartitions && (has(")", "PURGE") || words.stream().anyMatch(ONLY_IN_HIVES_DROP::contains));
            default -> false;
        };
    }

    private static String wordOf(Token token) {
        return switch (token.getType()) {
            case HiveQlLexer.STRING_LITERAL, HiveQlLexer.UNCLOSED_STRING ->
                token.getText().substring(0, 1);
            default -> token.getText().toUpperCase(Locale.ROOT);
        };
    }

    /** The name of the table is the third word, and may have dots. */
    private int afterName() {
        int i = 3;
        while (word(i).equals(".")) {
            i += 2;
        }
        return i;
    }

    private boolean has(String... phrase) {
        return Collections.indexOfSubList(words, List.of(phrase)) >= 0;
    }

    private boolean hasAt(int i, String first, String second) {
        return word(i).equals(first) && word(i + 1).equals(second);
    }

    private String word(int i) {
        return i >= 0 && i < words.size() ? words.get(i) : "";
    }
}
