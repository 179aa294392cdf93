package dev.skep.bench.faults;

import dev.skep.core.HiveSettings;
import dev.skep.core.batch.CommitStep;
import dev.skep.core.concurrent.Pause;
import dev.skep.core.table.TableName;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.MetastoreProxy;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a job, Hive and two readers at work on one table, and strikes with one fault after another. */
final class FaultRun {
    private static final Logger LOG = LoggerFactory.getLogger(FaultRun.class);

    /** Whatever takes longer has hung, which fails the run. */
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    private static final Duration TRANSACTION_TIMEOUT = Duration.ofSeconds(15);
    /** What the doctor asks of Hive 4. Without it, Hive's own statements can pass over a partition. */
    static final Map<String, String> SAFE_CLEANER =
            Map.of("metastore.compactor.clean.aborts.using.cleaner", "false", "hive.fetch.task.conversion", "none");

    /** For its estimate Hive lists even the files that no query reads, and fails the query if one goes just then. */
    static final Map<String, String> NO_SIZE_ESTIMATE = Map.of("hive.stats.estimate", "false");

    private static final Map<String, String> IMPATIENT = Map.of(
            "hive.txn.timeout", TRANSACTION_TIMEOUT.toSeconds() + "s",
            "hive.compactor.check.interval", "20s",
            "hive.compactor.abortedtxn.threshold", "0",
            "hive.compactor.worker.timeout", "60s",
            "hive.timedout.txn.reaper.start", "1s",
            "hive.timedout.txn.reaper.interval", "2s",
            "hive.lock.sleep.between.retries", "1s",
            "metastore.acid.housekeeper.interval", "2s",
            "metastore.acid.txn.cleaner.interval", "2s");

    private final TestHive hive;
    private final MetastoreProxy proxy;
    private final FlinkCluster flink;
    private final Gate gate;

    private FaultRun(TestHive hive, MetastoreProxy proxy, FlinkCluster flink, Gate gate) {
        this.hive = hive;
        this.proxy = proxy;
        this.flink = flink;
        this.gate = gate;
    }

    /** The directory takes the logs and the job's state. */
    static Report run(
            HiveRelease release,
            List<Fault> plan,
            boolean marker,
            Workload workload,
            Path directory,
            Consumer<String> progress)
            throws IOException {
        Gate gate = new Gate();
        Map<String, String> settings = new TreeMap<>(IMPATIENT);
        settings.putAll(SAFE_CLEANER);
        settings.putAll(NO_SIZE_ESTIMATE);
        try (TestHive hive = TestHive.start(release, settings);
                MetastoreProxy proxy = new MetastoreProxy(hive);
                Processes processes = new Processes(directory)) {
            FlinkCluster flink = new FlinkCluster(processes, gate, directory);
            FaultRun run = new FaultRun(hive, proxy, flink, gate);
            List<Sighting> sightings = new CopyOnWriteArrayList<>();
            HiveUser user = new HiveUser(hive, workload.lag, sightings::add);
            SkepReader reader =
                    new SkepReader(HiveSettings.ofMetastore(hive.metastoreUri()), new TableName("default", "numbers"));
            Job job = new Job(processes, flink, directory, proxy.uri(), workload);
            until("Flink to start", flink::isListening);
            job.requireDoctorsPass(hive.confDir());
            List<Fault> struck = new ArrayList<>();
            try (Repeating supervisor = new Repeating(Duration.ofMillis(500), job::keepRunning);
                    Repeating inHive = new Repeating(Duration.ofSeconds(5), user::next);
                    Repeating inSkep = new Repeating(Duration.ofSeconds(2), () -> sightings.add(reader.look()))) {
                run.awaitCommits(2);
                if (!marker) {
                    run.loseAMarker();
                }
                for (Fault fault : plan) {
                    run.awaitCommits(fault.calm());
                    run.strike(fault);
                    struck.add(fault);
                    progress.accept("%d/%d %s".formatted(struck.size(), plan.size(), fault));
                }
                until("Hive to change the table", () -> user.writes() >= 2);
                run.awaitCommits(3);
            }
            job.stop();
            while (user.isInDoubt()) {
                user.next();
            }
            List<Long> boundaries = job.boundaries();
            Model model = user.model(boundaries.get(boundaries.size() - 1));
            return new Report(
                    struck,
                    gate.commits(),
                    user.writes(),
                    user.compactions(),
                    List.copyOf(sightings),
                    Set.copyOf(boundaries),
                    new TreeMap<>(Map.of("Hive", model.compare(user.rows()), "Skep", model.compare(reader.rows()))));
        }
    }

    /** A fault lands while the committer is held, and is mended after it has been let go. */
    private void strike(Fault fault) {
        Optional<Gate.Hold> hold = fault.step().map(gate::holdAt);
        if (hold.isPresent()) {
            until("a commit to reach " + hold.get().step(), hold.get().reached()::isDone);
        } else {
            Pause.of(fault.time());
        }
        LOG.info("Striking: {}", fault);
        Runnable mend = inflict(fault, flink.taskManager());
        hold.ifPresent(held -> held.release().complete(null));
        mend.run();
    }

    /** Takes one commit out of the ledger behind its committer's back, so that the restore makes it again. */
    private void loseAMarker() throws IOException {
        Gate.Hold hold = gate.holdAt(CommitStep.COMMITTED);
        until("a commit", hold.reached()::isDone);
        Processes.kill(flink.taskManager());
        hold.release().complete(null);
        try (Stream<Path> ledger = Files.walk(hive.warehouse().resolve("skep_sys.db"), 2)) {
            PathUtils.deleteDirectory(
                    ledger.filter(path -> path.getFileName().toString().startsWith("delta_"))
                            .max(Comparator.naturalOrder())
                            .orElseThrow());
        }
        // With the attempt on record, the restore would take its rows back first.
        try (Stream<Path> staging = Files.walk(hive.warehouse().resolve("_skep_staging"), 3)) {
            Files.delete(staging.filter(path -> path.toString().endsWith(".committing"))
                    .findFirst()
                    .orElseThrow());
        }
        flink.replaceTaskManager();
    }

    private Runnable inflict(Fault fault, Process taskManager) {
        return switch (fault.kind()) {
            case KILL_TASK_MANAGER -> {
                Processes.kill(taskManager);
                yield flink::replaceTaskManager;
            }
            case KILL_JOB_MANAGER -> {
                flink.killJobManager();
                yield () -> {};
            }
            case KILL_METASTORE -> {
                hive.killMetastore();
                yield hive::startMetastore;
            }
            case FREEZE_TASK_MANAGER -> {
                Processes.signal(taskManager, "STOP");
                yield () -> {
                    flink.replaceTaskManager();
                    awaitCommits(2);
                    Processes.signal(taskManager, "CONT");
                    Pause.of(Duration.ofSeconds(3));
                    Processes.kill(taskManager);
                };
            }
            case CUT_CONNECTIONS -> cutFor(fault.time());
            case LONG_OUTAGE -> cutFor(TRANSACTION_TIMEOUT.plusSeconds(5).plus(fault.time()));
            case LOSE_REPLY -> {
                proxy.loseReplyTo(fault.call());
                yield () -> until("a reply to be lost", proxy::hasLostTheReply);
            }
        };
    }

    private Runnable cutFor(Duration time) {
        proxy.cut();
        return () -> {
            Pause.of(time);
            proxy.mend();
        };
    }

    private void awaitCommits(int count) {
        long goal = gate.commits() + count;
        until("the job to commit", () -> gate.commits() >= goal);
    }

    static void until(String event, BooleanSupplier hasHappened) {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (!hasHappened.getAsBoolean()) {
            if (Instant.now().isAfter(deadline)) {
                throw new IllegalStateException("Gave up waiting for " + event);
            }
            Pause.of(Duration.ofMillis(20));
        }
    }
}
