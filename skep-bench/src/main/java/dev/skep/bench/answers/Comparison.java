package dev.skep.bench.answers;

import com.google.common.collect.Lists;
import dev.skep.bench.answers.CaseSet.Case;
import dev.skep.testing.Answer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;

/** Gives a set's cases to Skep, and scores its answers against Hive's, whether those are live or recorded. */
record Comparison(EmbeddedSkep skep, CaseSet set, List<Expected> expected, Score score) {
    private static final int EXPRESSIONS_PER_QUERY = 32;

    /** Skep's queries spend much of their time waiting for their jobs. */
    static final int SESSIONS = 3;

    /** The comparison, in pieces that can run at the same time. */
    List<Runnable> tasks() {
        List<Integer> all = IntStream.range(0, set.cases().size()).boxed().toList();
        return switch (set.kind()) {
            case QUERIES ->
                all.stream()
                        .<Runnable>map(index -> () -> compare(set.database().sqlName(), index))
                        .toList();
            case SCRIPT -> List.of(() -> compareScript(all));
            case EXPRESSIONS ->
                Lists.partition(all, EXPRESSIONS_PER_QUERY).stream()
                        .<Runnable>map(batch -> () -> compareExpressions(batch))
                        .toList();
        };
    }

    static void runAll(List<Runnable> tasks) {
        ExecutorService sessions = Executors.newFixedThreadPool(SESSIONS);
        try {
            CompletableFuture.allOf(tasks.stream()
                            .map(task -> CompletableFuture.runAsync(task, sessions))
                            .toArray(CompletableFuture<?>[]::new))
                    .join();
        } finally {
            sessions.shutdownNow();
        }
    }

    private void compareScript(List<Integer> indexes) {
        String database = set.name() + "_skep";
        skep.createEmpty(database);
        indexes.forEach(index -> compare(database, index));
    }

    private void compare(String database, int index) {
        Case one = set.cases().get(index);
        score.judge(
                set.nameOf(one),
                Engines.Both.of(expected.get(index).reply(), skep.ask(database, one.statements())),
                one.sorted());
    }

    /** An expression that fails takes its query with it, which is then halved. */
    private void compareExpressions(List<Integer> indexes) {
        String query = CaseSet.evaluating(indexes.stream().map(set.cases()::get).toList());
        EmbeddedSkep.Result result = skep.ask(set.database().sqlName(), List.of(query));
        if (!result.failure().isEmpty() && indexes.size() > 1) {
            Lists.partition(indexes, (indexes.size() + 1) / 2).forEach(this::compareExpressions);
            return;
        }
        for (int i = 0; i < indexes.size(); i++) {
            int column = i + 1;
            judgeExpression(
                    indexes.get(i),
                    new EmbeddedSkep.Result(
                            result.rows().stream()
                                    .map(row -> LiveAnswers.idAnd(row, column))
                                    .toList(),
                            result.failure()));
        }
    }

    private void judgeExpression(int index, EmbeddedSkep.Result result) {
        String name = set.nameOf(set.cases().get(index));
        Engines.Both both = Engines.Both.of(expected.get(index).reply(), result);
        Answer other = expected.get(index).withoutOptimizer();
        if (other != null
                && both.hiveFailure().isEmpty()
                && !Score.isSame(both, false)
                && Score.isSame(Engines.Both.of(new Oracle.Reply(other, ""), result), false)) {
            score.blameOptimizer(name);
        } else {
            score.judge(name, both, false);
        }
    }
}
