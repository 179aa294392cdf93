package dev.skep.sql.script;

import dev.skep.hiveql.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A statement about materialized tables, with the two clauses taken out that Flink's parser would not accept: IF NOT
 * EXISTS, and a primary key on columns that may be NULL, as all of Hive's may. Blanks keep the positions of the rest.
 */
public record MaterializedSyntax(String flinkSql, List<String> key, boolean ifAbsent) {
    static MaterializedSyntax of(String sql, Outline outline) {
        if (!outline.startsWith("CREATE")) {
            return new MaterializedSyntax(sql, List.of(), false);
        }
        List<Token> tokens = outline.tokens();
        StringBuilder text = new StringBuilder(sql);
        boolean ifAbsent = outline.startsWith("CREATE", "MATERIALIZED", "TABLE", "IF", "NOT", "EXISTS");
        if (ifAbsent) {
            blank(text, tokens.subList(3, 6));
        }
        int first = ifAbsent ? 7 : 4;
        while (outline.word(first).equals(".")) {
            first += 2;
        }
        boolean enclosed = outline.word(first).equals("(");
        int at = enclosed ? first + 1 : first;
        at += outline.word(at).equals("CONSTRAINT") ? 2 : 0;
        List<String> key = new ArrayList<>();
        if (words(outline, at, 3).equals("PRIMARY KEY (")) {
            for (at += 2; at + 1 < tokens.size() && outline.word(at).equals(key.isEmpty() ? "(" : ","); at += 2) {
                key.add(tokens.get(at + 1).value().toLowerCase(Locale.ROOT));
            }
            int length = enclosed ? 4 : 3;
            if (words(outline, at, length).equals(") NOT ENFORCED" + (enclosed ? " )" : ""))) {
                blank(text, tokens.subList(first, at + length));
            }
        }
        return new MaterializedSyntax(text.toString(), key, ifAbsent);
    }

    private static String words(Outline outline, int first, int count) {
        return IntStream.range(first, first + count).mapToObj(outline::word).collect(Collectors.joining(" "));
    }

    private static void blank(StringBuilder text, List<Token> tokens) {
        tokens.forEach(token -> text.replace(
                token.offset(),
                token.offset() + token.text().length(),
                " ".repeat(token.text().length())));
    }
}
