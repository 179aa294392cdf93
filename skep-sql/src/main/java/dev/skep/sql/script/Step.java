package dev.skep.sql.script;

import dev.skep.core.table.SqlText;
import dev.skep.core.table.TableName;
import dev.skep.hiveql.Dialect;
import dev.skep.hiveql.HiveQlException;
import dev.skep.hiveql.ParsedStatement;
import dev.skep.hiveql.Token;
import dev.skep.hiveql.statement.Analyze;
import dev.skep.hiveql.statement.Call;
import dev.skep.hiveql.statement.RowChange;
import dev.skep.hiveql.statement.Statement;
import dev.skep.hiveql.tree.Command;
import dev.skep.hiveql.tree.Type;
import dev.skep.ingest.Connectors;
import dev.skep.jobs.run.ScriptStep;
import dev.skep.sql.error.ForeignErrors;
import dev.skep.sql.error.Location;
import dev.skep.sql.error.StatementException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One statement of a script, or one statement set. It is Flink SQL, unless its translation needs the catalog. */
public final class Step implements ScriptStep {
    /** What a SET statement assigns. */
    public record Setting(String key, String value) {}

    /**
     * The statement as the user gave it, with its variables filled.
     *
     * @param dialect that of the script at this step
     */
    record Source(MappedText text, ParsedStatement parsed, Dialect dialect) {}

    /** How the record of a run knows the step. */
    record Identity(String key, Set<String> insertKeys, boolean usesVariables) {}

    private static final int SUMMARY_TOKENS = 8;

    private final Source source;
    private final Identity identity;

    /** As far as it can be translated without the catalog. The record of a run describes the step by this form. */
    private final ParsedStatement recorded;

    private final ParsedStatement current;

    private final @Nullable Setting setting;
    private final @Nullable TableName editedTable;
    private final List<Type> resultTypes;

    Step(Source source, Identity identity, ParsedStatement runnable, @Nullable Setting setting) {

        this.source = source;
        this.identity = identity;
        this.recorded = runnable;
        this.current = runnable;

        this.setting = setting;
        this.editedTable = null;
        this.resultTypes = List.of();
    }

    private Step(Step original, String flinkSql, @Nullable TableName editedTable, List<Type> resultTypes) {
        this.source = original.source;
        this.identity = original.identity;
        this.recorded = original.recorded;
        this.current = ParsedStatement.ofFlinkSql(flinkSql);

        this.setting = original.setting;
        this.editedTable = editedTable;
        this.resultTypes = resultTypes;
    }

    /** A statement that Skep has written itself. Nothing in it is a variable. */
    public static Step generated(String sql, String key) {
        SourceText heading =
                new SourceText("Skep's own statement", sql.lines().findFirst().orElse(""));
        MappedText text = new MappedText(heading);
        text.insert(heading.text(), 0);
        ParsedStatement parsed = ParsedStatement.ofFlinkSql(sql);
        return new Step(new Source(text, parsed, Dialect.FLINK), new Identity(key, Set.of(), false), parsed, null);
    }

    /** A query that gives edits of a table's rows, as {@link dev.skep.ops.sql.BatchSql#edit} has them. */
    public static Step editing(TableName table, String query) {
        return new Step(generated("REFRESH " + SqlText.name(table), ""), query, table, List.of());
    }

    public Step translated(String flinkSql) {
        return translated(flinkSql, List.of());
    }

    public Step translated(String flinkSql, List<Type> resultTypes) {
        return new Step(this, flinkSql, null, resultTypes);
    }

    /** Hive's types for the columns of a query that has been translated from HiveQL. Otherwise none. */
    public List<Type> resultTypes() {
        return resultTypes;
    }

    ParsedStatement written() {
        return source.parsed();
    }

    public String sql() {
        return current.text();
    }

    /** What {@link #sql} is. */
    public Statement statement() {
        return current.statement();
    }

    /** The tree of a step that has yet to be translated. */
    public Optional<Command> hiveQl() {
        return current.hiveQl();
    }

    /** That of the script at this step. */
    public Dialect dialect() {
        return source.dialect();
    }

    public Optional<Setting> setting() {
        return Optional.ofNullable(setting);
    }

    /** The table of a step that {@link #editing} has made. */
    public Optional<TableName> editedTable() {
        return Optional.ofNullable(editedTable);
    }

    @Override
    public Kind kind() {
        return switch (recorded.statement().effect()) {
            case SESSION -> Kind.SESSION;
            case DESCRIPTION -> Kind.DESCRIPTION;
            case QUERY -> Kind.QUERY;
            case CHANGE -> Kind.CHANGE;
            case WRITE -> Kind.WRITE;
        };
    }

    @Override
    public String key() {
        return identity.key();
    }

    @Override
    public Set<String> insertKeys() {
        return identity.insertKeys();
    }

    @Override
    public boolean usesVariables() {
        return identity.usesVariables();
    }

    @Override
    public Set<String> targets() {
        return recorded.inserts().stream()
                .map(insert -> String.join(".", insert.table()))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    @Override
    public String summary() {
        if (kind() == Kind.WRITE && !recorded.inserts().isEmpty()) {
            boolean overwrites = recorded.inserts().stream().anyMatch(ParsedStatement.InsertClause::overwrites);
            return (overwrites ? "INSERT OVERWRITE " : "INSERT INTO ") + String.join(", ", targets());
        }
        return recorded.tokens().stream()
                .limit(SUMMARY_TOKENS)
                .takeWhile(token ->
                        token.kind() != Token.Kind.STRING && !token.text().equals("("))
                .map(Token::value)
                .collect(Collectors.joining(" "))
                .replace(" . ", ".");
    }

    @Override
    public boolean loadsFiles() {
        return source.parsed().statement() instanceof Statement.LoadData
                && tableAction().isPresent();
    }

    @Override
    public boolean hasRelativePath() {
        return Connectors.hasRelativePath(options());
    }

    /** Whether the step is an MSCK REPAIR, which looks for partitions in a table's directory. */
    public boolean repairsPartitions() {
        return source.parsed().statement() instanceof Statement.RepairTable;
    }

    /** Empty unless the step is DDL of Hive's that Flink takes for a call, with an empty result. */
    public Optional<Call.TableAction> tableAction() {
        return statement() instanceof Call call ? call.tableAction() : Optional.empty();
    }

    /** Whether the step is an UPDATE, DELETE or MERGE, which only a batch job can run. */
    public boolean changesRows() {
        return statement() instanceof RowChange
                || statement() instanceof Statement.HiveRowChange
                || statement() instanceof Statement.Delete;
    }

    /** Whether the step asks the cluster about its jobs, or may start one by itself. */
    public boolean managesJobs() {
        return statement() instanceof Statement.JobCommand
                || statement() instanceof Analyze
                || (statement() instanceof Call call && call.mayStartJob());
    }

    public boolean needsFlink() {
        return kind() == Kind.QUERY || kind() == Kind.WRITE || managesJobs();
    }

    /** The pairs 'key' = 'value' of a statement that creates something. */
    public Map<String, String> options() {
        return recorded.options();
    }

    /** The last part of the name of the table, view or function that the step creates, in lower case. */
    public Optional<String> definedName() {
        return StepKeys.definedName(recorded.statement());
    }

    /** Whether the step, as it was written, holds that name. */
    public boolean mentions(String name) {
        return source.parsed().tokens().stream().anyMatch(token -> token.value().equalsIgnoreCase(name));
    }

    /** The step's names and keywords, in lower case. */
    public List<String> words() {
        return recorded.tokens().stream()
                .filter(token -> token.kind() != Token.Kind.STRING)
                .map(token -> token.value().toLowerCase(Locale.ROOT))
                .toList();
    }

    /** Whether the step only reads what the catalog names. Hints could name other places, and Hive's reflection runs any code. */
    public boolean onlyReads() {
        return (kind() == Kind.QUERY || kind() == Kind.DESCRIPTION || StepKeys.isUse(statement()))
                && words().stream().noneMatch(word -> word.matches("reflect2?|java_method|in_file"))
                // Anywhere, since Flink's parser has its own idea of where a comment or a string ends.
                && !recorded.text().contains("/*+")
                && !explainsCreation();
    }

    /** The planner would open the connector of such a table, with the options that the statement gives. */
    private boolean explainsCreation() {
        List<String> words = words();
        return words.indexOf("explain") == 0
                && words.stream()
                        .takeWhile(word -> !word.equals("select"))
                        .anyMatch(word -> word.equals("create") || word.equals("replace"));
    }

    public Location location() {
        return source.text().start();
    }

    /** The failure, at the position that a parser or Flink's validator names, or else at the step. */
    @Override
    public StatementException failure(Throwable failure) {
        return failure(failure, 0);
    }

    /** As {@link #failure(Throwable)}, where Flink saw the step after some other lines. */
    public StatementException failure(Throwable failure, int linesBefore) {
        if (failure instanceof StatementException located) {
            return located;
        }
        if (hiveQl().isPresent() && failure instanceof HiveQlException refusal) {
            return new StatementException(source.text().locate(refusal.line(), refusal.column()), failure);
        }
        boolean asWritten = dialect() == Dialect.FLINK
                && source.text().text().length() == sql().length()
                && sql().equals(source.parsed().withoutTableKeywords().text());
        return new StatementException(
                ForeignErrors.positionOf(failure)
                        .filter(any -> asWritten)
                        .map(position -> source.text().locate(position.line() - linesBefore, position.column()))
                        .orElseGet(this::location),
                failure);
    }
}
