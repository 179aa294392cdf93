package dev.skep.bench.answers;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command {@code bench/run replay-answers}. */
@Command(
        name = "bench/run replay-answers",
        description = {
            "Compares Skep's answers with those of Hive in skep-bench/answers, on the embedded services.",
            "Exits with 1 if one differs, if Skep fails where Hive did not, or if a file is missing or stale."
        })
public final class ReplayAnswers implements Callable<Integer> {
    @Parameters(paramLabel = "NAME", description = "A suite, or a file's name without .jsonl. Default: all.")
    private List<String> names = List.of();

    @Option(names = "--help", usageHelp = true, description = "Show this help.")
    @SuppressWarnings("unused")
    private boolean help;

    @Override
    public Integer call() throws IOException {
        List<CaseSet> sets = CaseSets.recorded(names);
        RecordedAnswers files = new RecordedAnswers(RecordedAnswers.DIRECTORY);
        List<List<Expected>> answers = new ArrayList<>();
        for (CaseSet set : sets) {
            answers.add(files.read(set));
        }

        RunDirectory directory = RunDirectory.create();
        Map<String, Score> scores = new LinkedHashMap<>();
        try (EmbeddedSkep skep = new EmbeddedSkep(directory.path())) {
            skep.up();
            Comparison.runAll(sets.stream()
                    .map(CaseSet::database)
                    .distinct()
                    .<Runnable>map(database -> () -> skep.load(database))
                    .toList());
            List<Runnable> tasks = new ArrayList<>();
            for (int i = 0; i < sets.size(); i++) {
                Score score = scores.computeIfAbsent(
                        sets.get(i).suite(), suite -> new Score(suite, Pattern.compile(""), 1, false));
                tasks.addAll(new Comparison(skep, sets.get(i), answers.get(i), score).tasks());
            }
            Comparison.runAll(tasks);
        }
        scores.values().forEach(System.out::println);
        return directory.finish(scores.values().stream().allMatch(Score::isClean));
    }

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new ReplayAnswers()).execute(arguments));
    }
}
