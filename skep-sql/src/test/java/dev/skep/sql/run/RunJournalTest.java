package dev.skep.sql.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.flink.input.Resource;
import dev.skep.hiveql.Dialect;
import dev.skep.jobs.Target;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.Attempt;
import dev.skep.jobs.run.FreshRequest;
import dev.skep.jobs.run.Journal;
import dev.skep.jobs.run.Outcome;
import dev.skep.jobs.run.Outcome.State;
import dev.skep.jobs.run.RunDirectory;
import dev.skep.jobs.run.RunJournal;
import dev.skep.jobs.run.RunJournal.StartMode;
import dev.skep.jobs.run.RunStore;
import dev.skep.local.Home;
import dev.skep.local.Services;
import dev.skep.sql.engine.PlanFacts;
import dev.skep.sql.engine.Versions;
import dev.skep.sql.script.ScriptReader;
import dev.skep.sql.script.SourceText;
import dev.skep.sql.script.Step;
import dev.skep.sql.script.Variables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a command makes of the record of the last one. No job runs, and the versions of inputs are set by hand. */
class RunJournalTest {
    private static final Path FORMAT_1 = Path.of("src/test/resources/stored/runs-v1");
    private static final String TWO = "INSERT INTO a SELECT n FROM f; INSERT INTO b SELECT n FROM g;";
    private static final Resource FILE = new Resource(Resource.Kind.FILES, List.of("today.csv"));
    private static final Resource TABLE = new Resource(Resource.Kind.HIVE_TABLE, List.of("hive", "db", "a"));
    private static final Attempt BATCH = new Attempt("job", Target.LOCAL, true, List.of());

    @TempDir
    Path root;

    private final Map<Resource, String> versions = new HashMap<>(Map.of(FILE, "monday", TABLE, "1"));
    private final List<String> said = new ArrayList<>();
    private String file = "pa/job.sql";
    private boolean named;
    private Map<String, String> variables = Map.of();
    private PlanFacts planned = PlanFacts.NONE;

    private final class Command {
        final RunJournal journal;
        final List<Step> steps;
        final InputChecks inputs;

        Command(RunJournal journal, List<Step> steps) {
            this.journal = journal;
            this.steps = steps;
            this.inputs = new InputChecks(journal, new FakeVersions(), step -> planned);
        }

        void end(int index, PlanFacts facts, Attempt attempt, State state) {
            Step step = steps.get(index);
            journal.submitting(step, true, journal.startOf(step), attempt, inputs.resourceVersions(step, facts, false));
            journal.ended(step.key(), Outcome.of(state));
        }

        void failAtTheSecond(PlanFacts first) {
            end(0, first, BATCH, State.FINISHED);
            end(1, PlanFacts.NONE, BATCH, State.FAILED);
        }

        void finish() {
            for (int index = 0; index < steps.size(); index++) {
                end(index, PlanFacts.NONE, BATCH, State.FINISHED);
            }
            journal.scriptFinished();
        }

        void skipFirst() {
            assertThat(inputs.skips(steps.get(0))).isTrue();
        }
    }

    private final class FakeVersions implements Versions {
        @Override
        public Optional<String> of(Resource resource) {
            return Optional.ofNullable(versions.get(resource));
        }

        @Override
        public boolean isOlderThan(Resource resource, Instant time) {
            return "monday".equals(versions.get(resource));
        }
    }

    private static PlanFacts reading(Resource input) {
        return new PlanFacts(false, List.of(input), List.of());
    }

    private void run(String text, Consumer<Command> action) {
        run(text, StartMode.CHECKED, action);
    }

    private void run(String text, StartMode start, Consumer<Command> action) {
        Path script = root.resolve(file);
        Path directory = script.resolveSibling("");
        try {
            Files.createDirectories(directory);
            Files.writeString(script, text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Home home = Home.open(root.resolve("home"));
        RunDirectory run = RunStore.inHome(home.runs()).run("job");
        RunJournal.Request request =
                new RunJournal.Request("", script, directory, named, !variables.isEmpty(), start, false);
        new FreshRequest(run, request).note();
        List<Step> steps = new ScriptReader(new Variables(variables, Set.of(), () -> "", ""), Dialect.FLINK)
                .read(new SourceText(file, text));
        try (Services services = new Services(home, said::add);
                Clusters clusters = new Clusters(services, new Configuration());
                RunJournal journal = RunJournal.open(run, steps, request, clusters, said::add)) {
            action.accept(new Command(journal, steps));
        }
    }

    private void assertRefused(String text, Consumer<Command> action, String... words) {
        assertThatThrownBy(() -> run(text, action))
                .satisfies(failure ->
                        assertThat(ExceptionUtils.getRootCause(failure)).hasMessageContainingAll(words));
    }

    private String restoreFormat1(String name) throws IOException {
        Path run =
                Files.createDirectories(Home.open(root.resolve("home")).runs().resolve("job"));
        Files.copy(FORMAT_1.resolve(name + ".json"), run.resolve("run.json"));
        return Files.readString(FORMAT_1.resolve(name + ".sql"));
    }

    @Test
    void finishedStatementIsSkippedOnlyWhileItsInputIsTheSame() {
        run(TWO, first -> first.failAtTheSecond(reading(FILE)));
        run(TWO, Command::skipFirst);

        versions.put(FILE, "tuesday");
        assertRefused(TWO, Command::skipFirst, "Changed: the path today.csv.", "--resume", "--fresh");
        run(TWO, StartMode.RESUME, Command::skipFirst);
        assertRefused(TWO, Command::skipFirst, "Changed");
    }

    private static void assertNotBegun(Command command) {
        assertThat(command.journal.entries()).isEmpty();
    }

    @Test
    void retryOfAFreshCommandThatFailedEarlyDoesNotResumeTheOldRun() {
        run(TWO, first -> first.failAtTheSecond(reading(FILE)));
        versions.put(FILE, "tuesday");
        run(TWO, StartMode.FRESH, RunJournalTest::assertNotBegun);

        run(TWO, StartMode.RESUME, RunJournalTest::assertNotBegun);
        run(TWO, StartMode.RESUME, retry -> {
            assertNotBegun(retry);
            retry.failAtTheSecond(reading(FILE));
        });

        run(TWO, StartMode.RESUME, next -> assertThat(next.journal.entries()).hasSize(2));
    }

    @Test
    void freshCommandWithATypoCountsAndCanBeTakenBack() {
        run(TWO, first -> first.failAtTheSecond(reading(FILE)));
        assertThatThrownBy(() -> run(TWO + "SELECT ${typo}", StartMode.FRESH, Command::finish))
                .hasStackTraceContaining("has no value");
        run(TWO, StartMode.RESUME, RunJournalTest::assertNotBegun);

        run(TWO, plain -> assertThat(plain.journal.entries()).hasSize(2));
        run(TWO, StartMode.RESUME, next -> assertThat(next.journal.entries()).hasSize(2));
    }

    @Test
    void freshCommandOfAnotherScriptDoesNotCountForTheRunsOwn() {
        run(TWO, first -> first.failAtTheSecond(reading(FILE)));
        file = "pb/job.sql";
        assertThatThrownBy(() -> run("INSERT INTO c VALUES (1)", StartMode.FRESH, Command::finish))
                .hasMessageContaining("RUN_NAME_TAKEN");

        file = "pa/job.sql";
        run(TWO, StartMode.RESUME, own -> assertThat(own.journal.entries()).hasSize(2));
    }

    @Test
    void endlessJobsPositionIsNotUsedInAnotherFile() {
        PlanFacts facts = new PlanFacts(false, List.of(FILE, TABLE), List.of());
        Consumer<Command> restore = command -> {
            Step step = command.steps.get(0);
            command.inputs.checkRetry(step, facts, true);
            command.journal.submitting(
                    step,
                    true,
                    command.journal.startOf(step),
                    new Attempt("job", Target.LOCAL, false, List.of()),
                    command.inputs.resourceVersionsOfEndless(step, facts));
            command.journal.ended(step.key(), Outcome.of(State.FAILED));
        };
        run(TWO, restore);
        versions.put(TABLE, "2");
        run(TWO, restore);

        versions.put(FILE, "tuesday");
        assertRefused(TWO, restore, "Changed: the path today.csv.", "--resume");
        run(TWO, StartMode.RESUME, restore);
        run(TWO, restore);
    }

    @Test
    void finishedRefreshIsRepeatedUnlessTheRunIsOnlyCompleted() {
        for (String refresh : List.of("m REFRESH", "db.`m` refresh PARTITION (d = '1')")) {
            String script = "ALTER MATERIALIZED TABLE " + refresh + "; ALTER MATERIALIZED TABLE refresh SUSPEND;";
            run(
                    script,
                    StartMode.FRESH,
                    first -> first.steps.forEach(step -> first.journal.note(step, State.FINISHED)));

            run(script, next -> assertThat(next.steps).map(next.inputs::skips).containsExactly(false, true));
            run(script, StartMode.RESUME, Command::skipFirst);
        }
    }

    @Test
    void freshRunOfOneInsertLeavesTheRestOfItsSetFinished() {
        run("BEGIN STATEMENT SET;" + TWO + "END;", Command::finish);
        run("INSERT INTO a SELECT n FROM f", StartMode.FRESH, Command::finish);

        assertRefused("INSERT INTO b SELECT n FROM g", Command::finish, "RUN_FINISHED");
    }

    @Test
    void finishedLoadIsNotRepeatedBesideEditedInserts() {
        String script = "SET table.sql-dialect = hive; LOAD DATA LOCAL INPATH '%s' INTO TABLE f;"
                + "LOAD DATA LOCAL INPATH 'all.csv' OVERWRITE INTO TABLE g; INSERT INTO a SELECT %s FROM f;";
        Consumer<Command> finish = command -> {
            command.steps.subList(1, 3).forEach(load -> command.journal.note(load, State.FINISHED));
            command.end(3, PlanFacts.NONE, BATCH, State.FINISHED);
            command.journal.scriptFinished();
        };
        run(script.formatted("monday.csv", "n"), finish);

        assertRefused(script.formatted("monday.csv", "m"), finish, "RUN_FINISHED");
        run(script.formatted("tuesday.csv", "m"), finish);
    }

    @Test
    void failedSetThatMayHaveCommittedIsNotSplit() {
        String set = "BEGIN STATEMENT SET;" + TWO + "END;";
        run(set, first -> first.end(0, PlanFacts.NONE, BATCH, State.FAILED));

        assertRefused(TWO, Command::finish, "CANNOT_RESUME", "may have committed to some of its tables");
        run(set.replace("FROM g", "FROM h"), Command::finish);
    }

    @Test
    void variableExcusesOnlyTheInsertsOfFormat1ThatUseIt() throws IOException {
        String script = restoreFormat1("streamed");
        variables = Map.of("file", "tuesday.csv");

        assertRefused(script.replace("SELECT", "select"), Command::finish, "might write");
        run(script.replace("today.csv", "${file}"), RunJournalTest::assertNotBegun);
    }

    @Test
    void freshRunOfOneTableLeavesTheOthersOfFormat1Finished() throws IOException {
        restoreFormat1("streamed");
        run("insert into format_one_a select n from today", StartMode.FRESH, Command::finish);

        assertRefused("insert into format_one_b select n + 1 from today", Command::finish, "might write");
    }

    @Test
    void finishedLoadOfFormat1IsNotRepeated() throws IOException {
        String script = "SET table.sql-dialect = hive; LOAD DATA LOCAL INPATH 'today.csv' INTO TABLE f;";
        restoreFormat1("streamed");
        Path record = Home.open(root.resolve("home")).runs().resolve("job/run.json");
        Step load = new ScriptReader(new Variables(Map.of(), Set.of(), () -> "", ""), Dialect.FLINK)
                .read(new SourceText(file, script))
                .get(1);
        // The load takes the place of the record's first statement.
        Files.writeString(
                record,
                Files.readString(record)
                        .replace("1d9c2732-481d-3d60-8004-96d34673c7de#1", load.key())
                        .replace("CREATE TABLE IF NOT EXISTS format_one_a", load.summary()));

        assertRefused(script, command -> {}, "RUN_FINISHED");
    }

    @Test
    void tableThatNowStandsForOtherFilesHasChanged() {
        run(TWO, first -> first.failAtTheSecond(reading(FILE)));
        planned = reading(new Resource(Resource.Kind.FILES, List.of("other.csv")));

        assertRefused(TWO, Command::skipFirst, "the path other.csv");
    }

    @Test
    void nextDaysVariableDoesNotSkipAFinishedStatement() {
        String script = "SET table.sql-dialect = hive; SET hivevar:day = %d;"
                + TWO.replace("FROM f", "FROM f WHERE d = ${day}");
        run(script.formatted(1), first -> first.end(2, PlanFacts.NONE, BATCH, State.FINISHED));

        assertRefused(script.formatted(2), Command::finish, "CANNOT_RESUME", "variables", "--fresh");
    }

    @Test
    void inputThatCannotBeComparedCountsAsChanged() {
        run(TWO, first -> first.failAtTheSecond(reading(Resource.other("the jdbc table f"))));

        assertRefused(TWO, Command::skipFirst, "Not known to be the same: the jdbc table f.");
    }

    @Test
    void runsOwnWriteIsNoChangeAndHidesNone() {
        PlanFacts writing = new PlanFacts(false, List.of(), List.of(TABLE));
        run(TWO, first -> {
            first.failAtTheSecond(reading(TABLE));
            first.inputs.whileWriting(first.steps.get(1), writing, () -> versions.put(TABLE, "own"));
        });
        run(TWO, second -> {
            second.skipFirst();
            versions.put(TABLE, "another's");
            second.inputs.whileWriting(second.steps.get(1), writing, () -> versions.put(TABLE, "own again"));
        });

        assertRefused(TWO, Command::skipFirst, "Changed: the table db.a.");
    }

    @Test
    void runWithAnEndlessJobResumesPastChangedTablesAndAsksOnceAboutFiles() {
        run(TWO, first -> {
            first.end(0, new PlanFacts(false, List.of(FILE, TABLE, Resource.TIME), List.of()), BATCH, State.FINISHED);
            first.end(1, PlanFacts.NONE, new Attempt("job", Target.LOCAL, false, List.of()), State.STOPPED);
        });
        versions.put(TABLE, "2");
        run(TWO, Command::skipFirst);

        versions.put(FILE, "tuesday");
        assertRefused(TWO, Command::skipFirst, "Changed: the path today.csv.");
        run(TWO, StartMode.RESUME, Command::skipFirst);
        run(TWO, Command::skipFirst);
    }

    @Test
    void failedWriteThatMayHaveCommittedTakesNoOtherInput() {
        PlanFacts copy = new PlanFacts(false, List.of(FILE), List.of(TABLE));
        Consumer<Command> retry = command -> command.inputs.checkRetry(command.steps.get(0), copy, false);
        run(TWO, first -> first.end(0, copy, BATCH, State.FAILED));
        versions.put(FILE, "mended");
        run(TWO, retry);

        versions.put(TABLE, "2");
        assertRefused(TWO, retry, "may have committed this statement's rows to the table db.a", "--resume");
        versions.put(FILE, "monday");
        run(TWO, retry);
        assertRefused(TWO.replace("FROM f", "FROM f WHERE n > 1"), retry, "edited or given other variables");
    }

    @Test
    void savedPositionIsNotUsedInAnotherFile() {
        Consumer<Command> restore = command -> command.inputs.checkRetry(command.steps.get(0), reading(FILE), true);
        run(TWO, first -> first.end(0, reading(FILE), BATCH, State.FAILED));
        run(TWO, restore);

        versions.put(FILE, "tuesday");
        assertRefused(TWO, restore, "has read part of this statement's input", "--resume", "--fresh");
    }

    @Test
    void finishedInsertIsNotRepeatedByAnyEditOfTheScript() {
        run(TWO, Command::finish);

        for (String edited : List.of(
                TWO.replace("FROM g", "FROM h"),
                TWO.replace("SELECT", "select"),
                "INSERT INTO b SELECT n FROM g",
                "INSERT INTO c VALUES (1);" + TWO,
                "BEGIN STATEMENT SET;" + TWO + "END;")) {
            assertRefused(edited, Command::finish, "RUN_FINISHED", "--fresh");
        }
        run(TWO.replace("SELECT n", "SELECT m"), other -> other.end(0, PlanFacts.NONE, BATCH, State.FAILED));
        assertRefused(TWO, Command::finish, "RUN_FINISHED");
    }

    @Test
    void freshRunOfAFinishedScriptCanBeResumedToItsEnd() {
        run(TWO, Command::finish);
        run(TWO, StartMode.FRESH, fresh -> fresh.end(0, PlanFacts.NONE, BATCH, State.FAILED));

        run(TWO, Command::finish);

        assertRefused(TWO, Command::finish, "RUN_FINISHED");
    }

    @Test
    void anotherScriptOfTheSameNameNeitherResumesNorDropsARun() {
        run(TWO, first -> first.failAtTheSecond(PlanFacts.NONE));
        file = "pb/job.sql";

        for (StartMode start : StartMode.values()) {
            for (String other : List.of("INSERT INTO c VALUES (1)", TWO.replace("FROM g", "FROM h"))) {
                assertThatThrownBy(() -> run(other, start, Command::finish))
                        .hasMessageContainingAll(
                                "RUN_NAME_TAKEN", root.resolve("pa/job.sql").toString(), "--name")
                        .hasMessageNotContaining("--fresh");
            }
        }
        named = true;
        assertRefused("INSERT INTO c VALUES (1)", Command::finish, "RUN_NAME_TAKEN");
        run(TWO.replace("FROM g", "FROM h"), Command::skipFirst);
        assertThat(said).containsExactly("Resuming job");
    }

    @Test
    void copyIsTheSameScriptUnlessItsRelativePathsLeadElsewhere() throws IOException {
        String relative = "CREATE TEMPORARY TABLE g (n INT) WITH ('path' = 'in');" + TWO;
        run(TWO, first -> first.failAtTheSecond(PlanFacts.NONE));
        file = "pb/job.sql";
        run(TWO, Command::finish);

        run(relative, StartMode.FRESH, first -> first.end(1, PlanFacts.NONE, BATCH, State.FAILED));
        file = "pc/job.sql";
        assertRefused(relative, Command::finish, "RUN_NAME_TAKEN");

        Files.delete(root.resolve("pb/job.sql"));
        assertRefused("INSERT INTO c VALUES (1)", Command::finish, "RUN_NAME_TAKEN");
        run(relative, moved -> assertThat(said).endsWith("Resuming job"));
    }

    @Test
    void failedBatchRunOfFormat1ResumesUnlessItsFileIsNewer() throws IOException {
        String script = restoreFormat1("nightly");
        planned = reading(FILE);
        Consumer<Command> skip = command -> {
            Step load = command.steps.get(3);
            assertThat(command.journal.stateOf(load)).contains(State.FINISHED);
            assertThat(command.inputs.skips(load)).isTrue();
            Journal.Start retry = command.journal.startOf(command.steps.get(4));
            assertThat(retry.firstTry()).hasValue(0);
            assertThat(FORMAT_1.resolve("nightly.json"))
                    .content()
                    .contains(retry.token().orElseThrow());
            command.journal.ended(command.steps.get(4).key(), Outcome.of(State.FAILED));
        };
        run(script, skip);

        versions.put(FILE, "tuesday");
        assertRefused(script, skip, "CANNOT_RESUME", "today.csv", "--resume");
    }

    @Test
    void finishedStreamingRunOfFormat1IsStillRecognised() throws IOException {
        String script = restoreFormat1("streamed");

        assertRefused(script, Command::finish, "RUN_FINISHED", "would write");
        assertRefused(script.replace("n + 1", "n + 2"), Command::finish, "\"INSERT INTO format_one_a\" would write");
        assertRefused(script.replace("SELECT", "select"), Command::finish, "might write");
        run(script.replace("format_one", "other"), command -> {});
        assertThat(said).containsExactly("Starting job from the beginning, since it has changed");
    }
}
