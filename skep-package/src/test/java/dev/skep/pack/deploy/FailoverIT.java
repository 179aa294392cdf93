package dev.skep.pack.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.skep.pack.Program;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Machines that share only a skep.yaml, a Hive, a standalone Flink and its checkpoint directory. Each has the project in
 * another directory, with a home of its own. Numbers arrive in files all the time, also while nothing reads them.
 */
class FailoverIT {
    private static final String ACTIVE = "This server is active";
    private static final String STANDBY = "This server is a standby";
    private static final int ROWS_PER_FILE = 10;

    private static TestHive hive;

    @TempDir
    Path root;

    private final List<Program> programs = new ArrayList<>();
    private final ScheduledExecutorService feed = Executors.newSingleThreadScheduledExecutor();
    private final AtomicInteger fed = new AtomicInteger();
    private TestFlink flink;
    private String numbers;
    private String copies;

    @BeforeAll
    static void startHive() {
        hive = TestHive.start(HiveRelease.HIVE_4_0, Map.of());
    }

    @AfterAll
    static void stopHive() {
        hive.close();
    }

    @BeforeEach
    void start() throws IOException {
        String database = hive.newDatabase();
        numbers = database + ".numbers";
        copies = database + ".copies";
        hive.execute("CREATE TABLE " + numbers + " (n INT) STORED AS ORC TBLPROPERTIES ('transactional' = 'true')");
        flink = new TestFlink(Files.createDirectory(root.resolve("flink")), Map.of(), Map.of());
        Files.createDirectory(root.resolve("arrivals"));
        var unused = feed.scheduleWithFixedDelay(this::arrive, 0, 500, TimeUnit.MILLISECONDS);
    }

    @AfterEach
    void stop() throws InterruptedException {
        stopFeed();
        for (Program program : programs) {
            program.process().destroyForcibly().waitFor();
        }
        flink.close();
    }

    private void arrive() {
        int first = fed.get() + 1;
        try {
            Path draft = Files.writeString(
                    root.resolve("draft"),
                    IntStream.range(first, first + ROWS_PER_FILE)
                            .mapToObj("{\"n\": %d}\n"::formatted)
                            .collect(Collectors.joining()));
            Files.move(draft, root.resolve("arrivals/" + first + ".json"));
            fed.addAndGet(ROWS_PER_FILE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void stopFeed() throws InterruptedException {
        feed.shutdown();
        assertThat(feed.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
    }

    private Project machine(String name) throws IOException {
        return machine(name, flink.address(), "");
    }

    private Project machine(String name, String target, String more) throws IOException {
        Path directory = Files.createDirectories(root.resolve(name));
        FileUtils.copyDirectory(
                hive.confDir().toFile(), directory.resolve("conf").toFile());
        return new Project(directory, """
                hive:
                  conf-dir: conf
                target: %s
                checkpoints: %s
                flink:
                  parallelism.default: 1
                %s
                """.formatted(target, root.resolve("checkpoints"), more), Map.of());
    }

    private String script(Project project) throws IOException {
        return project.write("numbers.sql", """
                SET 'execution.checkpointing.interval' = '2 s';
                CREATE TEMPORARY TABLE arrivals (n INT) WITH (
                  'connector' = 'filesystem', 'path' = '%s', 'format' = 'json', 'source.monitor-interval' = '1 s');
                INSERT INTO %s SELECT n FROM arrivals;""".formatted(root.resolve("arrivals"), numbers));
    }

    private Program serve(Project project, String role) {
        Program server = project.skep("serve", "--port=0");
        programs.add(server);
        return server.awaitProgress(role);
    }

    private void startStreams(Project project) throws IOException {
        project.skep("run", script(project), "--detach").succeeds();
        project.query("CREATE MATERIALIZED TABLE %s FRESHNESS = INTERVAL '2' SECOND AS SELECT n FROM %s"
                .formatted(copies, numbers));
        awaitRowsAfter(0, copies);
    }

    private static void until(Callable<Boolean> condition) {
        await().atMost(Program.PATIENCE).pollInterval(Duration.ofSeconds(2)).until(condition);
    }

    private static void awaitRowsAfter(int number, String table) {
        until(() -> Project.numbersIn(hive, table).stream().anyMatch(found -> found > number));
    }

    private void assertEachRowOnceIn(String... tables) throws InterruptedException {
        stopFeed();
        for (String table : tables) {
            until(() -> Project.numbersIn(hive, table).contains(fed.get()));
            until(() -> Project.numbersIn(hive, table).size() >= fed.get());
            Project.assertCounted(hive, table, fed.get());
        }
    }

    private String askFlink(String path) throws IOException {
        try (InputStream reply = URI.create(flink.address() + path).toURL().openStream()) {
            return new String(reply.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    /** Of every job that Flink has been given since it started. */
    private List<String> statesOfJobs() throws IOException {
        return Pattern.compile("\"status\":\"(\\w+)\"")
                .matcher(askFlink("/jobs"))
                .results()
                .map(status -> status.group(1))
                .toList();
    }

    private void signal(String name, Program program) {
        Program.start(
                        root,
                        Map.of(),
                        List.of(
                                "bash",
                                "-c",
                                "kill -" + name + " " + program.process().pid()))
                .succeeds();
    }

    @Test
    void theStandbyResumesEveryStreamAfterTheActiveServerItsHomeAndFlinkAreGone() throws Exception {
        Project first = machine("first");
        Project second = machine("elsewhere/second");
        Program active = serve(first, ACTIVE);
        Program standby = serve(second, STANDBY);
        startStreams(first);

        long killed = System.nanoTime();
        active.process().destroyForcibly().waitFor();
        FileUtils.deleteDirectory(first.directory().toFile());
        flink.close();
        int beforeOutage = fed.get() + ROWS_PER_FILE;
        flink.startEmpty();

        // Such a row has passed through both streams.
        awaitRowsAfter(beforeOutage, copies);
        Duration outage = Duration.ofNanos(System.nanoTime() - killed);
        System.out.printf("After kill -9 of the server and of Flink, new rows came in %d s.%n", outage.toSeconds());
        assertThat(standby.err()).contains(ACTIVE);
        assertEachRowOnceIn(numbers, copies);
        assertThat(statesOfJobs()).containsExactly("RUNNING", "RUNNING");
        assertThat(outage).isLessThan(Duration.ofMinutes(2));
    }

    @Test
    void aPausedServerThatWakesAfterTheTakeoverStartsNothing() throws Exception {
        Project first = machine("first");
        Program paused = serve(first, ACTIVE);
        Program standby = serve(machine("second"), STANDBY);
        startStreams(first);

        long stopped = System.nanoTime();
        signal("STOP", paused);
        flink.close();
        int beforeOutage = fed.get() + ROWS_PER_FILE;
        flink.startEmpty();
        standby.awaitProgress(ACTIVE);
        awaitRowsAfter(beforeOutage, copies);
        System.out.printf(
                "After kill -STOP of the server and kill -9 of Flink, new rows came in %d s.%n",
                Duration.ofNanos(System.nanoTime() - stopped).toSeconds());

        signal("CONT", paused);
        paused.awaitProgress(STANDBY);
        awaitRowsAfter(fed.get(), copies);

        assertEachRowOnceIn(numbers, copies);
        assertThat(statesOfJobs()).containsExactly("RUNNING", "RUNNING");
    }

    @Test
    void aJobThatReachesFlinkAfterAnotherMachineHasTakenItsRunOverNeverStarts() throws Exception {
        try (SlowRoute route = new SlowRoute(flink.address())) {
            Project first = machine("first", route.address(), "");
            Project second = machine("second", route.address(), "");
            Program late = first.skep("run", script(first), "--detach");
            programs.add(late);
            until(() -> route.holdsSubmission() || !late.process().isAlive());
            assertThat(route.holdsSubmission()).as(late::err).isTrue();
            signal("STOP", late);

            second.skep("run", script(second), "--detach").succeeds();
            assertThat(route.deliver()).isEqualTo(202);

            until(() -> statesOfJobs().stream().allMatch(List.of("RUNNING", "FAILED")::contains));
            assertThat(statesOfJobs()).containsExactlyInAnyOrder("RUNNING", "FAILED");
            assertThat(flink.processes.get(0).log()).contains("another process has taken over its run");
            assertEachRowOnceIn(numbers);
        }
    }

    @Test
    void aPausedCommandThatWakesAfterTheTakeoverLeavesTheJobToItsNewOwner() throws Exception {
        Project first = machine("first");
        Project second = machine("second");
        Program paused = first.skep("run", script(first));
        programs.add(paused);
        paused.awaitProgress("running, checkpoints");
        assertThat(second.skep("run", script(second)).fails()).contains("RUN_ACTIVE");

        signal("STOP", paused);
        Program successor = second.skep("run", script(second));
        programs.add(successor);
        successor.awaitProgress("reattached");
        signal("CONT", paused);

        assertThat(paused.fails()).contains("LOCK_LOST");
        assertEachRowOnceIn(numbers);
        assertThat(statesOfJobs()).containsExactly("RUNNING");
        first.skep("stop", "numbers").succeeds();
        assertThat(successor.succeeds().err()).contains("stopped with the savepoint");
    }

    @Test
    void aRunningStreamMovesOutOfItsHomeAndAnotherMachineStopsAndResumesIt() throws Exception {
        Project before = machine("first", flink.address(), "runs: home");
        Project second = machine("second");
        before.skep("run", script(before), "--detach").succeeds();
        awaitRowsAfter(0, numbers);

        assertThat(machine("first").skep("jobs").succeeds().err()).contains("Moved the run numbers");
        FileUtils.deleteDirectory(before.directory().toFile());

        assertThat(second.jobs()).containsExactly("numbers\trunning");
        assertThat(second.skep("stop", "numbers").succeeds().err()).contains("stopped with the savepoint");
        second.skep("start", "numbers").succeeds();
        awaitRowsAfter(fed.get(), numbers);
        assertThat(second.skep("logs", "numbers").succeeds().out()).contains("savepoint-");
        assertEachRowOnceIn(numbers);

        flink.close();
        Program inOutage = second.skep("jobs", "--format=tsv");
        assertThat(inOutage.fails()).contains("FLINK_UNREACHABLE");
        assertThat(inOutage.out()).contains("numbers\tunreachable");
    }
}
