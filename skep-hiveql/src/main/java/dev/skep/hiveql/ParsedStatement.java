package dev.skep.hiveql;

import dev.skep.hiveql.statement.Statement;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/**
 * One statement, as the grammar has read it.
 *
 * @param tokens without the comments
 * @param inserts its INSERT INTO and INSERT OVERWRITE clauses. The INSERT of a MERGE is none.
 * @param options the pairs {@code 'key' = 'value'} of a statement that creates something
 * @param onlyInFlink whether Hive has no such statement, and it holds no expression that the dialects read differently
 */
public record ParsedStatement(
        String text,
        List<Token> tokens,
        Statement statement,
        List<InsertClause> inserts,
        Map<String, String> options,
        boolean onlyInFlink) {
    /**
     * The beginning of an INSERT.
     *
     * @param offset that of the word INSERT
     * @param tableKeyword the offset of the word TABLE, which Hive's users write before the name
     */
    public record InsertClause(int offset, boolean overwrites, OptionalInt tableKeyword, List<String> table) {}

    /**
     * Reads a statement. Most malformed ones are a {@link Statement.Other}, so that their own parser says what is wrong.
     *
     * @throws HiveQlException if it is malformed, and no other parser would read it
     */
    public static ParsedStatement of(String text, Dialect dialect) {
        return new StatementParser(text, dialect).parse();
    }

    /** The same statement with blanks for the word TABLE in its INSERT clauses, which Flink would refuse. */
    public ParsedStatement withoutTableKeywords() {
        List<Integer> offsets = inserts.stream()
                .flatMap(insert -> insert.tableKeyword().stream().boxed())
                .toList();
        StringBuilder blanked = new StringBuilder(text);
        offsets.forEach(offset -> blanked.replace(offset, offset + "TABLE".length(), " ".repeat("TABLE".length())));
        return new ParsedStatement(
                blanked.toString(),
                tokens.stream()
                        .filter(token -> !offsets.contains(token.offset()))
                        .toList(),
                statement,
                inserts,
                options,
                onlyInFlink);
    }
}
