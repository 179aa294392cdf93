package dev.skep.jobs.run;

import static dev.skep.jobs.run.TestStep.ddl;
import static dev.skep.jobs.run.TestStep.insert;
import static dev.skep.jobs.run.TestStep.query;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScriptIdentityTest {
    /** Run records hold the digest. If it changes, a copy of a script is refused as another script. */
    @Test
    void aScriptIsKnownByItsPlainPathsAndTheKeysOfItsLastingStatements() {
        RunJournal.Request request = new RunJournal.Request(
                "",
                Path.of("/project/old/../job.sql"),
                Path.of("/project/."),
                false,
                false,
                RunJournal.StartMode.CHECKED,
                false);

        assertThat(ScriptIdentity.of(request, List.of(ddl("create"), query("select"), insert("a", "t"))))
                .isEqualTo(new ScriptIdentity("/project/job.sql", "/project", "b96833cf-ac8c-3302-a7b7-65069600be14"));
    }
}
