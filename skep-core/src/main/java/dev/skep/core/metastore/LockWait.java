package dev.skep.core.metastore;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.concurrent.Pause;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.metastore.api.CheckLockRequest;
import org.apache.hadoop.hive.metastore.api.LockRequest;
import org.apache.hadoop.hive.metastore.api.LockResponse;
import org.apache.hadoop.hive.metastore.api.LockState;
import org.apache.hadoop.hive.metastore.api.ShowLocksRequest;
import org.apache.hadoop.hive.metastore.api.ShowLocksResponseElement;
import org.apache.thrift.TException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks for locks and waits for them, saying who is in the way. */
record LockWait(MetastoreConnection metastore, long transaction, String purpose, List<TableLock> locks) {
    private static final Logger LOG = LoggerFactory.getLogger(LockWait.class);
    private static final String TIMEOUT = "flink.hive.lock-acquire-timeout";
    private static final String MAX_SLEEP = "flink.hive.lock-check-max-sleep";
    private static final Duration WARNING_INTERVAL = Duration.ofSeconds(3);
    private static final Duration SHORTEST_SLEEP = Duration.ofMillis(20);

    void acquire() throws TException {
        Duration timeout = metastore.settings().duration(Duration.ofMinutes(8), TIMEOUT);
        Duration maxSleep = metastore.settings().duration(Duration.ofSeconds(8), MAX_SLEEP);
        LockRequest request = new LockRequest(
                locks.stream().flatMap(TableLock::components).toList(),
                MetastoreSession.currentUser(),
                HiveTransaction.host());
        request.setTxnid(transaction);
        request.setAgentInfo(HiveTransaction.agent(purpose));

        long start = System.nanoTime();
        LockResponse response = metastore.once(client -> client.lock(request));
        CheckLockRequest check = new CheckLockRequest(response.getLockid());
        Duration nextWarning = WARNING_INTERVAL;
        while (response.getState() != LockState.ACQUIRED) {
            if (response.getState() != LockState.WAITING || System.nanoTime() - start > timeout.toNanos()) {
                throw new SkepException(
                                ErrorCode.LOCK_TIMEOUT,
                                "gave up waiting for a lock on %s after %d s"
                                        .formatted(locks.get(0).table(), timeout.toSeconds()),
                                "It is held by " + holders(check.getLockid()) + ".")
                        .withAdvice("Let that finish, end it with Hive's ABORT TRANSACTIONS, or raise the catalog's "
                                + TIMEOUT + ".");
            }
            Duration waited = Duration.ofNanos(System.nanoTime() - start);
            if (waited.compareTo(nextWarning) > 0) {
                LOG.warn("Waiting for a lock on {}, held by {}", locks.get(0).table(), holders(check.getLockid()));
                nextWarning = waited.multipliedBy(2);
            }
            // A lock that is free and not yet noticed holds up all who wait behind it.
            Pause.of(Collections.min(List.of(SHORTEST_SLEEP.plus(waited.dividedBy(10)), maxSleep)));
            response = metastore.repeatable(client -> client.check_lock(check));
        }
    }

    private String holders(long ownLock) throws TException {
        List<ShowLocksResponseElement> all = new ArrayList<>();
        for (TableLock lock : locks) {
            ShowLocksRequest request = new ShowLocksRequest();
            request.setDbname(lock.table().database());
            request.setTablename(lock.table().table());
            all.addAll(
                    metastore.repeatable(client -> client.show_locks(request)).getLocks());
        }
        List<Long> blockers = all.stream()
                .filter(lock -> lock.getLockid() == ownLock)
                .map(ShowLocksResponseElement::getBlockedByExtId)
                .toList();
        String holders = all.stream()
                .filter(lock -> blockers.contains(lock.getLockid()))
                .map(lock -> "transaction %d of %s on %s (%s)"
                        .formatted(lock.getTxnid(), lock.getUser(), lock.getHostname(), lock.getAgentInfo()))
                .distinct()
                .collect(Collectors.joining(" and "));
        return holders.isEmpty() ? "a lock on the database, or one that has just been released" : holders;
    }
}
