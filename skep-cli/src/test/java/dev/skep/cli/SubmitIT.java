package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.skep.cli.output.Console;
import dev.skep.cli.output.Format;
import dev.skep.cli.output.Printer;
import dev.skep.core.ErrorCode;
import dev.skep.jobs.Interruption;
import dev.skep.local.Home;
import dev.skep.server.web.Actions;
import dev.skep.server.web.ConsoleActions;
import dev.skep.sql.error.Diagnosis;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the console's "Submit as job" does about a run that has the name already. */
@Tag("long")
class SubmitIT extends WithHome {
    private static final String ENDLESS = """
            CREATE TEMPORARY TABLE numbers (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '1');
            CREATE TEMPORARY TABLE %1$s (n INT) WITH ('connector' = 'blackhole');
            INSERT INTO %1$s SELECT n FROM numbers %2$s""";

    private String log() {
        return skep("logs", name).succeeds().out();
    }

    private String submit(String table, String filter) {
        return submit(name, new Actions.Script(ENDLESS.formatted(table, filter), true, false));
    }

    /** Returns what the console shows. */
    private String submit(String run, Actions.Script script) {
        StringWriter shown = new StringWriter();
        Console console = new Console(
                InputStream.nullInputStream(),
                shown,
                new PrintWriter(shown),
                false,
                directory,
                ENVIRONMENT,
                new Interruption());
        try (CommandContext context = new CommandContext(
                        Home.open(HOME), Optional.empty(), console, new Printer(shown, Format.TSV, false));
                ConsoleActions actions = new ConsoleActions(context.workspace(), new SessionOptions().config())) {
            actions.submit(run, script, console);
        }
        return shown.toString();
    }

    @Test
    void otherTextLeavesTheRunItsScriptAndAnEditResumesIt() throws IOException {
        assertThat(submit("mine", "")).contains("Detached");
        assertThatThrownBy(() -> submit("other", "")).hasMessageContaining("RUN_NAME_TAKEN");
        assertThat(log()).contains("INSERT INTO mine: started");
        skep("stop", name).succeeds();

        assertThatThrownBy(() -> submit("other", "")).hasMessageContainingAll("RUN_NAME_TAKEN", "INSERT INTO mine");

        assertThatThrownBy(() -> submit("mine", "WHERE WHERE"))
                .extracting(Diagnosis::of)
                .satisfies(found -> {
                    assertThat(found.code()).isEqualTo(ErrorCode.INVALID_SQL);
                    assertThat(found.location().line()).isEqualTo(3);
                });

        assertThat(log())
                .contains("INSERT INTO mine: started", "error[INVALID_SQL]")
                .doesNotContain("RUN_NAME_TAKEN");
        assertThat(skep("start", name).succeeds().err()).contains("INSERT INTO mine: started", "/savepoint-");
        skep("stop", name).succeeds();
        assertThat(submit("mine", "WHERE n > 0")).contains("Resuming", "/savepoint-");
        try (Stream<Path> files = Files.walk(HOME.resolve("runs/.scripts"))) {
            assertThat(files.filter(file -> file.endsWith(name + ".sql")).toList())
                    .singleElement()
                    .satisfies(file -> assertThat(file).content().contains("WHERE n > 0"));
        }
        skep("stop", name).succeeds();
    }

    @Test
    void aJobThatRunsWithoutItsCommandKeepsItsLog() throws IOException {
        skep("run", script(ENDLESS.formatted("mine", "")), "--detach").succeeds();
        String earlier = log();

        assertThatThrownBy(() -> submit("other", "")).hasMessageContaining("RUN_");

        assertThat(log()).isEqualTo(earlier);
        assertThat(skep("jobs", "--format=tsv").lines()).anyMatch(job -> job.startsWith(name + "\trunning"));
        skep("stop", name).succeeds();
    }

    @Test
    void aBatchJobGetsNoAdviceToSubmitItAgain() {
        String shown = submit(
                name,
                new Actions.Script(
                        "CREATE TABLE %1$s (n INT); INSERT INTO %1$s VALUES (1)".formatted(name), false, false));

        assertThat(shown).contains("started as job").doesNotContain("again", "resume");
        await().atMost(Invocation.PATIENCE)
                .untilAsserted(() -> assertThat(log()).contains("finished"));
    }
}
