package dev.skep.sql.script;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.hiveql.Dialect;
import dev.skep.hiveql.HiveDdl;
import dev.skep.hiveql.HiveQl;
import dev.skep.hiveql.HiveQlException;
import dev.skep.hiveql.ParsedStatement;
import dev.skep.hiveql.Script;
import dev.skep.hiveql.StatementText;
import dev.skep.hiveql.Token;
import dev.skep.hiveql.Tokens;
import dev.skep.hiveql.statement.ObjectStatement;
import dev.skep.hiveql.statement.SessionStatement;
import dev.skep.hiveql.statement.Statement;
import dev.skep.hiveql.tree.Command;
import dev.skep.hiveql.tree.Translated;
import dev.skep.ops.sql.SqlText;
import dev.skep.sql.error.Location;
import dev.skep.sql.error.StatementException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/**
 * Turns text into steps: splits it, fills its variables and translates Hive's DDL. The dialect is
 * followed here, on the client, since it decides how the next statement is read.
 */
public final class ScriptReader {
    public static final String DIALECT_KEY = "table.sql-dialect";

    private static final Pattern HIVEVAR = Pattern.compile("(?i)hivevar\\b");

    private record Piece(MappedText text, List<Token> written, List<String> givenValues, ParsedStatement parsed) {}

    /** @param hiveQl null if the statement is Flink SQL, or has been translated without the catalog */
    private record Translation(
            ParsedStatement parsed, @Nullable Command hiveQl) {}

    private final Variables variables;
    private final Dialect initialDialect;
    private final StepKeys keys = new StepKeys();
    private final InsertKeys inserts = new InsertKeys();
    private Dialect dialect;

    public ScriptReader(Variables variables, Dialect dialect) {
        this.variables = variables;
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

    /** Leaves out the statements that are reported, and ends at a string or a comment that does not. */
    public List<Step> read(SourceText source, Consumer<StatementException> report) {
        Script script = new Script(source.text());
        List<Step> steps = new ArrayList<>();
        for (int passed = -1; script.offset() > passed; ) {
            passed = script.offset();
            try {
                next(script, source)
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

    private Optional<Piece> next(Script script, SourceText source) {
        try {
            return script.next(dialect).map(statement -> fill(statement, source));
        } catch (HiveQlException e) {
            throw new StatementException(source.locate(SourceText.offsetOf(source.text(), e.line(), e.column())), e);
        }
    }

    private Piece fill(StatementText statement, SourceText source) {
        int start = source.text()
                .indexOf(statement.text(), SourceText.offsetOf(source.text(), statement.line(), statement.column()));
        Variables.Filled filled =
                variables.fill(source, start, start + statement.text().length(), dialect);
        List<Token> written = Tokens.of(statement.text(), filled.strings()).stream()
                .filter(token -> token.kind() != Token.Kind.COMMENT)
                .toList();
        return new Piece(filled.text(), written, filled.givenValues(), parse(filled.text()));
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
            Piece piece = next(script, source)
                    .orElseThrow(() -> new StatementException(
                            start, new SkepException(ErrorCode.INVALID_SQL, "this statement set has no END")));
            if (piece.parsed().statement() instanceof Statement.EndStatementSet) {
                joined.append(piece.text());
                return new Piece(joined, written, givenValues, parse(joined));
            }
            joined.append(piece.text());
            joined.insert("\n;\n", origin);
            written.addAll(piece.written());
            givenValues.addAll(piece.givenValues());
        }
    }

    private ParsedStatement parse(MappedText text) {
        try {
            return ParsedStatement.of(text.text(), dialect);
        } catch (HiveQlException e) {
            throw new StatementException(text.locate(e.line(), e.column()), e);
        }
    }

    private Step step(Piece piece) {
        try {
            Optional<Step.Setting> setting = piece.parsed().statement() instanceof SessionStatement.SetOption set
                    ? Optional.of(settingOf(set, piece))
                    : Optional.empty();
            Translation translation =
                    setting.map(given -> inFlink(asSql(given))).orElseGet(() -> translate(piece.parsed()));
            ParsedStatement runnable = translation.parsed();
            Step.Source source = new Step.Source(piece.text(), piece.parsed(), dialect);
            followDialect(setting, runnable.statement());
            String key = keys.next(piece.written(), piece.givenValues(), runnable);
            Set<String> insertKeys = inserts.next(piece.written(), piece.parsed(), runnable);
            return new Step(
                    source,
                    new Step.Identity(key, insertKeys, keys.usesVariables(key)),
                    runnable,
                    translation.hiveQl(),
                    setting.orElse(null));
        } catch (HiveQlException e) {
            throw new StatementException(piece.text().locate(e.line(), e.column()), e);
        } catch (SkepException e) {
            throw new StatementException(piece.text().start(), e);
        }
    }

    /** Translates as far as that is possible without the catalog. */
    private Translation translate(ParsedStatement written) {
        String text = written.text();
        Statement statement = written.statement();
        if (statement instanceof SessionStatement.ShowOptions || statement instanceof SessionStatement.ResetOption) {
            return new Translation(written, null);
        }
        boolean flinksDdl = dialect == Dialect.HIVE
                && HiveDdl.isFlinks(text)
                && !(statement instanceof ObjectStatement.CreateTableAs);
        if (dialect == Dialect.HIVE && !written.onlyInFlink() && !flinksDdl) {
            Command command = HiveQl.parse(text);
            return command instanceof Translated translated
                    ? inFlink(translated.flinkSql())
                    : new Translation(written.withoutTableKeywords(), command);
        }
        return HiveDdl.toFlinkSql(text, dialect)
                .map(ScriptReader::inFlink)
                .orElseGet(() -> dialect == Dialect.HIVE
                        ? inFlink(text)
                        : new Translation(written.withoutTableKeywords(), null));
    }

    private static Translation inFlink(String sql) {
        return new Translation(ParsedStatement.of(sql, Dialect.FLINK), null);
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
