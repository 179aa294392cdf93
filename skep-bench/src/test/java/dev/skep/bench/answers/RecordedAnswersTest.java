package dev.skep.bench.answers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.bench.answers.CaseSet.Case;
import dev.skep.bench.answers.CaseSet.Kind;
import dev.skep.testing.Answer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordedAnswersTest {
    private static final Expected ONE_ROW = answer(List.of("int"), List.of(List.of("1")));

    @TempDir
    Path directory;

    private static Expected answer(List<String> types, List<List<String>> rows) {
        return new Expected(new Oracle.Reply(new Answer(types, rows), ""), null);
    }

    private static CaseSet set(Kind kind, SampleDatabase database, String... texts) {
        return new CaseSet(
                "suite",
                "some",
                kind,
                database,
                Stream.of(texts).map(Case::unsorted).toList());
    }

    private static CaseSet queries(String... texts) {
        return set(Kind.QUERIES, SampleDatabase.SMALL, texts);
    }

    private RecordedAnswers recorded(CaseSet set, List<Expected> answers) throws IOException {
        RecordedAnswers files = new RecordedAnswers(directory);
        files.write(set, "4.0.1", answers);
        return files;
    }

    private static Answer column(IntFunction<String> valueOfId) {
        return new Answer(
                List.of("int", "string"),
                IntStream.range(0, SampleDatabase.EDGE_ROWS)
                        .mapToObj(id -> Arrays.asList(String.valueOf(id), valueOfId.apply(id)))
                        .toList());
    }

    @Test
    void theRepositoryHasAnAnswerToEveryCaseAndNoOtherFile() throws IOException {
        RecordedAnswers files = new RecordedAnswers(Path.of("..").resolve(RecordedAnswers.DIRECTORY));
        List<CaseSet> sets = CaseSets.recorded();

        for (CaseSet set : sets) {
            assertThat(files.read(set)).as(set.name()).isNotEmpty();
        }
        try (Stream<Path> present = Files.list(files.directory())) {
            assertThat(present)
                    .containsExactlyInAnyOrderElementsOf(
                            sets.stream().map(files::fileOf).toList());
        }
    }

    @Test
    void rowsAndFailuresAreReadAsTheyWereWritten() throws IOException {
        CaseSet set = queries("SELECT\n'a'", "SELECT 2 WHERE FALSE", "SELECT nonsense");
        List<Expected> answers = List.of(
                answer(List.of("string", "string"), List.of(Arrays.asList("", null), List.of("null", "[\"北\"\n"))),
                answer(List.of("int"), List.of()),
                new Expected(new Oracle.Reply(new Answer(List.of(), List.of()), "No such column"), null));

        assertThat(recorded(set, answers).read(set)).isEqualTo(answers);
    }

    @Test
    void rowsKeepTheirOrderWhereItCounts() throws IOException {
        CaseSet set = new CaseSet(
                "suite", "some", Kind.QUERIES, SampleDatabase.SMALL, List.of(new Case(List.of(), "SELECT", true)));
        List<Expected> answers = List.of(answer(List.of("int"), List.of(List.of("2"), List.of("1"))));

        assertThat(recorded(set, answers).read(set)).isEqualTo(answers);
    }

    @Test
    void valuesThatRepeatAreWrittenOnceAndReadForEveryRow() throws IOException {
        CaseSet set = set(Kind.EXPRESSIONS, SampleDatabase.EDGES, "f(s)");
        Answer repeating = column(id -> id % 7 == 1 ? null : "v" + id % 7);
        Answer lastDiffers = column(id -> id == SampleDatabase.EDGE_ROWS - 1 ? "last" : "same");
        List<Expected> answers = List.of(new Expected(new Oracle.Reply(repeating, ""), lastDiffers));

        RecordedAnswers files = recorded(set, answers);

        assertThat(Files.readString(files.fileOf(set))).containsOnlyOnce("v6");
        assertThat(files.read(set)).isEqualTo(answers);
    }

    @Test
    void aSetWithoutAFileFailsAndNamesTheCommandThatRecordsIt() {
        assertThatThrownBy(() -> new RecordedAnswers(directory).read(queries("a")))
                .hasMessageContainingAll("some.jsonl is missing", "bench/run record-answers some");
    }

    @Test
    void aCaseThatIsNewChangedMovedOrGoneFails() throws IOException {
        RecordedAnswers files = recorded(queries("a", "b"), Collections.nCopies(2, ONE_ROW));

        assertThatThrownBy(() -> files.read(queries("a", "b", "c"))).hasMessageContaining("this case: c");
        assertThatThrownBy(() -> files.read(queries("a", "B"))).hasMessageContaining("this case: B");
        assertThatThrownBy(() -> files.read(queries("b", "a"))).hasMessageContaining("this case: b");
        assertThatThrownBy(() -> files.read(queries("a"))).hasMessageContaining("a case that is gone: b");
    }

    @Test
    void aCaseWithAnotherSettingFails() throws IOException {
        RecordedAnswers files = recorded(queries("a"), List.of(ONE_ROW));
        CaseSet changed = new CaseSet(
                "suite", "some", Kind.QUERIES, SampleDatabase.SMALL, List.of(new Case(List.of("SET x=1"), "a", false)));

        assertThatThrownBy(() -> files.read(changed)).hasMessageContaining("this case: SET x=1; a");
    }

    @Test
    void answersFromOtherTablesFail() throws IOException {
        RecordedAnswers files = recorded(queries("a"), List.of(ONE_ROW));

        assertThatThrownBy(() -> files.read(set(Kind.QUERIES, SampleDatabase.WAREHOUSE, "a")))
                .hasMessageContaining("was recorded on other tables");
    }
}
