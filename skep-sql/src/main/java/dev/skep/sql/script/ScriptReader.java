package dev.skep.sql.script;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.table.SqlText;
import dev.skep.hiveql.Dialect;
import dev.skep.hiveql.HiveQlException;
import dev.skep.hiveql.ParsedStatement;
import dev.skep.hiveql.Script;
import dev.skep.hiveql.StatementText;
import dev.skep.hiveql.Token;
import dev.skep.hiveql.Tokens;
import dev.skep.hiveql.statement.HiveListing;
import dev.skep.hiveql.statement.SessionStatement;
import dev.skep.hiveql.statement.Statement;
import dev.skep.sql.error.Location;
import dev.skep.sql.error.StatementException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.Strings;

/**
 * Turns text into steps: splits it, fills its variables and translates Hive's DDL. The dialect is
 * followed here, on the client, since it decides how the next statement is read.
 */
public final class ScriptReader {
    public static final String DIALECT_KEY = "table.sql-dialect";

    private static final Pattern HIVEVAR = Pattern.compile("(?i)hivevar\\b");

    /**
     * @param written the statement's tokens before its variables were filled
     * @param hashed as in {@link Variables.Filled}
     */
    private record Piece(
            MappedText text, List<Token> written, String hashed, List<String> givenValues, ParsedStatement parsed) {}

    private record Text(String statement, Dialect script) {}

    private final Variables variables;
    private final Dialect initialDialect;
    private final boolean hiveLayout;
    private final StepKeys keys = new StepKeys();
    private final InsertKeys inserts = new InsertKeys();
    private Map<Text, ParsedStatement> drafted = Map.of();
    private volatile Dialect dialect;

    public ScriptReader(Variables variables, Dialect dialect) {
        this(variables, dialect, false);
    }

    /** With {@code hiveLayout}, a SHOW or a DESCRIBE in Hive's dialect is read as a {@link HiveListing}, and not translated. */
    public ScriptReader(Variables variables, Dialect dialect, boolean hiveLayout) {
        this.variables = variables;
        this.hiveLayout = hiveLayout;
        this.initialDialect = dialect;
        this.dialect = dialect;
    }

    public static Dialect dialectNamed(String name) {
        return switch (name.toLowerCase(Locale.ROOT)) {
            case "hive" -> Dialect.HIVE;
            case "default", "flink" -> Dialect.FLINK;
            default ->
                throw new SkepException(
                        ErrorCode.INVALID_OPTION,
                        "'" + name + "' is not a value of " + DIALECT_KEY,
                        "The dialects are 'default' and 'hive'.");
        };
    }

    /** That of the next statement. */
    public Dialect dialect() {
        return dialect;
    }

    /** Defines a variable, as a SET in Hive's dialect does. */
    public void define(String key, String value) {
        variables.define(key, value, value);
    }

    /** Whether the text ends at the end of a step, so that a shell need not wait for more. */
    public boolean isComplete(String text) {
        if (!Script.isComplete(text, dialect)) {
            return false;
        }
        Script script = new Script(text);
        boolean inSet = false;
        for (Optional<StatementText> next = script.next(dialect); next.isPresent(); next = script.next(dialect)) {
            Statement statement = kindOf(next.get().text());
            inSet = inSet
                    ? !(statement instanceof Statement.EndStatementSet)
                    : statement instanceof Statement.BeginStatementSet;
        }
        return !inSet;
    }

    private Statement kindOf(String text) {
        try {
            return ParsedStatement.of(text, dialect).statement();
        } catch (HiveQlException reportedWhenItIsRead) {
            return new Statement.Other();
        }
    }

    public List<Step> read(SourceText source) {
        return read(source, failure -> {
            throw failure;
        });
    }

    /** Reads a script of which there is a draft. It parses only the statements that a built-in variable has changed. */
    public List<Step> reread(SourceText source, List<Step> draft) {
        drafted = draft.stream()
                .collect(Collectors.toMap(
                        step -> new Text(step.written().text(), step.dialect()),
                        Step::written,
                        (first, same) -> first));
        try {
            return read(source);
        } finally {
            drafted = Map.of();
        }
    }

    /** Leaves out the statements that are reported, and ends at a string or a comment that does not. */
    public List<Step> read(SourceText source, Consumer<StatementException> report) {
        Script script = new Script(source.text());
        List<Step> steps = new ArrayList<>();
        for (int passed = -1; script.offset() > passed; ) {
            passed = script.offset();
            try {
                next(script, source)
                        .map(this::piece)
                        .map(piece -> piece.parsed().statement() instanceof Statement.BeginStatementSet
                                ? statementSet(piece, script, source)
                                : piece)
                        .filter(piece -> !piece.parsed().tokens().isEmpty())
                        .ifPresent(piece -> steps.add(step(piece)));
            } catch (StatementException e) {
                report.accept(e);
            }
        }
        return steps;
    }

    private Optional<Variables.Filled> next(Script script, SourceText source) {
        try {
            return script.next(dialect).map(statement -> fill(statement, source));
        } catch (HiveQlException e) {
            throw new StatementException(source.locate(SourceText.offsetOf(source.text(), e.line(), e.column())), e);
        }
    }

    private Variables.Filled fill(StatementText statement, SourceText source) {
        int start = source.text()
                .indexOf(statement.text(), SourceText.offsetOf(source.text(), statement.line(), statement.column()));
        return variables.fill(source, start, start + statement.text().length(), statement.strings(), dialect);
    }

    private Piece piece(Variables.Filled filled) {
        ParsedStatement parsed = parse(filled.text(), filled.escapedFor());
        // Stored keys hash these tokens, which are cut by Hive's rules in all of a script of Hive's.
        Dialect strings = dialect == Dialect.HIVE ? dialect : parsed.dialect();
        return new Piece(
                filled.text(),
                Tokens.withoutComments(filled.written(), strings),
                filled.hashed(),
                filled.givenValues(),
                parsed);
    }

    /** Flink has two spellings of a statement set. This joins the several statements of one into the other. */
    private Piece statementSet(Piece begin, Script script, SourceText source) {
        Location start = begin.text().start();
        MappedText joined = new MappedText(source);
        List<Token> written = new ArrayList<>();
        List<String> givenValues = new ArrayList<>();
        int origin = SourceText.offsetOf(source.text(), start.line(), 1);
        joined.insert("EXECUTE STATEMENT SET BEGIN\n", origin);
        while (true) {
            Variables.Filled piece = next(script, source)
                    .orElseThrow(() -> new StatementException(
                            start, new SkepException(ErrorCode.INVALID_SQL, "this statement set has no END")));
            if (piece.text().text().strip().equalsIgnoreCase("END")) {
                joined.append(piece.text());
                return new Piece(joined, written, joined.text(), givenValues, parse(joined, Optional.empty()));
            }
            joined.append(piece.text());
            joined.insert("\n;\n", origin);
            written.addAll(Tokens.withoutComments(piece.written(), dialect));
            givenValues.addAll(piece.givenValues());
        }
    }

    private ParsedStatement parse(MappedText filled, Optional<Dialect> escapedFor) {
        ParsedStatement known = drafted.get(new Text(filled.text(), dialect));
        return known != null
                ? known
                : filled.parse(text -> listing(text)
                        .or(() -> escapedFor.map(rules -> ParsedStatement.of(text, dialect, rules)))
                        .orElseGet(() -> ParsedStatement.of(text, dialect)));
    }

    private Optional<ParsedStatement> listing(String text) {
        return hiveLayout && dialect == Dialect.HIVE ? ParsedStatement.ofListing(text) : Optional.empty();
    }

    private Step step(Piece piece) {
        try {
            Optional<Step.Setting> setting = piece.parsed().statement() instanceof SessionStatement.SetOption set
                    ? Optional.of(settingOf(set, piece))
                    : Optional.empty();
            ParsedStatement runnable = setting.map(ScriptReader::asSql)
                    .or(piece.parsed()::translation)
                    .map(ParsedStatement::ofFlinkSql)
                    .orElseGet(piece.parsed()::withoutTableKeywords);
            Step.Source source = new Step.Source(piece.text(), piece.parsed(), dialect);
            followDialect(setting, runnable.statement());
            String key = keys.next(piece.written(), piece.givenValues(), runnable);
            Set<String> insertKeys = inserts.next(
                    piece.written(),
                    piece.parsed().withTokens(Tokens.withoutComments(piece.hashed(), dialect)),
                    runnable);
            return new Step(
                    source,
                    new Step.Identity(key, insertKeys, keys.usesVariables(key)),
                    runnable,
                    setting.orElse(null));
        } catch (HiveQlException e) {
            throw new StatementException(piece.text().locate(e.line(), e.column()), e);
        } catch (SkepException e) {
            throw new StatementException(piece.text().start(), e);
        }
    }

    /** In Hive's dialect, a SET without quotes around its key also defines a variable. */
    private Step.Setting settingOf(SessionStatement.SetOption set, Piece piece) {
        SessionStatement.Operand key = set.key();
        SessionStatement.Operand value = set.value();
        boolean definesVariable = dialect == Dialect.HIVE && !key.startsWithString();
        boolean maySpanLines = HIVEVAR.matcher(key.text()).lookingAt();
        if (!value.isSingleToken()
                && ((value.startsWithString() && !definesVariable)
                        || (value.text().contains("\n") && !maySpanLines))) {
            throw new SkepException(ErrorCode.INVALID_SQL, "SET takes one value")
                    .withAdvice("Is the semicolon after it missing?");
        }
        if (definesVariable) {
            variables.define(
                    key.value().strip(),
                    value.text(),
                    Stream.concat(piece.written().stream().map(Token::text), piece.givenValues().stream())
                            .collect(Collectors.joining(" ")));
        }
        return new Step.Setting(
                Strings.CS.removeStart(key.value().strip(), "hiveconf:"),
                value.value().strip());
    }

    private static String asSql(Step.Setting setting) {
        return "SET " + SqlText.string(setting.key()) + " = " + SqlText.string(setting.value());
    }

    private void followDialect(Optional<Step.Setting> setting, Statement statement) {
        if (setting.isPresent() && setting.get().key().equals(DIALECT_KEY)) {
            dialect = dialectNamed(setting.get().value());
        } else if (statement instanceof SessionStatement.ResetOption reset
                && (reset.key().isEmpty() || reset.key().equals(DIALECT_KEY))) {
            dialect = initialDialect;
        }
    }
}
