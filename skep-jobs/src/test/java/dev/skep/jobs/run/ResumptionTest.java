package dev.skep.jobs.run;

import static dev.skep.jobs.run.TestStep.ddl;
import static dev.skep.jobs.run.TestStep.insert;
import static dev.skep.jobs.run.TestStep.load;
import static dev.skep.jobs.run.TestStep.overwrite;
import static dev.skep.jobs.run.TestStep.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.skep.jobs.Target;
import dev.skep.jobs.run.Outcome.State;
import dev.skep.jobs.run.RunRecord.Entry;
import dev.skep.jobs.run.RunRecord.Execution;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResumptionTest {
    @TempDir
    Path state;

    private static Entry withoutJob(ScriptStep step, State reached) {
        return Entry.of(step, reached, null, ResourceVersions.NONE);
    }

    private static Entry batch(ScriptStep step, State reached) {
        return withJob(step, reached, List.of());
    }

    private Entry streaming(ScriptStep step, State reached) {
        return withJob(step, reached, List.of(state.toString()));
    }

    private static Entry withJob(ScriptStep step, State reached, List<String> stateDirectories) {
        Attempt attempt = new Attempt("job", Target.LOCAL, true, stateDirectories);
        return Entry.of(
                step,
                reached,
                new Execution("token of " + step.key(), 1, !stateDirectories.isEmpty(), Map.of(), null, attempt),
                new ResourceVersions(step.key(), List.of(), List.of(), null));
    }

    private static Resumption resume(List<Entry> recorded, ScriptStep... steps) {
        return new Resumption("run", recorded, List.of(steps));
    }

    @Test
    void statementsMayBeAddedAroundTheRecordedOnes() {
        List<Entry> recorded =
                List.of(withoutJob(ddl("create"), State.FINISHED), batch(insert("a", "t"), State.STARTED));

        assertThat(resume(recorded, insert("new", "t"), ddl("create"), insert("a", "t"), ddl("drop"))
                        .entries())
                .isEqualTo(recorded);
    }

    @Test
    void aFinishedStatementCannotChangeUnlessItIsAQuery() {
        for (Entry finished : List.of(withoutJob(ddl("a"), State.FINISHED), batch(insert("a", "t"), State.FINISHED))) {
            assertThatThrownBy(resume(List.of(finished), insert("edited", "t"))::entries)
                    .hasMessageContainingAll("CANNOT_RESUME", "\"a\" is no longer as it was", "has finished");
        }
        assertThat(resume(List.of(withoutJob(query("a"), State.FINISHED), withoutJob(ddl("b"), State.FAILED)))
                        .entries())
                .isEmpty();
    }

    @Test
    void anEditedWriteTakesOverTheTokenAndVersionsOfTheOneThatWroteItsTables() {
        Entry stopped = streaming(insert("a", "t"), State.STOPPED);

        assertThat(resume(List.of(stopped), insert("other", "u"), insert("both", "t", "u"), insert("edited", "t"))
                        .entries())
                .containsExactly(Entry.of(
                        insert("edited", "t"), State.STOPPED, stopped.execution(), stopped.resourceVersions()));
    }

    @Test
    void editedWritesToOneTableArePairedInOrderAndNeverWithAnUnchangedOne() {
        List<Entry> recorded = List.of(
                streaming(insert("a", "t"), State.STOPPED),
                streaming(insert("b", "t"), State.STOPPED),
                streaming(insert("c", "t"), State.STOPPED));

        assertThat(resume(recorded, insert("c", "t"), insert("a2", "t"), insert("b2", "t"))
                        .entries())
                .extracting(Entry::key, entry -> entry.execution().token())
                .containsExactly(tuple("a2", "token of a"), tuple("b2", "token of b"), tuple("c", "token of c"));
    }

    @Test
    void aCrashedBatchJobCannotBeEditedButAFailedOneAndACrashedStreamCan() {
        ScriptStep before = insert("a", "t");
        ScriptStep edited = insert("edited", "t");

        assertThatThrownBy(resume(List.of(batch(before, State.STARTED)), edited)::entries)
                .hasMessageContaining("may have committed its rows just before");
        assertThat(resume(List.of(batch(before, State.FAILED)), edited).entries())
                .hasSize(1);
        assertThat(resume(List.of(streaming(before, State.STARTED)), edited).entries())
                .hasSize(1);
    }

    @Test
    void aWriteCanBeRemovedOnlyWhileItHasNoSavedState() {
        Resumption without = resume(List.of(streaming(insert("a", "t"), State.FAILED)), insert("other", "u"));
        assertThat(without.entries()).isEmpty();

        SavedStateFiles.checkpoint(state, 1);

        assertThatThrownBy(without::entries).hasMessageContaining("its saved state would be dropped");
    }

    @Test
    void aFailedStatementSetCanBeSplitOnlyIntoOverwrites() {
        List<Entry> set = List.of(batch(insert("set", "t", "u"), State.FAILED));

        assertThatThrownBy(resume(set, insert("part", "u"))::entries).hasMessageContaining("would get the rows twice");
        assertThat(resume(set, overwrite("part", "u"), insert("other", "v")).entries())
                .isEmpty();
    }

    @Test
    void aChangedScriptStartsOverOnlyIfNoRowsHaveBeenWritten() {
        Entry created = withoutJob(ddl("create"), State.FINISHED);
        Entry loaded = withoutJob(load("load"), State.FINISHED);

        assertThat(resume(List.of(created), ddl("edited")).hasNothingToKeep()).isTrue();
        assertThat(resume(List.of(created), ddl("create"), ddl("more")).hasNothingToKeep())
                .isFalse();
        assertThat(resume(List.of(created, batch(insert("a", "t"), State.FAILED)), ddl("edited"))
                        .hasNothingToKeep())
                .isFalse();
        assertThat(resume(List.of(created, loaded), ddl("edited"), load("load")).hasNothingToKeep())
                .isFalse();
        assertThat(resume(List.of(created, loaded), ddl("create"), load("other file"))
                        .hasNothingToKeep())
                .isTrue();
    }
}
