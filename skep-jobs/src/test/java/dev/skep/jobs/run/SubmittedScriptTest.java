package dev.skep.jobs.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SubmittedScriptTest {
    @TempDir
    Path runs;

    @Test
    void refusedTextIsDeletedUnlessItIsTheRunsOwn() throws IOException {
        SubmittedScript own = SubmittedScript.write(RunStore.inHome(runs), "job", "SELECT 1");
        RunDirectory directory = RunStore.inHome(runs).run("job");
        ScriptIdentity script = new ScriptIdentity(own.file().toString(), "", "");
        try (RunDirectory.Lock lock = directory.lock()) {
            directory.write(new RunRecord(RunRecord.FORMAT, "id", false, List.of(), List.of(), script));
        }
        SubmittedScript refused = SubmittedScript.write(RunStore.inHome(runs), "job", "SELECT 2");

        refused.failed();
        assertThat(refused.file().getParent()).doesNotExist();

        SubmittedScript.write(RunStore.inHome(runs), "job", "SELECT 1").failed();
        assertThat(own.file()).hasContent("SELECT 1");
    }

    @Test
    void startDeletesTheOlderTextsOfThatNameOnly() throws IOException {
        SubmittedScript older = SubmittedScript.write(RunStore.inHome(runs), "job", "SELECT 1");
        SubmittedScript other = SubmittedScript.write(RunStore.inHome(runs), "other", "SELECT 1");
        SubmittedScript newer = SubmittedScript.write(RunStore.inHome(runs), "job", "SELECT 2");

        newer.started();

        assertThat(older.file()).doesNotExist();
        assertThat(other.file()).exists();
        assertThat(newer.file()).exists();
    }

    @Test
    void onlyItsOwnerCanReachAText() throws IOException {
        SubmittedScript.write(RunStore.inHome(runs), "job", "SELECT 1");

        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(runs.resolve(".scripts"))))
                .isEqualTo("rwx------");
    }
}
