package dev.skep.core.compact;

import dev.skep.core.HiveSettings;
import dev.skep.core.concurrent.SharedThreads;
import dev.skep.core.metastore.CompactionGuard;
import dev.skep.core.metastore.CompactionKind;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.HiveTable;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the partitions that a stream writes within Hive's thresholds. It works in a thread of its own,
 * so commits never wait for it, and its failures never fail the job.
 */
public final class AutoCompaction implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AutoCompaction.class);
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(10);

    /** For Hive's worker, which may be dead. The other partitions must get their turn. */
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(10);

    /** What is known of a partition's deltas. */
    private static final class Tally {
        int deltas;
        boolean queued;
        Instant nextLook = Instant.MIN;
    }

    private final Compactor compactor;
    private final MetastoreConnection metastore;
    private final HiveTable planned;
    private final Duration interval;
    private final String table;
    private final ExecutorService thread;
    private final Map<String, Tally> tallies = new HashMap<>();
    private final AtomicLong compactions = new AtomicLong();
    private final AtomicLong failures = new AtomicLong();
    private volatile Thresholds thresholds;

    public AutoCompaction(HiveSettings settings, HiveTable table, Path stagingRoot) {
        this.compactor = new Compactor(settings, table, stagingRoot, MergeRunner.IN_THIS_THREAD);
        this.metastore = new MetastoreConnection(settings);
        this.planned = table;
        this.thresholds = Thresholds.of(settings, table);
        this.interval = settings.duration(Duration.ofMinutes(5), "hive.compactor.check.interval");
        this.table = table.name().toString();
        this.thread = SharedThreads.group("skep-compaction-" + this.table, 1);
    }

    /** Notes one more delta for each mention of a partition. */
    public synchronized void committed(Collection<String> partitions) {
        Instant now = Instant.now();
        // A partition that is forgotten is looked at when it is next written.
        tallies.values().removeIf(tally -> !tally.queued && now.isAfter(tally.nextLook));
        for (String partition : partitions) {
            Tally tally = tallies.computeIfAbsent(partition, unused -> new Tally());
            tally.deltas++;
            if (!tally.queued && (tally.deltas > thresholds.deltas() || now.isAfter(tally.nextLook))) {
                tally.queued = true;
                thread.execute(() -> lookAt(partition, tally, false));
            }
        }
    }

    /**
     * Comes after the last commit of a job that ends. Where Hive's initiator leaves the table to Skep, nobody else would
     * compact what the job wrote, so this waits for the compactions that are due.
     *
     * @param partitions those that {@link #committed} has not been told of
     * @param overwritten their old files are to go, which takes a compaction however little there is to merge
     */
    public void finish(Collection<String> partitions, boolean overwritten) {
        Set<String> written = new TreeSet<>(partitions);
        synchronized (this) {
            written.addAll(tallies.keySet());
        }
        // Spares other tables the question to the metastore.
        if (!planned.parameters().containsKey(CompactionGuard.AUTO_COMPACTION)
                && Stream.concat(Stream.of(planned.location()), written.stream())
                        .allMatch(CompactionGuard::isSafeForHive)) {
            return;
        }
        try {
            thread.submit(() -> {
                        if (CompactionGuard.stopsInitiator(current().parameters())) {
                            written.forEach(partition -> lookAt(partition, new Tally(), overwritten));
                        }
                    })
                    .get();
        } catch (ExecutionException e) {
            failures.incrementAndGet();
            LOG.warn("Could not compact {} at the end of the job", table, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** A commit may have handed the table's compaction to Skep since the job was planned. */
    private HiveTable current() {
        return HiveTable.of(new Tables(metastore).get(planned.name()), metastore.version());
    }

    private void lookAt(String partition, Tally tally, boolean overwritten) {
        synchronized (this) {
            tally.deltas = 0;
        }
        try {
            Thresholds now = Thresholds.of(metastore.settings(), current());
            thresholds = now;
            if (!now.enabled()) {
                return;
            }
            compactor
                    .compact(partition, Instant.now().plus(LONGEST_WAIT), now.deltas(), plan -> {
                        var due = overwritten ? Optional.of(CompactionKind.MAJOR) : now.due(plan);
                        synchronized (this) {
                            tally.deltas += due.isPresent() ? 1 : plan.deltaCount();
                        }
                        return due;
                    })
                    .ifPresent(result -> {
                        compactions.incrementAndGet();
                        LOG.info("Compacted {}: {}", table, result);
                    });
        } catch (CancellationException e) {
            LOG.debug("Stopped compacting {}", table, e);
        } catch (RuntimeException e) {
            failures.incrementAndGet();
            LOG.warn("A compaction of {} failed, and will be tried again", table, e);
        } finally {
            synchronized (this) {
                tally.queued = false;
                tally.nextLook = Instant.now().plus(interval);
            }
        }
    }

    public long compactions() {
        return compactions.get();
    }

    public long failures() {
        return failures.get();
    }

    /** Abandons a compaction in progress, which changes nothing in the table. */
    @Override
    public void close() {
        thread.shutdownNow();
        try {
            if (thread.awaitTermination(STOP_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
                compactor.close();
                metastore.close();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
