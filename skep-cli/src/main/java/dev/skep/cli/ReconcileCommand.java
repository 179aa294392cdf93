package dev.skep.cli;

import dev.skep.cli.output.VerdictOutput;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.Databases;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.TableName;
import dev.skep.jobs.Interruption;
import dev.skep.ops.check.VerdictSummary;
import dev.skep.ops.compare.ComparisonOptions;
import dev.skep.ops.compare.Verdict;
import dev.skep.ops.history.HistoryDatabase;
import dev.skep.ops.materialized.MaterializedTable;
import dev.skep.sql.SqlSession;
import dev.skep.sql.error.ErrorReport;
import dev.skep.sql.result.OutputClosedException;
import dev.skep.sql.script.SourceText;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "reconcile",
        description =
                "Compares materialized tables with their batch recomputation, or any table with another. Exits with 1 on a difference.")
final class ReconcileCommand extends HomeCommand {
    private static final int MOST_SAMPLES = 1000;
    private static final int MOST_DIGITS = 400;

    @Parameters(
            paramLabel = "TABLE",
            arity = "1..*",
            description = "As database.table. A * stands for any text: 'dws.*', or '*' for all.")
    List<String> tables = new ArrayList<>();

    @Option(
            names = "--partition",
            paramLabel = "SPEC",
            description = "Only these, such as dt=20240520 or dt=20240501..20240507. Default: all.")
    List<String> partitions = new ArrayList<>();

    @Option(
            names = "--against",
            paramLabel = "TABLE",
            description = "Another Hive or JDBC table. A * stands for the first table's name: 'old.*'.")
    @Nullable
    String against;

    @Option(
            names = "--key",
            paramLabel = "COLS",
            split = ",",
            description = "What identifies a row. Default: the primary key, else the whole row.")
    List<String> key = new ArrayList<>();

    @Option(names = "--ignore", paramLabel = "COLS", split = ",", description = "Columns to leave out.")
    List<String> ignored = new ArrayList<>();

    @Option(
            names = "--tolerance",
            paramLabel = "NUMBER",
            description = "By how much two numbers may differ. Default: 0.")
    BigDecimal tolerance = BigDecimal.ZERO;

    @Option(
            names = "--samples",
            paramLabel = "N",
            description = "How many rows to show of each kind of difference. Default: 5.")
    int samples = 5;

    @Option(
            names = "--fix",
            description =
                    "Refreshes the partitions that differ, and compares them again. A stream's must be sealed, or named.")
    boolean fix;

    @Option(names = "--html", paramLabel = "FILE", description = "Also writes the report as one page.")
    @Nullable
    String html;

    @Option(
            names = "--init",
            paramLabel = "FILE.sql",
            description = "Statements to run first, such as those that declare the other table.")
    @Nullable
    String init;

    @Mixin
    SessionOptions options = new SessionOptions();

    @Override
    void checkUsage() {
        if (tolerance.signum() < 0 || Math.abs(tolerance.scale()) > MOST_DIGITS) {
            throw wrongUsage("--tolerance takes 0 or a positive number, such as 0.01");
        }
        if (samples < 0 || samples > MOST_SAMPLES) {
            throw wrongUsage("--samples takes 0 to " + MOST_SAMPLES);
        }
        if (against != null && fix) {
            throw wrongUsage("--fix refreshes from a definition, so it does not go with --against");
        }
    }

    @Override
    void run(CommandContext context) {
        List<Verdict> verdicts = new ArrayList<>();
        try (SqlSession session = SqlSession.forBatchJobs(context.workspace(), options.config(), console())) {
            if (init != null) {
                SourceText script = SourceText.read(console().workingDirectory().resolve(init), init);
                session.execute(script, console(), context.printer()).await();
            }
            try (Interruption.Listening listening = console().interruption().listen()) {
                List<TableName> names = names(session.metastore());
                for (TableName name : names) {
                    verdicts.addAll(names.size() == 1 ? judge(session, name) : judgeAmongOthers(session, name));
                }
            }
        }
        try (HistoryDatabase history = context.history(options.config())) {
            VerdictSummary.keep(verdicts, history);
        }
        if (html != null) {
            VerdictOutput.writePage(verdicts, console().workingDirectory().resolve(html));
        }
        try {
            VerdictOutput.print(verdicts, context.printer(), format);
        } catch (OutputClosedException e) {
            // The exit status is the result that matters.
        }
        List<TableName> faulty = verdicts.stream()
                .filter(Verdict::isFault)
                .map(Verdict::table)
                .distinct()
                .toList();
        if (!faulty.isEmpty()) {
            throw new SkepException(ErrorCode.DIFFERENCES_FOUND, "not reconciled: " + StringUtils.join(faulty, ", "));
        }
    }

    /** Materialized tables come after those that they read, so that a fix reaches the next. */
    private List<TableName> names(MetastoreConnection metastore) {
        List<TableName> known =
                against == null && (tables.size() > 1 || tables.get(0).contains("*"))
                        ? MaterializedTable.all(metastore).stream()
                                .map(MaterializedTable::name)
                                .toList()
                        : List.of();
        Set<TableName> names = new LinkedHashSet<>();
        for (String text : tables) {
            TableName pattern = TableName.parse(text, text.strip().equals("*") ? "*" : "default");
            List<TableName> found = !text.contains("*")
                    ? List.of(pattern)
                    : (against == null ? known.stream() : storedIn(metastore, pattern.database()))
                            .filter(name ->
                                    fits(name.database(), pattern.database()) && fits(name.table(), pattern.table()))
                            .toList();
            if (found.isEmpty()) {
                throw new SkepException(
                        ErrorCode.TABLE_NOT_FOUND,
                        "no " + (against == null ? "materialized " : "") + "table is like " + text);
            }
            names.addAll(found);
        }
        return names.stream().sorted(Comparator.comparing(known::indexOf)).toList();
    }

    private static Stream<TableName> storedIn(MetastoreConnection metastore, String databases) {
        return new Databases(metastore)
                .names().stream()
                        .filter(database -> fits(database, databases)
                                && !database.equals(metastore.settings().systemDatabase()))
                        .flatMap(database -> new Tables(metastore)
                                .names(database).stream().sorted().map(table -> new TableName(database, table)));
    }

    private static boolean fits(String name, String pattern) {
        return name.matches(
                Stream.of(pattern.split("\\*+", -1)).map(Pattern::quote).collect(Collectors.joining(".*")));
    }

    private List<Verdict> judgeAmongOthers(SqlSession session, TableName name) {
        try {
            return judge(session, name);
        } catch (RuntimeException | AssertionError e) {
            if (console().interruption().isRequested()) {
                throw e;
            }
            String report = ErrorReport.of(e, verbose);
            boolean skipped = e instanceof SkepException expected
                    && expected.code() == ErrorCode.NOT_RECOMPUTABLE
                    && !MaterializedTable.get(session.metastore(), name)
                            .definition()
                            .canBeRecomputed();
            if (!skipped) {
                console().progress(report);
            }
            return List.of(
                    skipped
                            ? Verdict.of(name, Verdict.State.SKIPPED, "it reads a stream")
                            : Verdict.of(
                                    name,
                                    Verdict.State.FAILED,
                                    report.lines().findFirst().orElse("")));
        }
    }

    private List<Verdict> judge(SqlSession session, TableName name) {
        console().progress("Comparing " + name);
        return session.reconciler(new ComparisonOptions(columns(key), columns(ignored), tolerance, samples))
                .judge(name, partitions, against, fix);
    }

    private static List<String> columns(List<String> written) {
        return written.stream()
                .map(name -> name.replace("`", "").strip().toLowerCase(Locale.ROOT))
                .toList();
    }
}
