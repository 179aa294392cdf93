package dev.skep.hiveql;

import dev.skep.hiveql.grammar.HiveQlParser;
import dev.skep.hiveql.grammar.HiveQlParserBaseVisitor;
import java.util.Locale;
import java.util.stream.Collectors;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The statements that Flink has too, in another spelling. */
final class DdlTranslator extends HiveQlParserBaseVisitor<String> {
    private final Terminals terminals;

    DdlTranslator(Terminals terminals) {
        this.terminals = terminals;
    }

    @Override
    public String visitDropTable(HiveQlParser.DropTableContext context) {
        // Hive lets a script drop what is not there, with or without IF EXISTS.
        return "DROP " + upperCase(context.kind) + " IF EXISTS " + path(context.qualifiedName());
    }

    @Override
    public String visitDropDatabase(HiveQlParser.DropDatabaseContext context) {
        return "DROP DATABASE " + (context.EXISTS() == null ? "" : "IF EXISTS ") + name(context.name())
                + (context.CASCADE() == null ? "" : " CASCADE");
    }

    @Override
    public String visitDropFunction(HiveQlParser.DropFunctionContext context) {
        return "DROP " + function(context.TEMPORARY()) + "IF EXISTS " + path(context.qualifiedName());
    }

    @Override
    public String visitCreateFunction(HiveQlParser.CreateFunctionContext context) {
        String jars = context.jar().stream()
                .map(jar -> "JAR " + Quoting.flinkString(terminals.string(jar.STRING_LITERAL())))
                .collect(Collectors.joining(", "));
        return "CREATE " + function(context.TEMPORARY()) + path(context.qualifiedName()) + " AS "
                + Quoting.flinkString(terminals.string(context.STRING_LITERAL()))
                + (jars.isEmpty() ? "" : " USING " + jars);
    }

    /** Hive's temporary functions belong to no database. */
    private static String function(@Nullable TerminalNode temporary) {
        return temporary == null ? "FUNCTION " : "TEMPORARY SYSTEM FUNCTION ";
    }

    @Override
    public String visitRename(HiveQlParser.RenameContext context) {
        return "ALTER " + upperCase(context.kind) + " " + path(context.qualifiedName(0)) + " RENAME TO "
                + path(context.qualifiedName(1));
    }

    @Override
    public String visitAddJars(HiveQlParser.AddJarsContext context) {
        if (context.getChildCount() == 3 && context.getStop().getType() == HiveQlParser.STRING_LITERAL) {
            return "ADD JAR " + Quoting.flinkString(terminals.string(context.getStop()));
        }
        Token first = ((TerminalNode) context.getChild(2)).getSymbol();
        String path = terminals
                .statement()
                .substring(first.getStartIndex(), Terminals.span(context).end());
        if (StringUtils.containsWhitespace(path)) {
            throw terminals.error(
                    first, "ADD JAR takes one path; give each jar a statement, and quote a path with blanks");
        }
        return "ADD JAR " + Quoting.flinkString(path);
    }

    @Override
    public String visitShowObjects(HiveQlParser.ShowObjectsContext context) {
        String sql = "SHOW " + (context.SCHEMAS() == null ? upperCase(context.kind) : "DATABASES")
                + (context.name() == null ? "" : " FROM " + name(context.name()));
        if (context.STRING_LITERAL() == null) {
            return sql;
        }
        String pattern = terminals.string(context.STRING_LITERAL());
        if (pattern.contains("|")) {
            throw terminals.error(context.getStop(), "a pattern with | is not supported; give each choice a statement");
        }
        return sql + " LIKE "
                + Quoting.flinkString(pattern.toLowerCase(Locale.ROOT).replace('*', '%'));
    }

    @Override
    public String visitShowPartitions(HiveQlParser.ShowPartitionsContext context) {
        return "SHOW PARTITIONS " + path(context.qualifiedName())
                + (context.partitionSpec() == null
                        ? ""
                        : " " + new TableStatements(terminals).inFlink(context.partitionSpec()));
    }

    @Override
    public String visitShowCreate(HiveQlParser.ShowCreateContext context) {
        return "SHOW CREATE TABLE " + path(context.qualifiedName());
    }

    @Override
    public String visitDescribeTable(HiveQlParser.DescribeTableContext context) {
        return "DESCRIBE " + path(context.qualifiedName());
    }

    private String path(HiveQlParser.QualifiedNameContext context) {
        return FlinkText.path(terminals.path(context, 3));
    }

    private String name(HiveQlParser.NameContext context) {
        return Quoting.flinkName(terminals.name(context).lowerCase());
    }

    private static String upperCase(Token word) {
        return word.getText().toUpperCase(Locale.ROOT);
    }
}
