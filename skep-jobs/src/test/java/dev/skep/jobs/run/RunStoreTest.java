package dev.skep.jobs.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.core.HiveSettings;
import dev.skep.core.table.TableName;
import dev.skep.jobs.Target;
import dev.skep.jobs.run.MaterializedTableRun.Registration;
import dev.skep.jobs.run.Outcome.State;
import dev.skep.jobs.store.HomeRunFiles;
import dev.skep.jobs.store.SharedStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each machine has the project in a directory of its own, with its own home. */
class RunStoreTest {
    private static final Target CLUSTER = new Target("http://flink:8081");
    private static final String STATE = "file:///checkpoints/job";

    @TempDir
    Path root;

    private final List<String> said = new ArrayList<>();

    private RunStore home(String machine) throws IOException {
        return RunStore.inHome(Files.createDirectories(root.resolve(machine).resolve("runs")));
    }

    private EnvironmentOrigin origin(String machine) {
        return new EnvironmentOrigin(root.resolve(machine).resolve("skep.yaml").toString(), "production");
    }

    private Map<String, String> hive(String machine) {
        return Map.of("hive-conf-dir", root.resolve(machine).resolve("conf").toString());
    }

    private RunStore on(String machine) throws IOException {
        return on(machine, root.resolve("store"));
    }

    private RunStore on(String machine, Path place) throws IOException {
        String uri = "file://" + place;
        SharedStore store = new SharedStore(uri, () -> new SharedStore.Connection(uri, HiveSettings.empty()));
        return home(machine)
                .sharing(
                        new SharedRuns(store, origin(machine), hive(machine), Optional.of("file:///checkpoints"), true),
                        said::add);
    }

    private static RunRecord record(String id, Target target, State state, String checkpoints) {
        RunRecord.Execution execution = new RunRecord.Execution(
                "token", 1, true, Map.of(), null, new Attempt("job", target, false, List.of(checkpoints)));
        RunRecord.Entry entry = new RunRecord.Entry(
                "key", ScriptStep.Kind.WRITE, "INSERT", Set.of("t"), state, execution, Set.of(), ResourceVersions.NONE);
        return new RunRecord(RunRecord.FORMAT, id, state == State.FINISHED, List.of(entry), List.of(), null);
    }

    private static RunRecord running(String id) {
        return record(id, CLUSTER, State.STARTED, STATE);
    }

    private static void write(RunDirectory run, RunRecord record) {
        try (RunDirectory.Lock lock = run.lock()) {
            run.claimFor("production");
            run.write(record);
        }
    }

    @Test
    void aRunOnAClusterIsFoundFromAnyMachineAndOneOnTheEmbeddedFlinkIsNot() throws IOException {
        write(on("a").forCluster().run("clicks"), running("1"));
        write(on("a").run("trial"), record("2", Target.LOCAL, State.STARTED, STATE));

        assertThat(on("a").list()).extracting(RunDirectory::name).containsExactly("clicks", "trial");
        assertThat(on("a").homeOnly().list()).extracting(RunDirectory::name).containsExactly("trial");
        assertThat(on("b").list()).extracting(RunDirectory::name).containsExactly("clicks");
        assertThat(on("b").run("clicks").read()).contains(running("1"));
        try (RunDirectory.Lock lock = on("a").run("clicks").lock()) {
            assertThatThrownBy(on("b").run("clicks")::lock).hasMessageContaining("RUN_ACTIVE");
        }
    }

    @Test
    void aCommandThatLooksInAnotherStoreOrInNoneDoesNotStartTheRunAgain() throws IOException {
        write(on("a").forCluster().run("clicks"), running("1"));

        for (RunStore elsewhere :
                List.of(home("a"), on("a", root.resolve("new")).forCluster())) {
            assertThatThrownBy(elsewhere.run("clicks")::lock)
                    .hasMessageContainingAll("CANNOT_RESUME", "is kept in file://" + root.resolve("store"));
        }
        Files.move(root.resolve("store"), root.resolve("new"));
        assertThat(on("a", root.resolve("new")).run("clicks").read()).contains(running("1"));
    }

    @Test
    void aSharedRunBelongsToOneHomeWhileItIsOnThatHomesEmbeddedFlink() throws IOException {
        write(on("a").forCluster().run("clicks"), record("1", CLUSTER, State.STOPPED, STATE));
        write(on("b").run("clicks"), record("1", Target.LOCAL, State.STARTED, STATE));

        assertThat(on("b").listForEmbeddedFlink())
                .extracting(RunDirectory::name)
                .containsExactly("clicks");
        assertThat(on("a").list()).isEmpty();
        assertThatThrownBy(on("a").run("clicks")::lock).hasMessageContaining("embedded Flink of another home");

        write(on("b").run("clicks"), record("1", Target.LOCAL, State.STOPPED, STATE));
        assertThat(on("b").listForEmbeddedFlink()).isEmpty();
        write(on("a").run("clicks"), running("1"));
    }

    @Test
    void aHomesRunMovesWithAllItsFilesAndAnEarlierReleaseWouldRefuseWhatIsLeft() throws IOException {
        RunDirectory old = home("a").run("clicks");
        write(old, running("1"));
        try (RunDirectory.Lock lock = old.lock()) {
            old.setDetached(true);
            old.writeFile("script.json", "the script");
        }
        old.appendLog("started\n");

        on("a").migrate();

        RunDirectory moved = on("b").run("clicks");
        assertThat(moved.read()).contains(running("1"));
        assertThat(moved.isDetached()).isTrue();
        assertThat(moved.readFile("script.json")).contains("the script");
        assertThat(moved.readLog()).isEqualTo("started\n");
        assertThat(said).singleElement().asString().startsWith("Moved the run clicks");
        assertThat(old.readFile("script.json")).isEmpty();
        assertThatThrownBy(old::read).hasMessageContaining("FORMAT_TOO_NEW");
        assertThatThrownBy(old::lock).hasMessageContaining("is kept in");
    }

    @Test
    void aRunStaysWhileItIsInUseNeedsItsHomeOrIsAnotherEnvironments() throws IOException {
        RunStore home = home("a");
        write(home.run("embedded"), record("1", Target.LOCAL, State.STARTED, STATE));
        write(home.run("state"), record("2", CLUSTER, State.STOPPED, "file://" + home.home() + "/state/state/job"));
        write(home.run("staging"), running("3"));
        Files.writeString(home.home().resolve("staging/environment"), "staging");
        write(home.run("busy"), running("4"));

        try (RunDirectory.Lock lock = home.run("busy").lock()) {
            for (String name : List.of("embedded", "state", "staging", "busy")) {
                assertThat(on("a").forCluster().run(name).isShared()).as(name).isFalse();
            }
        }

        on("a").migrate();
        assertThat(on("b").list()).extracting(RunDirectory::name).containsExactly("busy");
    }

    @Test
    void afterACrashBeforeTheCopyOnlyTheNextTryCanUseTheRun() throws IOException {
        write(home("a").run("clicks"), running("1"));
        new SharedPointer("file://" + root.resolve("store"), origin("a"), "abc", false)
                .writeTo(new HomeRunFiles(home("a").home().resolve("clicks")));

        assertThatThrownBy(home("a").run("clicks")::lock).hasMessageContaining("CANNOT_RESUME");
        assertThat(home("a").list()).isEmpty();
        assertThat(on("a").run("clicks").isShared()).isTrue();
        assertThat(on("b").run("clicks").read()).contains(running("1"));
    }

    @Test
    void afterACrashBehindTheCopyTheOldRecordDoesNotReplaceWhatOthersHaveDoneSince() throws IOException {
        write(home("a").run("clicks"), running("1"));
        Path file = home("a").home().resolve("clicks/run.json");
        String before = Files.readString(file);
        on("a").migrate();
        Files.writeString(file, before);
        write(on("b").run("clicks"), record("1", CLUSTER, State.FINISHED, STATE));
        write(home("c").run("clicks"), record("2", CLUSTER, State.FINISHED, STATE));
        on("c").migrate();

        assertThat(on("a").run("clicks").read()).contains(record("1", CLUSTER, State.FINISHED, STATE));
        assertThat(file).content().isNotEqualTo(before);
    }

    @Test
    void ofTwoHomesWithUnfinishedRunsOfOneNameTheSecondKeepsItsOwn() throws IOException {
        write(home("a").run("clicks"), running("of a"));
        write(home("b").run("clicks"), running("of b"));

        on("a").migrate();
        on("b").migrate();

        assertThat(said).last().asString().contains("warning", "has another run called clicks");
        assertThat(on("b").forCluster().run("clicks").read()).contains(running("of b"));
        assertThat(on("b").sharedOnly().run("clicks").read()).contains(running("of a"));
        write(on("b").sharedOnly().run("clicks"), running("of a, resumed"));
        write(on("b").run("clicks"), running("of b, resumed"));
        assertThat(on("c").run("clicks").read()).contains(running("of a, resumed"));
    }

    @Test
    void aNameThatWasTakenDuringACrashGivesTheHomeItsRunBack() throws IOException {
        write(home("a").run("clicks"), running("of a"));
        new SharedPointer("file://" + root.resolve("store"), origin("a"), "abc", false)
                .writeTo(new HomeRunFiles(home("a").home().resolve("clicks")));
        write(on("b").forCluster().run("clicks"), running("of b"));

        RunDirectory own = on("a").run("clicks");

        assertThat(own.read()).contains(running("of a"));
        own.lock().close();
        assertThat(on("c").run("clicks").read()).contains(running("of b"));
    }

    @Test
    void anUnfinishedRunTakesTheNameOfAFinishedOne() throws IOException {
        write(home("a").run("nightly"), record("of a", CLUSTER, State.FINISHED, STATE));
        write(home("b").run("nightly"), running("of b"));

        on("a").migrate();
        on("b").migrate();

        assertThat(on("a").run("nightly").read()).contains(running("of b"));
    }

    @Test
    void anotherMachineSeesAMaterializedTableWithItsOwnPaths() throws IOException {
        TableName table = new TableName("shop", "sales");
        RunDirectory old = home("a").run("materialized-shop.sales");
        try (RunDirectory.Lock lock = old.lock()) {
            old.setRegistration(Optional.of(
                    """
                    {"formatVersion": 1, "value": {"table": {"database": "shop", "table": "sales"}, "definition": "1",
                     "hive": {"hive-conf-dir": "%s"}, "target": "", "environment": {"file": "%s", "name": "production"}}}""".formatted(hive("a").get("hive-conf-dir"), origin("a").file())));
        }

        on("a").migrate();
        FileUtils.deleteDirectory(root.resolve("a").toFile());

        assertThat(MaterializedTableRun.registrations(on("deeper/b")))
                .containsExactly(new Registration(table, "1", hive("deeper/b"), "", origin("deeper/b")));
    }

    @Test
    void anotherProjectsRunStaysThoughItsEnvironmentHasTheSameName() throws IOException {
        Path other = Files.createDirectories(root.resolve("other"));
        Files.createFile(other.resolve("skep.yaml"));
        for (Path project : List.of(other, root.resolve("a"))) {
            ScriptIdentity script = new ScriptIdentity("job.sql", project.toString(), "");
            write(
                    home("a").run(project.getFileName().toString()),
                    new RunRecord(RunRecord.FORMAT, "1", false, running("1").entries(), List.of(), script));
        }
        write(home("a").run("older"), record("2", CLUSTER, State.STARTED, "file:///elsewhere/job"));

        on("a").migrate();

        assertThat(on("a").forCluster().run("other").isShared()).isFalse();
        assertThat(on("b").list()).extracting(RunDirectory::name).containsExactly("a");
    }

    @Test
    void anotherMachinesScriptOfTheSameNameCannotDropARun() throws IOException {
        RunDirectory run = on("a").forCluster().run("ingest");
        write(run, running("1"));
        ScriptIdentity owner = new ScriptIdentity("/on/another/machine/ingest.sql", "/on/another/machine", "theirs");
        RunJournal.Request fresh = new RunJournal.Request(
                "production", root.resolve("ingest.sql"), root, false, false, RunJournal.StartMode.FRESH, false);
        List<ScriptStep> steps = List.of(TestStep.insert("unrelated", "another table"));

        assertThatThrownBy(() -> ScriptIdentity.of(fresh, steps)
                        .requireOwn(run, owner, running("1").entries(), steps, fresh))
                .hasMessageContaining("RUN_NAME_TAKEN");
    }

    @Test
    void aServerIsGivenNoFinishedRunAndADamagedOneHidesNoOther() throws IOException {
        for (String name : List.of("damaged", "running")) {
            write(on("a").forCluster().run(name), running(name));
        }
        write(on("a").forCluster().run("finished"), record("1", CLUSTER, State.FINISHED, STATE));
        Files.writeString(root.resolve("store/runs/damaged/files.9.ab.0"), "{");

        assertThat(on("b").sharedOnly().list()).extracting(RunDirectory::name).containsExactly("damaged", "running");
    }

    /** Users' stores hold runs in this form: if this fails, migrate them. */
    @Test
    void aStoreOfTheFirstFormatOpensWhole() throws IOException {
        FileUtils.copyDirectory(
                Path.of("src", "test", "resources", "stored", "shared-runs-v1").toFile(),
                root.resolve("store").toFile());

        RunDirectory run = on("a").list().get(0);

        run.lock().close();
        assertThat(run.read()).contains(running("1"));
        assertThat(run.readLog()).isEqualTo("started\n");
    }
}
