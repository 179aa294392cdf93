package dev.skep.bench.answers;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Generated queries. One that Hive fails on is counted apart, and the next takes its place. */
record QuerySuite(Engines engines, Score score) {
    private static final String DATABASE = SampleDatabase.SMALL.sqlName();

    /** Only the translator knows the column of what it turns down. An error of Flink's has the line alone. */
    private static final Pattern REFUSAL = Pattern.compile("In -e:\\d+:\\d+");

    private static final List<String> WITHOUT_PHYSICAL_REWRITES = Stream.of(
                    "hive.vectorized.execution.enabled",
                    "hive.optimize.shared.work",
                    "hive.optimize.reducededuplication",
                    "hive.optimize.constant.propagation",
                    "hive.optimize.ppd",
                    "hive.optimize.topnkey",
                    "hive.auto.convert.join",
                    "hive.auto.convert.anti.join")
            .map(setting -> "SET " + setting + "=false")
            .toList();

    /** @param count how many queries Hive has to answer, from the one with the first number on */
    void run(long seed, int first, int count) throws IOException {
        engines.oracle().load(SampleDatabase.SMALL);
        ExecutorService sessions = Executors.newFixedThreadPool(Comparison.SESSIONS);
        try {
            List<CompletableFuture<Void>> comparisons = new ArrayList<>();
            int number = first;
            for (int answered = 0; answered < count; number++) {
                QueryGenerator.Statement query = QueryGenerator.statement(seed, number);
                String name = "#" + number + " " + query.sql();
                Oracle.Reply reply = engines.oracle().ask(DATABASE, List.of(query.sql()));
                if (!reply.failure().isEmpty()) {
                    score.failedInHive(name, reply.failure());
                    continue;
                }
                answered++;
                if (score.wants(name)) {
                    comparisons.add(CompletableFuture.runAsync(() -> compare(name, query), sessions));
                }
            }
            comparisons.forEach(CompletableFuture::join);
            System.out.printf("These were the queries #%d to #%d%n", first, number - 1);
        } finally {
            sessions.shutdownNow();
        }
    }

    private void compare(String name, QueryGenerator.Statement query) {
        Engines.Both both = engines.ask(DATABASE, List.of(query.sql()));
        if (REFUSAL.matcher(both.skepFailure()).find()) {
            score.refused(name, both.skepFailure());
        } else if (!both.skepFailure().isEmpty() || Score.isSame(both, query.sorted())) {
            score.judge(name, both, query.sorted());
        } else if (isSameWithoutOptimizer(List.of(query.sql()), query, both)) {
            score.blameOptimizer(name);
        } else if (isSameWithoutOptimizer(query.steps(), query, both)) {
            score.sameInSteps(name);
        } else {
            score.judge(name, both, query.sorted());
        }
    }

    /** Hive plans many subqueries only with its cost-based optimizer, but that cannot look into a stored step. */
    private boolean isSameWithoutOptimizer(List<String> spelling, QueryGenerator.Statement query, Engines.Both both) {
        return Stream.of(
                        List.of(WITHOUT_PHYSICAL_REWRITES, spelling),
                        List.of(WITHOUT_PHYSICAL_REWRITES, List.of("SET hive.cbo.enable=false"), spelling))
                .map(parts -> parts.stream().flatMap(List::stream).toList())
                .anyMatch(statements -> {
                    Oracle.Reply reply = engines.oracle().ask(DATABASE, statements);
                    return Score.isSame(
                            new Engines.Both(reply.answer(), reply.failure(), both.skep(), ""), query.sorted());
                });
    }
}
