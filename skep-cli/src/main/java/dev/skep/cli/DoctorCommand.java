package dev.skep.cli;

import dev.skep.cli.output.Console;
import dev.skep.cli.output.Format;
import dev.skep.cli.output.Printer;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.jobs.Secrets;
import dev.skep.local.Home;
import dev.skep.ops.doctor.Finding;
import dev.skep.ops.doctor.Probe;
import dev.skep.ops.doctor.SiteProbes;
import dev.skep.ops.survey.Humanize;
import dev.skep.server.doctor.Examination;
import dev.skep.server.doctor.SmokeTest;
import dev.skep.sql.result.OutputClosedException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "doctor",
        description = "Examines the setup within 30 s, and changes nothing. Exits with 1 on a failure.")
final class DoctorCommand extends HomeCommand {
    private static final Duration SMOKE_LIMIT = Duration.ofMinutes(5);

    @Parameters(paramLabel = "FILE.sql", description = "Scripts whose settings, Kafka and databases to examine too.")
    List<String> scripts = new ArrayList<>();

    @Option(
            names = "--flink-home",
            paramLabel = "DIR",
            description = "A Flink whose lib/ and conf/ to examine. Default: $FLINK_HOME")
    @Nullable
    String flinkHome;

    @Option(
            names = "--database",
            paramLabel = "NAME",
            description = "Looks only at the tables of these. Default: all, while time lasts.")
    List<String> databases = new ArrayList<>();

    @Option(
            names = "--smoke",
            description =
                    "Then creates, writes, reads and drops a scratch table, in the first --database or in default.")
    boolean smoke;

    @Mixin
    SessionOptions options = new SessionOptions();

    private Optional<Path> scratchHome = Optional.empty();
    private Optional<SkepException> unusable = Optional.empty();

    /** Makes no home where there is none. */
    @Override
    Home homeAt(Path directory) {
        return Home.open(Files.exists(directory) ? directory : scratchHome());
    }

    private Path scratchHome() {
        try {
            if (scratchHome.isEmpty()) {
                scratchHome = Optional.of(Files.createTempDirectory("skep-doctor-"));
            }
            return scratchHome.get();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    CommandContext open(Console console) {
        try {
            return super.open(console);
        } catch (SkepException e) {
            unusable = Optional.of(e);
            return new CommandContext(
                    Home.open(scratchHome()), Optional.empty(), console, new Printer(console.out(), format, !noHeader));
        }
    }

    @Override
    void run(CommandContext context) {
        List<Finding> findings = new ArrayList<>();
        try {
            examine(context, findings);
        } finally {
            scratchHome.ifPresent(directory -> {
                context.services().close();
                FileUtils.deleteQuietly(directory.toFile());
            });
        }
        try {
            print(context, findings);
        } catch (OutputClosedException e) {
            // The exit status is the result that matters.
        }
        long failures = findings.stream()
                .filter(finding -> finding.status() == Finding.Status.FAIL)
                .count();
        if (failures > 0) {
            throw new SkepException(ErrorCode.CHECK_FAILED, Humanize.count(failures, "check") + " failed");
        }
    }

    private void examine(CommandContext context, List<Finding> findings) {
        if (unusable.isPresent()) {
            findings.add(Finding.of(SiteProbes.CHECK, unusable.get(), "Mend that, and the rest can be examined."));
            return;
        }
        List<String> lower =
                databases.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
        findings.addAll(new Examination(context.workspace(), options.config())
                .run(
                        scripts,
                        Optional.ofNullable(flinkHome)
                                .or(() -> console().variable("FLINK_HOME"))
                                .map(console().workingDirectory()::resolve),
                        lower));
        if (smoke && findings.stream().noneMatch(finding -> finding.status() == Finding.Status.FAIL)) {
            SmokeTest test = new SmokeTest(
                    context.workspace(),
                    options.config(),
                    console(),
                    lower.stream().findFirst().orElse("default"));
            findings.addAll(Probe.runAll(
                    List.of(new Probe("smoke", "the job that writes " + test.table(), test::run)), SMOKE_LIMIT));
        }
    }

    private void print(CommandContext context, List<Finding> findings) {
        List<List<String>> rows = findings.stream()
                .map(finding -> List.of(
                        finding.status().name().toLowerCase(Locale.ROOT),
                        finding.check(),
                        Secrets.hide(finding.detail()),
                        Secrets.hide(finding.fix())))
                .toList();
        if (format != Format.TABLE) {
            context.printer().accept(List.of("status", "check", "detail", "fix"), rows);
            return;
        }
        for (List<String> row : rows) {
            context.printer()
                    .printText("%-4s  %-13s  %s"
                            .formatted(row.get(0), row.get(1), row.get(2))
                            .replaceAll("\\p{Cc}", " "));
            if (!row.get(3).isEmpty()) {
                context.printer()
                        .printText("%21s%s".formatted("fix: ", row.get(3)).replaceAll("\\p{Cc}", " "));
            }
        }
    }
}
