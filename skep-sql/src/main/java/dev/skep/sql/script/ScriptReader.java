package dev.skep.sql.script;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.hiveql.Dialect;
import dev.skep.hiveql.HiveDdl;
import dev.skep.hiveql.HiveQl;
import dev.skep.hiveql.HiveQlException;
import dev.skep.hiveql.RowChange;
import dev.skep.hiveql.Script;
import dev.skep.hiveql.Statement;
import dev.skep.hiveql.Token;
import dev.skep.hiveql.tree.Translated;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.Strings;

/**
 * Turns text into steps: splits it, fills its variables and translates Hive's DDL. The dialect is
 * followed here, on the client, since it decides how the next statement is read.
 */
public final class ScriptReader {
    public static final String DIALECT_KEY = "table.sql-dialect";

    private record Piece(MappedText text, List<Token> written, List<String> givenValues, Outline outline) {}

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
        for (Optional<Statement> next = script.next(dialect); next.isPresent(); next = script.next(dialect)) {
            Outline outline = new Outline(next.get().text(), dialect);
            inSet = inSet ? !outline.is("END") : outline.is("BEGIN", "STATEMENT", "SET");
        }
        return !inSet;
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
                        .map(piece -> piece.outline().is("BEGIN", "STATEMENT", "SET")
                                ? statementSet(piece, script, source)
                                : piece)
                        .filter(piece -> !piece.outline().tokens().isEmpty())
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

    private Piece fill(Statement statement, SourceText source) {
        int start = source.text()
                .indexOf(statement.text(), SourceText.offsetOf(source.text(), statement.line(), statement.column()));
        Variables.Filled filled =
                variables.fill(source, start, start + statement.text().length(), dialect);
        return new Piece(
                filled.text(),
                new Outline(statement.text(), filled.strings()).tokens(),
                filled.givenValues(),
                new Outline(filled.text().text(), dialect));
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
            if (piece.outline().is("END")) {
                joined.append(piece.text());
                return new Piece(joined, written, givenValues, new Outline(joined.text(), dialect));
            }
            joined.append(piece.text());
            joined.insert("\n;\n", origin);
            written.addAll(piece.written());
            givenValues.addAll(piece.givenValues());
        }
    }

    private Step step(Piece piece) {
        try {
            Optional<Step.Setting> setting = settingIn(piece);
            Optional<String> flinkSql = setting.map(ScriptReader::asSql).or(() -> translate(piece));
            String sql = flinkSql.orElse(piece.text().text());
            Outline outline = flinkSql.isPresent()
                    ? new Outline(sql, Dialect.FLINK)
                    : new Outline(piece.outline().withFlinksInserts(sql), Dialect.HIVE);
            Dialect before = dialect;
            followDialect(setting, outline);
            String key = keys.next(piece.written(), piece.givenValues(), outline);
            Set<String> insertKeys = inserts.next(piece.written(), piece.outline(), outline);
            return new Step(
                    piece.text(),
                    sql,
                    outline,
                    key,
                    insertKeys,
                    keys.usesVariables(key),
                    setting.orElse(null),
                    before,
                    flinkSql.isEmpty());
        } catch (HiveQlException e) {
            throw new StatementException(piece.text().locate(e.line(), e.column()), e);
        } catch (SkepException e) {
            throw new StatementException(piece.text().start(), e);
        }
    }

    /** Empty if that needs the catalog. */
    private Optional<String> translate(Piece piece) {
        String text = piece.text().text();
        if (piece.outline().is("SET") || piece.outline().startsWith("RESET")) {
            return Optional.of(text);
        }
        if (dialect == Dialect.HIVE
                && !piece.outline().isFlinksAlone()
                && !(HiveDdl.isFlinks(text) && !piece.outline().createsTableFromQuery())) {
            return HiveQl.parse(text) instanceof Translated translated
                    ? Optional.of(translated.flinkSql())
                    : Optional.empty();
        }
        Optional<String> translated = HiveDdl.toFlinkSql(text, dialect);
        if (piece.outline().startsWith("MERGE")) {
            // So that a malformed one stops the script before its first statement.
            var unused = RowChange.parse(text);
        }
        return translated.or(() -> Optional.of(piece.outline().withFlinksInserts(text)));
    }

    /** Reads {@code SET 'key' = 'value'}, and Hive's spelling without the quotes. */
    private Optional<Step.Setting> settingIn(Piece piece) {
        List<Token> tokens = piece.outline().tokens();
        int equals = tokens.stream().map(Token::text).toList().indexOf("=");
        if (!piece.outline().startsWith("SET") || equals < 2 || equals == tokens.size() - 1) {
            return Optional.empty();
        }
        String text = piece.text().text();
        List<Token> key = tokens.subList(1, equals);
        List<Token> value = tokens.subList(equals + 1, tokens.size());
        boolean definesVariable = dialect == Dialect.HIVE && key.get(0).kind() != Token.Kind.STRING;
        if (value.size() > 1
                && ((value.get(0).kind() == Token.Kind.STRING && !definesVariable)
                        || (spelling(value, text).contains("\n")
                                && !key.get(0).text().equalsIgnoreCase("hivevar")))) {
            throw new SkepException(ErrorCode.INVALID_SQL, "SET takes one value", "Is the semicolon after it missing?");
        }
        if (definesVariable) {
            Token last = value.get(value.size() - 1);
            variables.define(
                    spelling(key, text).strip(),
                    text.substring(
                            value.get(0).offset(), last.offset() + last.text().length()),
                    Stream.concat(piece.written().stream().map(Token::text), piece.givenValues().stream())
                            .collect(Collectors.joining(" ")));
        }
        return Optional.of(new Step.Setting(
                Strings.CS.removeStart(spelling(key, text).strip(), "hiveconf:"),
                spelling(value, text).strip()));
    }

    private static String spelling(List<Token> tokens, String text) {
        Token last = tokens.get(tokens.size() - 1);
        return tokens.size() == 1
                ? last.value()
                : text.substring(
                        tokens.get(0).offset(), last.offset() + last.text().length());
    }

    private static String asSql(Step.Setting setting) {
        return "SET '%s' = '%s'"
                .formatted(setting.key().replace("'", "''"), setting.value().replace("'", "''"));
    }

    private void followDialect(Optional<Step.Setting> setting, Outline outline) {
        if (setting.isPresent() && setting.get().key().equals(DIALECT_KEY)) {
            dialect = dialectNamed(setting.get().value());
        } else if (outline.startsWith("RESET")) {
            String key = outline.tokens().stream().skip(1).map(Token::value).collect(Collectors.joining());
            if (key.isEmpty() || key.equals(DIALECT_KEY)) {
                dialect = initialDialect;
            }
        }
    }
}
