package dev.skep.bench.answers;

import dev.skep.testing.HiveRelease;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command {@code bench/run record-answers}. */
@Command(
        name = "bench/run record-answers",
        description = "Asks Hive 4.0 the recorded cases again, and writes its answers to skep-bench/answers.")
public final class RecordAnswers implements Callable<Integer> {
    @Parameters(paramLabel = "NAME", description = "A suite, or a file's name without .jsonl. Default: all.")
    private List<String> names = List.of();

    @Option(names = "--help", usageHelp = true, description = "Show this help.")
    @SuppressWarnings("unused")
    private boolean help;

    @Override
    public Integer call() throws IOException {
        List<CaseSet> sets = CaseSets.recorded(names);
        RecordedAnswers files = new RecordedAnswers(RecordedAnswers.DIRECTORY);
        RunDirectory directory = RunDirectory.create();
        try (Oracle oracle = new Oracle(HiveRelease.HIVE_4_0, directory.path(), Oracle.Tables.SMALL)) {
            String version = oracle.hive().query("SELECT version()").get(0).split(" ", 2)[0];
            for (CaseSet set : sets) {
                List<Expected> answers = new LiveAnswers(oracle).to(set);
                files.write(set, version, answers);
                long failed = answers.stream()
                        .filter(answer -> !answer.reply().failure().isEmpty())
                        .count();
                System.out.printf(
                        "%s: %d cases, of which Hive fails on %d%n", files.fileOf(set), answers.size(), failed);
            }
        }
        return directory.finish(true);
    }

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new RecordAnswers()).execute(arguments));
    }
}
