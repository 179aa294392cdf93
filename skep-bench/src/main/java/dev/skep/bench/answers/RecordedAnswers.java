package dev.skep.bench.answers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import com.google.common.hash.Hashing;
import dev.skep.bench.answers.CaseSet.Case;
import dev.skep.bench.answers.CaseSet.Kind;
import dev.skep.testing.Answer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Hive's answers as files, one for each set of cases, with one JSON value on each line.
 *
 * <p>The first line is a {@link Header}. Each case then has an {@link Entry}, and a statement's entry is followed by an
 * array for each row. A file is read only if it has exactly the set's cases, in order, and was recorded on the tables
 * that the set's database has now.
 */
record RecordedAnswers(Path directory) {
    /** Relative to the repository's root. */
    static final Path DIRECTORY = Path.of("skep-bench", "answers");

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final TypeReference<List<@Nullable String>> ROW = new TypeReference<>() {};

    /**
     * The first line of a file.
     *
     * @param hive the version of the server that answered
     * @param tables the SHA-256 of the script that filled the database
     */
    record Header(String hive, String tables) {}

    /** One case. It has {@code types} for a statement, {@code answer} for an expression, or Hive's {@code failure}. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Entry(
            String sql,
            @Nullable List<String> types,
            @Nullable Column answer,
            @Nullable Column withoutOptimizer,
            @Nullable String failure) {}

    /** An expression's values by the row's id. They start again from the first, as the table's own values do. */
    record Column(String type, List<@Nullable String> values) {
        static Column of(Answer answer) {
            List<@Nullable String> all = new ArrayList<>();
            answer.rows().forEach(row -> all.add(row.get(1)));
            return IntStream.rangeClosed(1, all.size())
                    .mapToObj(period -> new Column(answer.types().get(1), all.subList(0, period)))
                    .filter(column -> column.toAnswer().equals(answer))
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException("Not one value for each row of edge: " + answer));
        }

        Answer toAnswer() {
            List<List<@Nullable String>> rows = new ArrayList<>();
            for (int id = 0; id < SampleDatabase.EDGE_ROWS; id++) {
                rows.add(Arrays.asList(String.valueOf(id), values.get(id % values.size())));
            }
            return new Answer(List.of("int", type), rows);
        }
    }

    Path fileOf(CaseSet set) {
        return directory.resolve(set.name() + ".jsonl");
    }

    void write(CaseSet set, String hiveVersion, List<Expected> answers) throws IOException {
        List<String> lines = new ArrayList<>();
        lines.add(JSON.writeValueAsString(new Header(hiveVersion, hashOfTables(set))));
        for (int i = 0; i < set.cases().size(); i++) {
            Case one = set.cases().get(i);
            lines.add(JSON.writeValueAsString(entry(set.kind(), one, answers.get(i))));
            if (set.kind() != Kind.EXPRESSIONS) {
                lines.addAll(rowLines(answers.get(i).reply().answer(), one.sorted()));
            }
        }
        Files.createDirectories(directory);
        Files.writeString(fileOf(set), String.join("\n", lines) + "\n");
    }

    private static Entry entry(Kind kind, Case one, Expected expected) {
        Oracle.Reply reply = expected.reply();
        if (!reply.failure().isEmpty()) {
            // What follows the first line, or a vertex's name, differs from run to run.
            return new Entry(sqlOf(one), null, null, null, reply.failure().split("\n|, vertexName=", 2)[0]);
        }
        if (kind != Kind.EXPRESSIONS) {
            return new Entry(sqlOf(one), reply.answer().types(), null, null, null);
        }
        Answer other = expected.withoutOptimizer();
        return new Entry(sqlOf(one), null, Column.of(reply.answer()), other == null ? null : Column.of(other), null);
    }

    /** Rows whose order does not count are sorted, so that recording again changes no line. */
    private static List<String> rowLines(Answer answer, boolean orderCounts) throws IOException {
        List<String> lines = new ArrayList<>();
        for (List<@Nullable String> row : answer.rows()) {
            lines.add(JSON.writeValueAsString(row));
        }
        return orderCounts ? lines : lines.stream().sorted().toList();
    }

    /**
     * One answer for each case, in order.
     *
     * @throws IllegalStateException if the file is missing or stale
     */
    List<Expected> read(CaseSet set) throws IOException {
        if (!Files.exists(fileOf(set))) {
            throw stale(set, "is missing");
        }
        PeekingIterator<String> lines =
                Iterators.peekingIterator(Files.readAllLines(fileOf(set)).iterator());
        if (!lines.hasNext()
                || !JSON.readValue(lines.next(), Header.class).tables().equals(hashOfTables(set))) {
            throw stale(set, "was recorded on other tables");
        }
        List<Expected> answers = new ArrayList<>();
        for (Case one : set.cases()) {
            Entry entry = lines.hasNext() ? JSON.readValue(lines.next(), Entry.class) : null;
            if (entry == null || !entry.sql().equals(sqlOf(one))) {
                throw stale(set, "has no answer in the place of this case: " + sqlOf(one));
            }
            List<List<@Nullable String>> rows = new ArrayList<>();
            while (lines.hasNext() && lines.peek().startsWith("[")) {
                rows.add(JSON.readValue(lines.next(), ROW));
            }
            answers.add(expected(entry, rows));
        }
        if (lines.hasNext()) {
            throw stale(
                    set,
                    "answers a case that is gone: "
                            + JSON.readValue(lines.next(), Entry.class).sql());
        }
        return answers;
    }

    private static Expected expected(Entry entry, List<List<@Nullable String>> rows) {
        Column column = entry.answer();
        Column other = entry.withoutOptimizer();
        Answer answer = column == null
                ? new Answer(Objects.requireNonNullElse(entry.types(), List.of()), rows)
                : column.toAnswer();
        return new Expected(
                new Oracle.Reply(answer, Objects.requireNonNullElse(entry.failure(), "")),
                other == null ? null : other.toAnswer());
    }

    private IllegalStateException stale(CaseSet set, String reason) {
        return new IllegalStateException(
                "%s %s%n  Record it again: bench/run record-answers %s".formatted(fileOf(set), reason, set.name()));
    }

    private static String sqlOf(Case one) {
        return String.join("; ", one.statements());
    }

    private static String hashOfTables(CaseSet set) {
        return Hashing.sha256().hashString(set.database().script(), UTF_8).toString();
    }
}
