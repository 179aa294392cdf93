package dev.skep.hiveql;

import dev.skep.hiveql.tree.CreateTable;
import dev.skep.hiveql.tree.Name;
import dev.skep.hiveql.tree.Query;
import dev.skep.hiveql.tree.Type;
import java.util.List;
import java.util.Map;

/** Parses queries and types of Hive's dialect. Each method throws a {@link HiveQlException} at what is malformed or has no translation. */
public final class HiveQl {
    private HiveQl() {}

    public static Query parseQuery(String text) {
        return new QueryBuilder(new Terminals(text))
                .query(Parsing.ofHiveQl(text).read(Parsing::wholeQuery).query());
    }

    public static Type parseType(String text) {
        return new TypeBuilder(new Terminals(text))
                .build(Parsing.ofHiveQl(text).read(Parsing::wholeType).type());
    }

    /** Flink's CREATE TABLE AS, for a query that has been translated and whose columns are known. */
    public static String createAs(String statement, CreateTable table, List<Type.Field> columns, String query) {
        return new CreateTableTranslator(statement, table).withColumnsOf(columns) + "\nAS " + query;
    }

    /** A call of the catalog's procedure for what Flink has no syntax for. The first word is the action. */
    public static String alter(List<Name> table, List<String> words) {
        return TableStatements.alter(table, Map.of(), words);
    }
}
