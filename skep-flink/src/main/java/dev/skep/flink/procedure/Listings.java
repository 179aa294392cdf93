package dev.skep.flink.procedure;

import dev.skep.core.metastore.CompactionEntry;
import dev.skep.core.metastore.CompactionQueue;
import dev.skep.core.metastore.MetastoreActivity;
import dev.skep.core.metastore.MetastoreConnection;
import java.time.Instant;
import java.util.Comparator;
import java.util.Locale;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** The procedures behind SHOW COMPACTIONS, SHOW TRANSACTIONS and SHOW LOCKS. */
public final class Listings {
    private Listings() {}

    /** The compactions that are queued, running or remembered. */
    public record Compactions(MetastoreConnection metastore) implements Procedure {
        @DataTypeHint("ROW<id BIGINT, `database` STRING, `table` STRING, `partition` STRING, `type` STRING,"
                + " `state` STRING, worker STRING, started TIMESTAMP_LTZ(3), ended TIMESTAMP_LTZ(3), `error` STRING>")
        public Row[] call(ProcedureContext context) {
            return new CompactionQueue(metastore)
                    .all().stream()
                            .sorted(Comparator.comparingLong(CompactionEntry::id))
                            .map(entry -> Row.of(
                                    entry.id(),
                                    entry.database(),
                                    entry.table(),
                                    entry.partition(),
                                    entry.kind().name().toLowerCase(Locale.ROOT),
                                    entry.state(),
                                    entry.worker(),
                                    time(entry.startedMillis()),
                                    time(entry.endedMillis()),
                                    entry.error()))
                            .toArray(Row[]::new);
        }
    }

    /** The transactions that are open, or aborted and not yet cleaned. */
    public record Transactions(MetastoreConnection metastore) implements Procedure {
        @DataTypeHint("ROW<id BIGINT, `state` STRING, `user` STRING, host STRING, started TIMESTAMP_LTZ(3),"
                + " last_heartbeat TIMESTAMP_LTZ(3)>")
        public Row[] call(ProcedureContext context) {
            return new MetastoreActivity(metastore)
                    .transactions().stream()
                            .map(entry -> Row.of(
                                    entry.id(),
                                    entry.state(),
                                    entry.user(),
                                    entry.host(),
                                    time(entry.startedMillis()),
                                    time(entry.lastHeartbeatMillis())))
                            .toArray(Row[]::new);
        }
    }

    /** The locks that are held or awaited. */
    public record Locks(MetastoreConnection metastore) implements Procedure {
        @DataTypeHint("ROW<id BIGINT, `database` STRING, `table` STRING, `partition` STRING, `state` STRING,"
                + " `type` STRING, blocked_by BIGINT, `transaction` BIGINT, acquired TIMESTAMP_LTZ(3), `user` STRING,"
                + " host STRING, agent STRING>")
        public Row[] call(ProcedureContext context) {
            return new MetastoreActivity(metastore)
                    .locks().stream()
                            .map(lock -> Row.of(
                                    lock.id(),
                                    lock.database(),
                                    lock.table(),
                                    lock.partition(),
                                    lock.state(),
                                    lock.type(),
                                    lock.blockedBy() > 0 ? Long.valueOf(lock.blockedBy()) : null,
                                    lock.transaction() > 0 ? Long.valueOf(lock.transaction()) : null,
                                    time(lock.acquiredMillis()),
                                    lock.user(),
                                    lock.host(),
                                    lock.agent()))
                            .toArray(Row[]::new);
        }
    }

    private static @Nullable Instant time(long epochMillis) {
        return epochMillis > 0 ? Instant.ofEpochMilli(epochMillis) : null;
    }
}
