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

/** Runs the checks on schedule. Tables, jobs and queries have a loop each, so a loop that hangs delays no other's alerts. */
public final class Monitor implements AutoCloseable {
    static final ThreadFactory DAEMONS = BasicThreadFactory.builder()
            .daemon(true)
            .namingPattern("skep-monitor-%d")
            .build();

    private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);
    private static final Duration PAUSE = Duration.ofSeconds(10);
    private static final Duration FOR_QUIET_TABLES = Duration.ofSeconds(3);
    private static final Duration ROUND_TIMEOUT = Duration.ofMinutes(3);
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
    private final List<NoticeSender> senders;
    private final List<CheckLoop> loops = new ArrayList<>();
    private final Set<String> unsavedLoops = new HashSet<>();
    private final ScheduledExecutorService background;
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
        this.senders = channels.stream()
                .map(channel -> new NoticeSender(channel, history, Clock.systemUTC()))
                .toList();
        this.background = Executors.newScheduledThreadPool(channels.size() + 2, DAEMONS);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The tasks log their own failures.
    public void start(boolean requestsCompactions) {
        CheckLoop.Pace pace = new CheckLoop.Pace(PAUSE, ROUND_TIMEOUT, plan.sustain());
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
                new CheckLoop.Pace(Duration.ofSeconds(2), LONGEST_QUERY.plus(ROUND_TIMEOUT), plan.sustain()),
                this::checkRows,
                fired -> {});
        open("the alerts", pace, this::checkChannels, fired -> {});
        senders.forEach(sender ->
                background.scheduleWithFixedDelay(() -> logging(sender::deliver), 0, 200, TimeUnit.MILLISECONDS));
        background.scheduleWithFixedDelay(() -> logging(history::forgetExpired), 0, 1, TimeUnit.HOURS);
    }

    private void open(String name, CheckLoop.Pace pace, Callable<CheckRound> work, Consumer<CheckResult> onAlert) {
        loops.add(new CheckLoop(name, pace, work, round -> save(name, round).forEach(onAlert)).start());
    }

    /** Saves a round, and returns the new alerts. If the database cannot be written, that is an alert of its own. */
    private List<CheckResult> save(String loop, CheckRound round) {
        try {
            List<CheckResult> fired = alerts.take(loop, round, System.currentTimeMillis());
            fired.forEach(result -> console.warn(result.check() + ": " + result.message()));
            noteHistory(loop, Optional.empty());
            return fired;
        } catch (SkepException e) {
            noteHistory(loop, Optional.of(ErrorReport.brief(e)));
            throw e;
        }
    }

    private synchronized void noteHistory(String loop, Optional<String> failure) {
        boolean before = unsavedLoops.isEmpty();
        failure.ifPresentOrElse(any -> unsavedLoops.add(loop), () -> unsavedLoops.remove(loop));
        if (before != unsavedLoops.isEmpty()) {
            Notice notice = new Notice(
                    UUID.randomUUID().toString(),
                    before,
                    "the history",
                    "monitor",
                    "",
                    failure.map(why -> why + ". No other alert can be raised.").orElse("it can be written again"),
                    System.currentTimeMillis());
            console.warn(notice.message());
            senders.forEach(sender -> sender.sendUnsaved(notice));
        }
    }

    private static void logging(ThrowingRunnable<InterruptedException> task) {
        try {
            task.run();
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException e) {
            LOG.warn("A background task has failed", e);
        }
    }

    /** The jobs, as the last round saw them. */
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
                                    null,
                                    job.cause(),
                                    job.note()))
                    .toList();
            throw e;
        }
        history.inTransaction(() -> jobs.forEach(job -> {
            job.sample().ifPresent(sample -> history.append(JobReading.SAMPLES, job.name(), job.time(), sample));
            LineageEdge.of(job).forEach(flow -> history.put(LineageEdge.KEPT, flow.toString(), flow));
        }));
        return JobChecks.of(jobs, plan);
    }

    /** Runs one check of rows: of those that are due, the one that has waited longest. */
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
        Future<?> limit = background.schedule(own.interruption()::cancel, LONGEST_QUERY.toSeconds(), TimeUnit.SECONDS);
        try {
            return reach.run(check, own);
        } finally {
            limit.cancel(false);
            query = Optional.empty();
        }
    }

    /** Checks each channel's delivery, so that the other channels get an alert if one fails. */
    private CheckRound checkChannels() {
        return new CheckRound(
                senders.stream()
                        .map(sender -> new CheckRound.Entry(
                                new CheckResult(
                                        sender.channel().toString(),
                                        "delivery",
                                        "",
                                        sender.trouble().isEmpty() ? CheckResult.Status.PASS : CheckResult.Status.FAIL,
                                        sender.trouble().map(Secrets::hide).orElse("no alert is waiting"),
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
        loops.forEach(CheckLoop::close);
        query.ifPresent(own -> own.interruption().cancel());
        for (Instant deadline = Instant.now().plusSeconds(10);
                query.isPresent() && Instant.now().isBefore(deadline); ) {
            LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
        }
        background.shutdownNow();
        compacting.shutdownNow();
    }
}
