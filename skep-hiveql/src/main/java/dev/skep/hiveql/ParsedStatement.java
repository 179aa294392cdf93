package dev.skep.hiveql;

import dev.skep.hiveql.statement.HiveListing;
import dev.skep.hiveql.statement.Statement;
import dev.skep.hiveql.tree.Command;
import dev.skep.hiveql.tree.Translated;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * One statement, as the grammar has read it.
 *
 * @param dialect whose rules have read it. In DDL, and in a statement that Hive lacks, that need not be the script's.
 * @param tokens without the comments
 * @param inserts its INSERT INTO and INSERT OVERWRITE clauses. The INSERT of a MERGE is none.
 * @param options the pairs {@code 'key' = 'value'} of a statement that creates something
 * @param hiveQl the tree of a statement of Hive's
 */
public record ParsedStatement(
        String text,
        Dialect dialect,
        List<Token> tokens,
        Statement statement,
        List<InsertClause> inserts,
        Map<String, String> options,
        Optional<Command> hiveQl) {
    /**
     * The beginning of an INSERT.
     *
     * @param offset that of the word INSERT
     * @param tableKeyword the offset of the word TABLE, which Hive's users write before the name
     */
    public record InsertClause(int offset, boolean overwrites, OptionalInt tableKeyword, List<String> table) {}

    /**
     * Reads a statement of a script in that dialect. Most malformed ones of Flink's are a {@link Statement.Other}, so that Flink says what is wrong.
     *
     * @throws HiveQlException if it is malformed, and no other parser would read it
     */
    public static ParsedStatement of(String text, Dialect dialect) {
        return StatementParser.parse(text, dialect);
    }

    /** The same, where it is known whose rules apply, so that nothing in a string can make it seem the other's. */
    public static ParsedStatement of(String text, Dialect script, Dialect rules) {
        return StatementParser.parse(text, script, rules);
    }

    /** Reads a SHOW or a DESCRIBE of Hive's as a {@link HiveListing}. Empty for any other statement. */
    public static Optional<ParsedStatement> ofListing(String text) {
        return StatementParser.listing(text);
    }

    /** Reads Flink SQL that Skep has written, and in which nothing is Hive's. */
    public static ParsedStatement ofFlinkSql(String text) {
        return StatementParser.flinkSql(text);
    }

    /** The Flink SQL of a statement of Hive's, if translating it needs no catalog. */
    public Optional<String> translation() {
        return hiveQl.filter(Translated.class::isInstance).map(command -> ((Translated) command).flinkSql());
    }

    public ParsedStatement withTokens(List<Token> others) {
        return new ParsedStatement(text, dialect, others, statement, inserts, options, hiveQl);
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
                dialect,
                tokens.stream()
                        .filter(token -> !offsets.contains(token.offset()))
                        .toList(),
                statement,
                inserts,
                options,
                hiveQl);
    }
}
