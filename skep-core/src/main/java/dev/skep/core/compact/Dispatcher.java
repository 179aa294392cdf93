package dev.skep.core.compact;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.concurrent.Pause;
import dev.skep.core.concurrent.Retry;
import dev.skep.core.metastore.CompactionEntry;
import dev.skep.core.metastore.CompactionGuard;
import dev.skep.core.metastore.CompactionKind;
import dev.skep.core.metastore.CompactionQueue;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Snapshots;
import dev.skep.core.metastore.Tables;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sees one compaction through the metastore's queue, and does the work itself where Hive will not. */
final class Dispatcher {
    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);

    /** An idle worker of Hive's looks at the queue about every 11 s. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final Duration ASK_HIVE_AGAIN_AFTER = Duration.ofHours(1);
    private static final Duration PRESUMED_DEAD_AFTER = Duration.ofHours(1);
    private static final Duration POLL = Duration.ofSeconds(1);
    private static final int MAX_REFUSALS = 120;
    private static final int MAX_ATTEMPTS = 5;
    private static final long NONE = -1;
    private static final List<String> SUCCESS = List.of("ready for cleaning", "succeeded");

    private final MetastoreConnection metastore;
    private final CompactionQueue queue;
    private final OwnWorker ownWorker;
    private final Worker choice;
    private Instant hiveIsAbsentUntil = Instant.MIN;

    /** A request has come out of the queue without the pool that it was given. */
    private boolean lostPool;

    // Of the compaction in hand.
    private boolean guarded;
    private long requested = NONE;

    Dispatcher(MetastoreConnection metastore, OwnWorker ownWorker) {
        this.metastore = metastore;
        this.queue = new CompactionQueue(metastore);
        this.ownWorker = ownWorker;
        this.choice = Worker.of(metastore.settings());
    }

    /**
     * Waits for any earlier compaction of the target and then for this one. Returns who did it.
     *
     * @param deadline when to stop waiting for others
     */
    Worker compact(CompactionTarget target, CompactionKind type, Instant deadline) throws IOException {
        guarded = CompactionGuard.isOn(
                new Tables(metastore).get(target.table().name()).parameters());
        requested = NONE;
        return Retry.upTo(
                        MAX_ATTEMPTS,
                        e -> e instanceof SkepException && MetastoreConnection.mayBeDeadlock(e.getCause()))
                .reporting(e -> LOG.warn("Trying the compaction of {} again: {}", target, e.getMessage()))
                .run(number -> {
                    Optional<Worker> by = resume(target, deadline);
                    return by.isPresent() ? by.get() : request(target, type, deadline);
                });
    }

    /** Returns who did it, if the request of an earlier attempt succeeds after all. */
    private Optional<Worker> resume(CompactionTarget target, Instant deadline) throws IOException {
        return requested == NONE
                ? Optional.empty()
                : follow(target, requested, deadline)
                        .filter(entry -> !target.pool().equals(entry.pool()) || isCommitted(entry))
                        .map(entry -> requireSuccess(target, entry));
    }

    /** A worker marks its request as done before it commits. */
    private boolean isCommitted(CompactionEntry entry) {
        return SUCCESS.contains(entry.state())
                && new Snapshots(metastore).transactions().isCommitted(entry.transaction());
    }

    private Worker request(CompactionTarget target, CompactionKind type, Instant deadline) throws IOException {
        int refusals = 0;
        while (true) {
            requireSomeWorker(target);
            Optional<CompactionEntry> earlier = queue.of(target.table().name(), target.partition()).stream()
                    .filter(Dispatcher::isActive)
                    .findFirst();
            if (earlier.isPresent()) {
                follow(target, earlier.get().id(), deadline);
                continue;
            }
            if (type == CompactionKind.MAJOR && target.claimed() && lostPool) {
                throw failed(
                        target,
                        "This metastore has no compaction pools, and Hive's worker would not keep what a change stream needs.");
            }
            boolean own = doesItself(target);
            CompactionQueue.Answer answer = queue.request(
                    target.table().name(),
                    target.partition(),
                    type,
                    own ? target.pool() : null,
                    properties(target, own));
            if (!answer.accepted()) {
                // Another has just been queued, or one that covers the same writes awaits the cleaner.
                if (++refusals > MAX_REFUSALS) {
                    throw failed(
                            target,
                            Objects.requireNonNullElse(answer.refusal(), "The metastore refuses the request."),
                            "The last compaction must be cleaned first. Check that the metastore's cleaner is on, and"
                                    + " look for an old transaction in SHOW TRANSACTIONS.");
                }
                Pause.of(POLL);
                continue;
            }
            requested = answer.id();
            if (own && !isInPool(target, requested)) {
                LOG.warn("The metastore has no compaction pools, so Hive's worker must compact {}", target);
                lostPool = true;
                if (needsSkep(target)) {
                    continue;
                }
            } else if (own && ownWorker.work(target)) {
                return Worker.SKEP;
            }
            Optional<CompactionEntry> end = follow(target, requested, deadline);
            if (end.isPresent()) {
                return requireSuccess(target, end.get());
            }
        }
    }

    /** Hive's worker takes a request from any pool once it has waited for 12 hours, as after a crash of Skep's. */
    private Map<String, String> properties(CompactionTarget target, boolean own) {
        if (own && needsSkep(target)) {
            return CompactionGuard.FAILS_IN_HIVE;
        }
        return guarded ? CompactionGuard.RUNS_IN_HIVE : Map.of();
    }

    private boolean isInPool(CompactionTarget target, long id) {
        return queue.of(target.table().name(), target.partition()).stream()
                .anyMatch(entry -> entry.id() == id && target.pool().equals(entry.pool()));
    }

    /** Whether Skep can be the worker. */
    boolean canWork() {
        return !lostPool && queue.admitsOtherWorkers();
    }

    private static boolean needsSkep(CompactionTarget target) {
        return !target.isSafeForHive() || target.claimed();
    }

    private boolean doesItself(CompactionTarget target) {
        return canWork()
                && (choice == Worker.SKEP
                        || needsSkep(target)
                        || (choice == Worker.AUTO && guarded)
                        || Instant.now().isBefore(hiveIsAbsentUntil));
    }

    private void requireSomeWorker(CompactionTarget target) {
        if (canWork()) {
            return;
        }
        if (!target.isSafeForHive()) {
            throw failed(
                    target,
                    "Hive's compactor can lose the changes in a directory whose path is not ASCII, and only a metastore"
                            + " with Hive 4's compaction pools lets Skep do the work.",
                    "Set 'no_auto_compaction'='true' on the table, and merge its files with INSERT OVERWRITE.");
        }
        if (queue.isKnownToLackWorkers()) {
            throw failed(
                    target,
                    "This metastore runs no compaction worker, and only Hive 4 lets Skep do the work.",
                    "Set hive.compactor.worker.threads and hive.compactor.initiator.on in the metastore.");
        }
    }

    /** Returns the request as it ended, or nothing if it was given up or taken over. */
    private Optional<CompactionEntry> follow(CompactionTarget target, long id, Instant deadline) throws IOException {
        Instant lastSignOfHive = Instant.now();
        while (true) {
            Optional<CompactionEntry> found = queue.of(target.table().name(), target.partition()).stream()
                    .filter(entry -> entry.id() == id)
                    .findFirst();
            if (found.isEmpty() || !isActive(found.get())) {
                return found;
            }
            CompactionEntry entry = found.get();
            if (Instant.now().isAfter(deadline)) {
                throw failed(target, "Compaction %d is still '%s'.".formatted(id, entry.state()));
            }
            boolean waiting = entry.state().equals(CompactionQueue.WAITING);
            if (waiting && target.pool().equals(entry.pool())) {
                ownWorker.work(target);
                continue;
            }
            if (waiting && canWork() && choice == Worker.AUTO && Instant.now().isAfter(lastSignOfHive.plus(PATIENCE))) {
                if (hiveIsBusy(queue.all())) {
                    lastSignOfHive = Instant.now();
                } else {
                    LOG.info("No worker of Hive's has taken the compaction of {}, so Skep does it", target);
                    hiveIsAbsentUntil = Instant.now().plus(ASK_HIVE_AGAIN_AFTER);
                }
            }
            boolean givenUp = waiting ? doesItself(target) : hasLostItsWorker(entry);
            if (givenUp) {
                queue.withdraw(entry);
            }
            Pause.of(POLL);
            if (givenUp) {
                return Optional.empty();
            }
        }
    }

    private static boolean hiveIsBusy(List<CompactionEntry> all) {
        long recently = Instant.now().minus(PRESUMED_DEAD_AFTER).toEpochMilli();
        return all.stream()
                .anyMatch(entry -> entry.state().equals(CompactionQueue.WORKING)
                        && entry.startedMillis() > recently
                        && ownTransaction(entry).isEmpty());
    }

    /** Only Hive's initiator would otherwise notice, after a day, and it may not be running. */
    private boolean hasLostItsWorker(CompactionEntry entry) {
        OptionalLong transaction = ownTransaction(entry);
        return transaction.isPresent()
                && !new Snapshots(metastore).transactions().open().contains(transaction.getAsLong());
    }

    private static OptionalLong ownTransaction(CompactionEntry entry) {
        return OwnWorker.transactionOf(Objects.requireNonNullElse(entry.worker(), ""));
    }

    private static boolean isActive(CompactionEntry entry) {
        return List.of(CompactionQueue.WAITING, CompactionQueue.WORKING).contains(entry.state());
    }

    private static Worker requireSuccess(CompactionTarget target, CompactionEntry entry) {
        if (!SUCCESS.contains(entry.state())) {
            throw failed(
                    target,
                    "Compaction %d ended as '%s'.".formatted(entry.id(), entry.state()),
                    Objects.requireNonNullElse(entry.error(), "The log of Hive's worker has the cause."));
        }
        return target.pool().equals(entry.pool()) ? Worker.SKEP : Worker.HIVE;
    }

    private static SkepException failed(CompactionTarget target, String... details) {
        return new SkepException(ErrorCode.COMPACTION_FAILED, "cannot compact " + target, details);
    }
}
