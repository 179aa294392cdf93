package dev.skep.sql.script;

import dev.skep.core.table.TableName;
import dev.skep.hiveql.Dialect;
import dev.skep.hiveql.HiveQlException;
import dev.skep.hiveql.Token;
import dev.skep.ingest.Connectors;
import dev.skep.jobs.run.ScriptStep;
import dev.skep.ops.sql.SqlText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One statement of a script, or one statement set. It is Flink SQL, unless its translation needs the catalog. */
public final class Step implements ScriptStep {

    /** What a SET statement assigns. */
    public record Setting(String key, String value) {}

    private static final Pattern POSITION_IN_MESSAGE = Pattern.compile("(?:[Aa]t|From) line (\\d+), column (\\d+)");

    private final MappedText written;
    private final String sql;
    private final Outline outline;
    private final String key;
    private final Set<String> insertKeys;
    private final boolean usesVariables;
    private final @Nullable Setting setting;
    private final Dialect dialect;
    private final boolean hiveQl;

    Step(
            MappedText written,
            String sql,
            Outline outline,
            String key,
            Set<String> insertKeys,
            boolean usesVariables,
            @Nullable Setting setting,
            Dialect dialect,
            boolean hiveQl) {
        this.dialect = dialect;
        this.hiveQl = hiveQl;
        this.written = written;
        this.sql = sql;
        this.outline = outline;
        this.key = key;
        this.insertKeys = insertKeys;
        this.usesVariables = usesVariables;
        this.setting = setting;
    }

    /** A statement that Skep has written itself. Nothing in it is a variable. */
    public static Step generated(String sql, String key) {
        return generated(sql, sql, key);
    }

    /** A query that gives edits of a table's rows, as {@link dev.skep.ops.sql.BatchSql#edit} has them. */
    public static Step editing(TableName table, String query) {
        return generated("REFRESH " + SqlText.name(table), query, "");
    }

    private static Step generated(String heading, String sql, String key) {
        SourceText source = new SourceText(
                "Skep's own statement", heading.lines().findFirst().orElse(""));
        MappedText written = new MappedText(source);
        written.insert(source.text(), 0);
        return new Step(
                written, sql, new Outline(heading, Dialect.FLINK), key, Set.of(), false, null, Dialect.FLINK, false);
    }

    /** The table of a step that {@link #editing} has made. */
    public Optional<TableName> editedTable() {
        return outline.startsWith("REFRESH") && key.isEmpty()
                ? Optional.of(new TableName(
                        outline.tokens().get(1).value(), outline.tokens().get(3).value()))
                : Optional.empty();
    }

    /** Empty unless the step is about materialized tables. */
    public Optional<MaterializedSyntax> materialized() {
        return outline.isAboutMaterializedTables() && !hiveQl
                ? Optional.of(MaterializedSyntax.of(sql, outline))
                : Optional.empty();
    }

    public boolean activatesMaterializedTable() {
        return outline.isAboutMaterializedTables()
                && (outline.startsWith("CREATE")
                        || (outline.startsWith("ALTER")
                                && outline.word(outline.tokens().size() - 1).equals("RESUME")));
    }

    public boolean refreshesMaterializedTable() {
        return outline.startsWith("ALTER", "MATERIALIZED", "TABLE")
                && outline.word(2 + 2 * outline.nameAt(3).size()).equals("REFRESH");
    }

    public String sql() {
        return sql;
    }

    /** That of the script at this step. */
    public Dialect dialect() {
        return dialect;
    }

    /** Whether the step has yet to be translated. */
    public boolean isHiveQl() {
        return hiveQl;
    }

    public Step translated(String flinkSql) {
        return new Step(written, flinkSql, outline, key, insertKeys, usesVariables, setting, dialect, false);
    }

    @Override
    public Kind kind() {
        return outline.kind();
    }

    @Override
    public String key() {
        return key;
    }

    @Override
    public boolean usesVariables() {
        return usesVariables;
    }

    public Optional<Setting> setting() {
        return Optional.ofNullable(setting);
    }

    @Override
    public Set<String> targets() {
        return outline.targets();
    }

    @Override
    public Set<String> insertKeys() {
        return insertKeys;
    }

    /** Whether the step is an UPDATE, DELETE or MERGE, which only a batch job can run. */
    public boolean changesRows() {
        return merges() || outline.startsWith("UPDATE") || outline.startsWith("DELETE");
    }

    /** Flink's parser does not know the statement. */
    public boolean merges() {
        return outline.verb().equals("MERGE");
    }

    public boolean createsTableFromQuery() {
        return outline.createsTableFromQuery();
    }

    public boolean createsTableIfAbsent() {
        return Stream.of("TABLE", "EXTERNAL TABLE", "MANAGED TABLE", "TRANSACTIONAL TABLE")
                .anyMatch(kind -> outline.startsWith(("CREATE " + kind + " IF NOT EXISTS").split(" ", -1)));
    }

    @Override
    public boolean loadsFiles() {
        return isDdlInDisguise() && new Outline(written.text(), Dialect.HIVE).startsWith("LOAD", "DATA");
    }

    /** Whether the step is an MSCK REPAIR, which looks for partitions in a table's directory. */
    public boolean repairsPartitions() {
        return isDdlInDisguise() && new Outline(written.text(), Dialect.HIVE).startsWith("MSCK");
    }

    /** Whether the step, as it was written, holds that name. */
    public boolean mentions(String name) {
        return new Outline(written.text(), dialect)
                .tokens().stream().anyMatch(token -> token.value().equalsIgnoreCase(name));
    }

    /** Whether the step asks the cluster about its jobs, or may start one by itself. */
    public boolean managesJobs() {
        return outline.managesJobs();
    }

    /** Whether the step is DDL that Flink takes for a call, with an empty result. */
    public boolean isDdlInDisguise() {
        return kind() == Kind.CHANGE && new Outline(sql, Dialect.FLINK).calls("skep$alter");
    }

    public boolean createsTemporaryFunction() {
        return outline.startsWith("CREATE", "TEMPORARY", "FUNCTION")
                || outline.startsWith("CREATE", "TEMPORARY", "SYSTEM");
    }

    public boolean analyzes() {
        return outline.startsWith("ANALYZE");
    }

    public boolean createsCatalog() {
        return outline.startsWith("CREATE", "CATALOG");
    }

    /** Whether the step sets, resets or lists options. */
    public boolean isAboutSettings() {
        return setting != null || outline.is("SET") || outline.startsWith("RESET");
    }

    /** The pairs 'key' = 'value' of a statement that creates something. */
    public Map<String, String> options() {
        List<Token> tokens = outline.tokens();
        Map<String, String> options = new LinkedHashMap<>();
        for (int i = 1; outline.startsWith("CREATE") && i < tokens.size() - 1; i++) {
            if (outline.word(i).equals("=")
                    && tokens.get(i - 1).kind() == Token.Kind.STRING
                    && tokens.get(i + 1).kind() == Token.Kind.STRING) {
                options.put(tokens.get(i - 1).value(), tokens.get(i + 1).value());
            }
        }
        return options;
    }

    @Override
    public boolean hasRelativePath() {
        return Connectors.hasRelativePath(options());
    }

    public Optional<String> definedName() {
        return outline.definedName();
    }

    /** Its names and keywords, in lower case. */
    public List<String> words() {
        return outline.tokens().stream()
                .filter(token -> token.kind() != Token.Kind.STRING)
                .map(token -> token.value().toLowerCase(Locale.ROOT))
                .toList();
    }

    /** Whether it only reads what the catalog names. Hints could name other places, and Hive's reflection runs any code. */
    public boolean onlyReads() {
        return (kind() == Kind.QUERY || kind() == Kind.DESCRIPTION || outline.startsWith("USE"))
                && words().stream().noneMatch(word -> word.matches("reflect2?|java_method|in_file"))
                && outline.tokens().stream().noneMatch(token -> token.kind() == Token.Kind.HINT);
    }

    public boolean needsFlink() {
        return kind() == Kind.QUERY || kind() == Kind.WRITE || managesJobs();
    }

    public Location location() {
        return written.start();
    }

    @Override
    public String summary() {
        return outline.summary();
    }

    /** The failure, at the position that Flink's parser or validator names, or else at the step. */
    @Override
    public StatementException failure(Throwable failure) {
        return failure(failure, 0);
    }

    /** As {@link #failure(Throwable)}, where Flink saw the step after some other lines. */
    public StatementException failure(Throwable failure, int linesBefore) {
        if (failure instanceof StatementException located) {
            return located;
        }
        if (hiveQl && failure instanceof HiveQlException refusal) {
            return new StatementException(written.locate(refusal.line(), refusal.column()), failure);
        }
        Location location = location();
        if (dialect == Dialect.FLINK
                && sql.equals(new Outline(written.text(), Dialect.FLINK).withFlinksInserts(written.text()))) {
            for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
                String message = String.valueOf(cause.getMessage());
                if (message.startsWith("Invalid SQL expression")) {
                    // Positions below here are within an expression that Flink printed itself.
                    break;
                }
                Matcher position = POSITION_IN_MESSAGE.matcher(message);
                if (position.find()) {
                    location = written.locate(
                            Integer.parseInt(position.group(1)) - linesBefore, Integer.parseInt(position.group(2)));
                    break;
                }
            }
        }
        return new StatementException(location, failure);
    }

    /** The path in COMPILE PLAN, or in COMPILE AND EXECUTE PLAN. */
    public Optional<String> compiledPlan() {
        return outline.tokens().stream()
                .filter(token -> outline.startsWith("COMPILE") && token.kind() == Token.Kind.STRING)
                .map(Token::value)
                .findFirst();
    }
}
