package dev.skep.server.monitor;

import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.batch.Staging;
import dev.skep.core.compact.Compactor;
import dev.skep.core.compact.MergeRunner;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.TableName;
import dev.skep.jobs.Caller;
import dev.skep.jobs.Secrets;
import dev.skep.ops.alert.Alerts;
import dev.skep.ops.alert.Channel;
import dev.skep.ops.alert.Notice;
import dev.skep.ops.alert.NoticeSender;
import dev.skep.ops.check.Check;
import dev.skep.ops.check.CheckPlan;
import dev.skep.ops.check.CheckResult;
import dev.skep.ops.check.CheckRound;
import dev.skep.ops.check.JobChecks;
import dev.skep.ops.check.RowRule;
import dev.skep.ops.check.TableChecks;
import dev.skep.ops.check.TableRule;
import dev.skep.ops.history.HistoryDatabase;
import dev.skep.ops.survey.CompactionBacklog;
import dev.skep.ops.survey.JobReading;
import dev.skep.ops.survey.LineageEdge;
import dev.skep.server.WrittenProgress;
import dev.skep.sql.error.ErrorReport;
import java.io.Writer;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.apache.flink.util.function.ThrowingRunnable;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the checks on schedule. Tables, jobs and queries have a lane each, so that one that hangs delays no other's alert. */
public final class Monitor implements AutoCloseable {
    static final ThreadFactory DAEMONS = BasicThreadFactory.builder()
            .daemon(true)
            .namingPattern("skep-monitor-%d")
            .build();

    private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);
    private static final Duration PAUSE = Duration.ofSeconds(10);
    private static final Duration FOR_QUIET_TABLES = Duration.ofSeconds(3);
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final Duration LONGEST_QUERY = Duration.ofMinutes(30);

    /** How the monitor reaches Hive and Flink. */
    public interface Reach {
        HiveSettings hive();

        List<JobReading> jobs();

        /** Stops the check's query once the console is interrupted. */
        CheckResult run(Check<RowRule> check, Caller own);
    }

    private final Reach reach;
    private final HistoryDatabase history;
    private final CheckPlan plan;
    private final Caller console;
    private final Alerts alerts;
    private final List<NoticeSender> couriers;
    private final List<CheckLoop> lanes = new ArrayList<>();
    private final Set<String> unkeptLanes = new HashSet<>();
    private final ScheduledExecutorService chores;
    private final ExecutorService compacting = Executors.newSingleThreadExecutor(DAEMONS);
    private volatile List<JobReading> jobs = List.of();
    private volatile Optional<Caller> query = Optional.empty();
    private @Nullable MetastoreConnection metastore;
    private @Nullable TableChecks tables;

    public Monitor(Reach reach, HistoryDatabase history, CheckPlan plan, List<Channel> channels, Caller console) {
        this.reach = reach;
        this.history = history;
        this.plan = plan;
        this.console = console;
        this.alerts = new Alerts(history, channels);
        this.couriers = channels.stream()
                .map(channel -> new NoticeSender(channel, history, Clock.systemUTC()))
                .toList();
        this.chores = Executors.newScheduledThreadPool(channels.size() + 2, DAEMONS);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The chores log their own failures.
    public void start(boolean requestsCompactions) {
        CheckLoop.Pace pace = new CheckLoop.Pace(PAUSE, PATIENCE, plan.sustain());
        open("the warehouse", pace, this::checkTables, fired -> {
            if (requestsCompactions
                    && fired.kind().equals(TableRule.COMPACTION)
                    && fired.status() == CheckResult.Status.FAIL) {
                compacting.execute(() -> logging(() -> requestAgain(TableName.parse(fired.subject(), "default"))));
            }
        });
        open("the jobs", pace, this::checkJobs, fired -> {});
        open(
                "the queries",
                new CheckLoop.Pace(Duration.ofSeconds(2), LONGEST_QUERY.plus(PATIENCE), plan.sustain()),
                this::checkRows,
                fired -> {});
        open("the alerts", pace, this::checkChannels, fired -> {});
        couriers.forEach(courier ->
                chores.scheduleWithFixedDelay(() -> logging(courier::deliver), 0, 200, TimeUnit.MILLISECONDS));
        chores.scheduleWithFixedDelay(() -> logging(history::forgetExpired), 0, 1, TimeUnit.HOURS);
    }

    private void open(String name, CheckLoop.Pace pace, Callable<CheckRound> work, Consumer<CheckResult> onAlert) {
        lanes.add(new CheckLoop(name, pace, work, round -> keep(name, round).forEach(onAlert)).start());
    }

    /** Returns the new alerts. With a full disk there can be none, which is an alert of its own. */
    private List<CheckResult> keep(String lane, CheckRound round) {
        try {
            List<CheckResult> fired = alerts.take(lane, round, System.currentTimeMillis());
            fired.forEach(result -> console.warn(result.check() + ": " + result.message()));
            noteHistory(lane, Optional.empty());
            return fired;
        } catch (SkepException e) {
            noteHistory(lane, Optional.of(ErrorReport.brief(e)));
            throw e;
        }
    }

    private synchronized void noteHistory(String lane, Optional<String> failure) {
        boolean before = unkeptLanes.isEmpty();
        failure.ifPresentOrElse(any -> unkeptLanes.add(lane), () -> unkeptLanes.remove(lane));
        if (before != unkeptLanes.isEmpty()) {
            Notice notice = new Notice(
                    UUID.randomUUID().toString(),
                    before,
                    "the history",
                    "monitor",
                    "",
                    failure.map(why -> why + ". No other alert can be raised.").orElse("it can be written again"),
                    System.currentTimeMillis());
            console.warn(notice.message());
            couriers.forEach(courier -> courier.sendUnkept(notice));
        }
    }

    private static void logging(ThrowingRunnable<InterruptedException> chore) {
        try {
            chore.run();
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException e) {
            LOG.warn("A chore has failed", e);
        }
    }

    /** As last seen. */
    public List<JobReading> jobs() {
        return jobs;
    }

    private CheckRound checkTables() {
        try {
            if (tables == null) {
                metastore = new MetastoreConnection(reach.hive());
                tables = new TableChecks(metastore, history, plan, Clock.systemUTC(), ErrorReport::brief);
            }
            return tables.next(check -> alerts.isDue(check, System.currentTimeMillis()), FOR_QUIET_TABLES);
        } catch (RuntimeException e) {
            // The embedded metastore is started again, perhaps at another port.
            Optional.ofNullable(metastore).ifPresent(MetastoreConnection::close);
            tables = null;
            throw e;
        }
    }

    private CheckRound checkJobs() {
        try {
            jobs = reach.jobs();
        } catch (RuntimeException e) {
            jobs = jobs.stream()
                    .map(job -> job.activity() == null
                            ? job
                            : new JobReading(
                                    job.name(),
                                    job.run(),
                                    job.id(),
                                    job.statement(),
                                    "unreachable",
                                    job.page(),
                                    job.time(),
                                    null))
                    .toList();
            throw e;
        }
        history.together(() -> jobs.forEach(job -> {
            job.sample().ifPresent(sample -> history.append(JobReading.SAMPLES, job.name(), job.time(), sample));
            LineageEdge.of(job).forEach(flow -> history.put(LineageEdge.KEPT, flow.toString(), flow));
        }));
        return JobChecks.of(jobs, plan);
    }

    /** The one that has waited longest. */
    private CheckRound checkRows() {
        return new CheckRound(
                plan.ofRows().stream()
                        .filter(check -> alerts.isDue(check, System.currentTimeMillis()))
                        .min(Comparator.comparing(check -> history.get(CheckResult.KEPT, check.name())
                                .map(CheckResult::time)
                                .orElse(0L)))
                        .map(check -> new CheckRound.Entry(run(check), check.sustain()))
                        .stream()
                        .toList(),
                last -> plan.ofRows().stream().anyMatch(check -> check.name().equals(last.check())));
    }

    private CheckResult run(Check<RowRule> check) {
        Caller own = new WrittenProgress(Writer.nullWriter());
        query = Optional.of(own);
        Future<?> limit = chores.schedule(own.interruption()::cancel, LONGEST_QUERY.toSeconds(), TimeUnit.SECONDS);
        try {
            return reach.run(check, own);
        } finally {
            limit.cancel(false);
            query = Optional.empty();
        }
    }

    /** The other channels hear of one that fails. */
    private CheckRound checkChannels() {
        return new CheckRound(
                couriers.stream()
                        .map(courier -> new CheckRound.Entry(
                                new CheckResult(
                                        courier.channel().toString(),
                                        "delivery",
                                        "",
                                        courier.trouble().isEmpty() ? CheckResult.Status.PASS : CheckResult.Status.FAIL,
                                        courier.trouble().map(Secrets::hide).orElse("no alert is waiting"),
                                        System.currentTimeMillis()),
                                Duration.ofMinutes(5)))
                        .toList(),
                any -> false);
    }

    private void requestAgain(TableName name) {
        HiveSettings hive = reach.hive();
        try (MetastoreConnection own = new MetastoreConnection(hive)) {
            HiveTable table = HiveTable.of(new Tables(own).get(name), own.version());
            CompactionBacklog backlog =
                    history.get(CompactionBacklog.LATEST, "").orElseThrow();
            try (Compactor compactor = new Compactor(
                    hive, table, new Path(Staging.besideTable(table).root()), MergeRunner.IN_THIS_THREAD)) {
                for (CompactionBacklog.Request request : backlog.of(name)) {
                    if (table.kind() == HiveTable.Kind.FULL_ACID && !request.merged()) {
                        console.progress("Requesting the compaction of " + request.target() + " again");
                        compactor.compact(
                                request.partition(),
                                request.major(),
                                Instant.now().plus(LONGEST_QUERY));
                    }
                }
            }
        } catch (SkepException e) {
            console.warn(ErrorReport.brief(e));
        }
    }

    @Override
    public void close() {
        lanes.forEach(CheckLoop::close);
        query.ifPresent(own -> own.interruption().cancel());
        for (Instant deadline = Instant.now().plusSeconds(10);
                query.isPresent() && Instant.now().isBefore(deadline); ) {
            LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
        }
        chores.shutdownNow();
        compacting.shutdownNow();
    }
}
