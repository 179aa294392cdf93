package dev.skep.cli;

import dev.skep.cli.output.Format;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.flink.procedure.CleanProcedure;
import dev.skep.jobs.Interruption;
import dev.skep.ops.check.Check;
import dev.skep.ops.check.CheckPlan;
import dev.skep.ops.check.CheckResult;
import dev.skep.ops.check.CheckRound;
import dev.skep.ops.check.JobChecks;
import dev.skep.ops.check.JunitReport;
import dev.skep.ops.check.RowRule;
import dev.skep.ops.check.TableChecks;
import dev.skep.ops.history.HistoryDatabase;
import dev.skep.ops.survey.Humanize;
import dev.skep.server.check.Checking;
import dev.skep.sql.error.ErrorReport;
import dev.skep.sql.result.OutputClosedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "check", description = "Checks the data. Exits with 1 if a check fails or cannot run.")
final class CheckCommand extends HomeCommand {
    @Parameters(
            paramLabel = "FILE",
            arity = "0..1",
            description = "The checks, in YAML. Default: the health of every table and job.")
    @Nullable
    String file;

    @Option(names = "--junit", paramLabel = "FILE", description = "Also writes the results as JUnit XML.")
    @Nullable
    String junit;

    @Option(
            names = "--since",
            paramLabel = "AGE",
            description = "Prints the results that were kept, such as for 1d, and checks nothing.")
    @Nullable
    String since;

    @Mixin
    SessionOptions options = new SessionOptions();

    @Override
    void checkUsage() {
        if (since != null && (file != null || junit != null)) {
            throw wrongUsage("--since goes with no file");
        }
    }

    @Override
    void run(CommandContext context) {
        try (HistoryDatabase history = context.history(options.config())) {
            if (since != null) {
                print(
                        context,
                        history.since(
                                CheckResult.KEPT, CleanProcedure.ago(since).toEpochMilli()));
                return;
            }
            CheckPlan plan = file == null
                    ? CheckPlan.USUAL
                    : Checking.read(context.workspace(), options.config(), file)
                            .plan()
                            .withoutDefaults();
            if (!plan.defaults()
                    && plan.ofTables().isEmpty()
                    && plan.ofRows().isEmpty()
                    && plan.idle().isEmpty()) {
                throw new SkepException(
                        ErrorCode.INVALID_CONFIGURATION,
                        file + " has nothing under 'checks'",
                        "Without a file, every table gets the usual checks.");
            }
            List<CheckResult> results = results(new Checking(context.workspace(), options.config(), history), plan);
            history.inTransaction(() -> results.forEach(result -> {
                boolean mended = history.get(CheckResult.ONE_OFF, result.check())
                        .filter(CheckResult::faulty)
                        .isPresent();
                // A large warehouse has too many usual checks to keep each pass.
                if (file != null || result.faulty() || mended) {
                    history.append(CheckResult.KEPT, result.check(), result.time(), result);
                    history.put(CheckResult.ONE_OFF, result.check(), result);
                }
            }));
            history.forgetExpired();
            report(context, results);
        }
    }

    private List<CheckResult> results(Checking checking, CheckPlan plan) {
        List<CheckResult> results = new ArrayList<>();
        if (plan.defaults() || !plan.ofTables().isEmpty()) {
            results.addAll(orError("the warehouse", () -> {
                try (MetastoreConnection metastore = new MetastoreConnection(checking.hive())) {
                    return new TableChecks(metastore, checking.history(), plan, Clock.systemUTC(), ErrorReport::brief)
                            .all();
                }
            }));
        }
        if (plan.defaults() || !plan.idle().isEmpty()) {
            results.addAll(orError(
                    "the jobs", () -> JobChecks.of(Checking.freshJobs(checking.workspace(), checking.config()), plan)));
        }
        try (Interruption.Listening listening = console().interruption().listen()) {
            for (Check<RowRule> check : plan.ofRows()) {
                console().progress("Checking " + check.name());
                results.add(checking.run(check, console()));
                if (console().interruption().isRequested()) {
                    throw new SkepException(ErrorCode.INTERRUPTED, "stopped before the end");
                }
            }
        }
        return results;
    }

    private static List<CheckResult> orError(String name, Supplier<CheckRound> round) {
        long now = System.currentTimeMillis();
        try {
            return Stream.concat(
                            round.get().results().stream(),
                            Stream.of(new CheckResult(
                                    name, "monitor", "", CheckResult.Status.PASS, "can be checked", now)))
                    .toList();
        } catch (SkepException e) {
            return List.of(new CheckResult(name, "monitor", "", CheckResult.Status.ERROR, ErrorReport.brief(e), now));
        }
    }

    private void report(CommandContext context, List<CheckResult> all) {
        List<CheckResult> results = all.stream()
                .filter(result -> result.faulty() || !result.kind().equals("monitor"))
                .toList();
        if (junit != null) {
            Path target = console().workingDirectory().resolve(junit);
            try {
                Files.writeString(target, JunitReport.of(results));
            } catch (IOException e) {
                throw new SkepException(ErrorCode.STORAGE_FAILED, e, "cannot write " + target, e.toString());
            }
        }
        try {
            // The faults come last, where the eye is.
            print(
                    context,
                    results.stream()
                            .sorted(Comparator.comparing(CheckResult::faulty))
                            .toList());
        } catch (OutputClosedException e) {
            // The exit status is the result that matters.
        }
        long faults = results.stream().filter(CheckResult::faulty).count();
        if (faults > 0) {
            throw new SkepException(
                    ErrorCode.CHECK_FAILED,
                    faults + " of " + Humanize.count(results.size(), "check") + " did not pass");
        }
    }

    private void print(CommandContext context, List<CheckResult> results) {
        List<String> columns = List.of("status", "check", "message", "time", "kind", "subject");
        int shown = format != Format.TABLE ? columns.size() : since == null ? 3 : 4;
        context.printer()
                .accept(
                        columns.subList(0, shown),
                        results.stream()
                                .map(result -> List.of(
                                                result.status().toString(),
                                                result.check(),
                                                result.message(),
                                                Instant.ofEpochMilli(result.time())
                                                        .truncatedTo(ChronoUnit.SECONDS)
                                                        .toString(),
                                                result.kind(),
                                                result.subject())
                                        .subList(0, shown))
                                .toList());
    }
}
