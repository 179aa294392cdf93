package dev.skep.bench.answers;

import dev.skep.hiveql.Dialect;
import dev.skep.hiveql.Script;
import dev.skep.testing.HiveRelease;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command {@code bench/run answers}. */
@Command(
        name = "bench/run answers",
        showDefaultValues = true,
        description =
                "Compares Skep's answers with a running Hive's. Exits with 1 if one differs, or if Skep fails where Hive does not.")
public final class Answers implements Callable<Integer> {
    @Parameters(description = "Any of corpus, functions, generated, queries, tpch and tpcds.")
    private List<String> suites = List.of("corpus", "functions", "generated", "queries", "tpch", "tpcds");

    @Option(names = "--hive", description = "3.1 or 4.0.")
    private String release = "4.0";

    @Option(names = "--every", description = "Runs only every nth query.")
    private int every = 1;

    @Option(names = "--only", description = "Found in the names of the cases to run.")
    private Pattern only = Pattern.compile("");

    @Option(names = "--list", description = "Prints the cases that are the same, too.")
    private boolean listsAll;

    @Option(names = "--seed", description = "Of the generated expressions and queries.")
    private long seed = CaseSets.SEED;

    @Option(names = "--expressions", description = "How many to generate.")
    private int expressions = CaseSets.EXPRESSIONS;

    @Option(names = "--queries", description = "How many generated queries Hive has to answer.")
    private int queries = 2000;

    @Option(names = "--first", description = "The number of the first generated query.")
    private int first = 1;

    @Option(names = "--scale", description = "Of TPC-H and TPC-DS.")
    private double scale = 1;

    @Option(names = "--keep", description = "A directory in which Hive's tables and answers stay for the next run.")
    private @Nullable Path kept;

    @Option(names = "--help", usageHelp = true, description = "Show this help.")
    @SuppressWarnings("unused")
    private boolean help;

    @Override
    public Integer call() throws IOException {
        RunDirectory run = RunDirectory.create();
        Path directory = run.path();
        boolean same = true;
        try (Engines engines = new Engines(
                HiveRelease.valueOf("HIVE_" + release.replace('.', '_')),
                directory,
                kept == null ? directory : kept,
                suites.stream().anyMatch(suite -> suite.startsWith("tpc"))
                        ? Oracle.Tables.LARGE
                        : Oracle.Tables.SMALL)) {
            for (String suite : suites) {
                Score score = new Score(suite, only, every, listsAll);
                switch (suite) {
                    case "corpus" -> engines.compare(CaseSets.corpus(), score);
                    case "functions" -> engines.compare(List.of(CaseSets.functions()), score);
                    case "generated" -> engines.compare(List.of(CaseSets.generated(seed, expressions)), score);
                    case "queries" -> new QuerySuite(engines, score).run(seed, first, queries);
                    case "tpch", "tpcds" -> new TpcSuite(engines, score, directory).run(suite, scale);
                    default -> throw new IllegalArgumentException("There is no suite named " + suite);
                }
                System.out.println(score);
                same &= score.isClean();
            }
        }
        return run.finish(same);
    }

    static String resource(String name) {
        try (InputStream in = Objects.requireNonNull(Answers.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<String> statements(String text) {
        Script script = new Script(text);
        return Stream.generate(() -> script.next(Dialect.HIVE))
                .takeWhile(Optional::isPresent)
                .map(next -> next.orElseThrow().text())
                .toList();
    }

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Answers()).execute(arguments));
    }
}
