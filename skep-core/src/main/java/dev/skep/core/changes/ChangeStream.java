package dev.skep.core.changes;

import dev.skep.core.HiveSettings;
import dev.skep.core.HiveVersion;
import dev.skep.core.concurrent.SharedThreads;
import dev.skep.core.read.ReadSession;
import dev.skep.core.read.RowFilter;
import dev.skep.core.read.TablePart;
import dev.skep.core.read.TableRead;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A table's rows and then its changes, one round at a time. The files that one round's snapshot sees are kept from
 * the cleaner until the next round has been read, which is how the stream rides through anyone's compaction.
 */
public final class ChangeStream implements AutoCloseable {
    private static final Duration GIVE_WAY_AFTER = Duration.ofSeconds(5);

    private record Hold(ReadSession session, TableRead read) {}

    private final HiveSettings settings;
    private final HiveTable table;
    private final RowFilter filter;
    private final UnaryOperator<List<TablePart>> choice;
    private final Set<ReadSession> open = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Hold earlier;
    private volatile @Nullable Hold current;
    private volatile boolean closed;

    /** The filter and the choice pick the partitions. */
    public ChangeStream(
            HiveSettings settings, HiveTable table, RowFilter filter, UnaryOperator<List<TablePart>> choice) {
        this.settings = settings;
        this.table = table;
        this.filter = filter;
        this.choice = choice;
    }

    /** Plans the round that the place is in, or else the next. It may wait for a lock. */
    public ChangeRound begin(StreamPosition place) {
        ReadSession session = new ReadSession(settings);
        open.add(session);
        try {
            TableRead read = lock(session);
            current = new Hold(session, read);
            RoundPlanner planner = new RoundPlanner(table, read, place.from());
            // After the snapshot, so that no partition of a committed write can be missing.
            List<TablePart> parts = choice.apply(read.describe(read.names()));
            TableMoment to = place.to();
            ChangeRound round = to == null ? planner.next(parts) : planner.resume(parts, place, to);
            read.requireStillLocked();
            return round;
        } catch (IOException e) {
            throw Storage.failed("list the files of " + table.name(), e);
        } finally {
            if (closed) {
                close();
            }
        }
    }

    /** The new lock may be queued behind someone, such as an overwrite, who waits for the earlier one. */
    private TableRead lock(ReadSession session) {
        Hold held = earlier;
        SharedThreads.Timer givingWay = SharedThreads.after(
                "skep-give-way",
                GIVE_WAY_AFTER,
                () -> Optional.ofNullable(held).ifPresent(hold -> hold.read().close()));
        try {
            return session.read(table, filter);
        } finally {
            givingWay.cancel();
        }
    }

    /** For a round that has been read to its end. */
    public StreamPosition finish(ChangeRound round) {
        Hold before = earlier;
        Hold hold = Objects.requireNonNull(current);
        if (before != null) {
            open.remove(before.session());
            before.session().close();
        }
        if (table.hive() == HiveVersion.HIVE_4) {
            // Its cleaner waits for the session's transaction, so nobody need wait for a lock.
            hold.read().close();
        }
        earlier = hold;
        return round.end();
    }

    @Override
    public void close() {
        closed = true;
        open.forEach(ReadSession::close);
    }
}
