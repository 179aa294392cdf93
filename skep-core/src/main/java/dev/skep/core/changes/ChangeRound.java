package dev.skep.core.changes;

import dev.skep.core.orc.RowId;
import dev.skep.core.read.AscendingIds;
import dev.skep.core.read.ReadSplit;
import dev.skep.core.read.RowFilter;
import dev.skep.core.read.Scan;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** The changes between two marks, in an order that does not depend on the files that hold them. */
public final class ChangeRound implements Closeable {
    private static final int ROWS_PER_STEP = 10_000;

    /** The rows of one split, without those that the other has too. */
    record Reading(ReadSplit rows, @Nullable ReadSplit except) {}

    private final StreamPosition start;
    private final Iterator<Map.Entry<StreamPosition.Step, Reading>> readings;
    private final List<ReadSplit> opened = new ArrayList<>();
    private StreamPosition.@Nullable Change last;
    private StreamPosition.@Nullable Step step;
    private @Nullable AscendingIds rows;
    private @Nullable AscendingIds excepted;

    ChangeRound(StreamPosition start, SortedMap<StreamPosition.Step, Reading> readings) {
        this.start = start;
        this.readings = readings.entrySet().iterator();
        this.last = start.last();
    }

    /** What a step has come to. */
    public enum Progress {
        CHANGE,
        /** It has only passed over rows that stay. The caller may do something else before it goes on. */
        SEARCHING,
        END
    }

    /** Moves to the next change, or towards it. */
    public Progress advance(Scan scan) throws IOException {
        if (rows == null && !readings.hasNext()) {
            return Progress.END;
        }
        AscendingIds current = rows == null ? open(scan) : rows;
        for (int passed = 0; passed < ROWS_PER_STEP; passed++) {
            if (!current.advance()) {
                close();
                break;
            }
            RowId id = current.id();
            boolean given = last != null && last.step().equals(step) && id.compareTo(last.id()) <= 0;
            if (!given && (excepted == null || !excepted.advanceTo(id))) {
                last = new StreamPosition.Change(step(), id);
                return Progress.CHANGE;
            }
        }
        return Progress.SEARCHING;
    }

    private AscendingIds open(Scan scan) {
        Map.Entry<StreamPosition.Step, Reading> next = readings.next();
        ReadSplit except = next.getValue().except();
        step = next.getKey();
        opened.add(next.getValue().rows());
        if (except != null) {
            excepted = new AscendingIds(Scan.of(scan.storage(), scan.table(), List.of(), RowFilter.ANY)
                    .open(except));
        }
        rows = new AscendingIds(scan.open(next.getValue().rows()));
        return rows;
    }

    public List<ReadSplit> opened() {
        return List.copyOf(opened);
    }

    public StreamPosition.Step step() {
        return Objects.requireNonNull(step);
    }

    public AscendingIds row() {
        return Objects.requireNonNull(rows);
    }

    /** Just after the current change. */
    public StreamPosition place() {
        return new StreamPosition(start.from(), start.to(), start.renumbered(), last);
    }

    StreamPosition end() {
        return StreamPosition.between(Objects.requireNonNull(start.to()));
    }

    @Override
    public void close() throws IOException {
        try (AscendingIds open = rows;
                AscendingIds alsoOpen = excepted) {
            rows = null;
            excepted = null;
        }
    }
}
