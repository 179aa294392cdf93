package dev.skep.bench.answers;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.skep.bench.answers.CaseSet.Case;
import dev.skep.testing.Answer;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks a running Hive for its answers to a set of cases. Skep has no part in them. */
record LiveAnswers(Oracle oracle) {
    private static final int EXPRESSIONS_PER_QUERY = 32;

    /** One for each case, in order. */
    List<Expected> to(CaseSet set) throws IOException {
        oracle.load(set.database());
        return switch (set.kind()) {
            case QUERIES -> askEach(set.database().sqlName(), set.cases());
            case SCRIPT -> {
                String database = set.name() + "_hive";
                oracle.hive()
                        .execute("DROP DATABASE IF EXISTS " + database + " CASCADE", "CREATE DATABASE " + database);
                yield askEach(database, set.cases());
            }
            case EXPRESSIONS ->
                Lists.partition(set.cases(), EXPRESSIONS_PER_QUERY).stream()
                        .flatMap(batch -> Streams.zip(
                                evaluate(List.of(), batch),
                                evaluate(List.of("SET hive.cbo.enable=false"), batch),
                                LiveAnswers::withAndWithoutOptimizer))
                        .toList();
        };
    }

    private List<Expected> askEach(String database, List<Case> cases) {
        return cases.stream()
                .map(one -> new Expected(oracle.ask(database, one.statements()), null))
                .toList();
    }

    private static Expected withAndWithoutOptimizer(Oracle.Reply with, Oracle.Reply without) {
        boolean differs = without.failure().isEmpty() && !without.equals(with);
        return new Expected(with, differs ? without.answer() : null);
    }

    /** An expression that fails takes its query with it, which is then halved. */
    private Stream<Oracle.Reply> evaluate(List<String> settings, List<Case> expressions) {
        Oracle.Reply reply = oracle.ask(
                SampleDatabase.EDGES.sqlName(),
                Stream.concat(settings.stream(), Stream.of(CaseSet.evaluating(expressions)))
                        .toList());
        if (reply.failure().isEmpty()) {
            return IntStream.rangeClosed(1, expressions.size())
                    .mapToObj(column -> new Oracle.Reply(column(reply.answer(), column), ""));
        }
        if (expressions.size() == 1) {
            return Stream.of(reply);
        }
        return Lists.partition(expressions, (expressions.size() + 1) / 2).stream()
                .flatMap(half -> evaluate(settings, half));
    }

    private static Answer column(Answer answer, int index) {
        return new Answer(
                idAnd(answer.types(), index),
                answer.rows().stream()
                        .sorted(Comparator.comparing(row -> Integer.valueOf(Objects.requireNonNull(row.get(0)))))
                        .map(row -> idAnd(row, index))
                        .toList());
    }

    static <T extends @Nullable Object> List<T> idAnd(List<T> row, int index) {
        return Arrays.asList(row.get(0), row.get(index));
    }
}
