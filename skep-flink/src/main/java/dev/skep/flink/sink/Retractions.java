package dev.skep.flink.sink;

import dev.skep.core.key.KeyRules;
import dev.skep.core.key.TableKey;
import dev.skep.flink.compat.RowPacker;
import dev.skep.flink.compat.RowTypes;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * After a shuffle or a union, the retraction of a key's old row can arrive behind its new one, and must not delete it.
 * And a query may have several rows with one key. So this keeps each key's live rows, and the table gets the newest.
 *
 * <p>A retraction need not equal any of them. Its row may be older than the job, or have a value that was computed
 * anew, such as the time or the result of a lookup.
 */
final class Retractions extends KeyedProcessFunction<RowData, RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final RowKeySelector selector;
    private final RowType rowType;
    private final boolean ofResult;
    private final Duration retention;
    private transient @Nullable RowPacker packer;
    private transient @Nullable ListState<RowData> liveRows;
    private transient @Nullable ValueState<Integer> halfUpdates;

    /** A retention of zero keeps the rows for ever. */
    Retractions(RowKeySelector selector, RowType rowType, TableKey key, Duration retention) {
        this.selector = selector;
        this.ofResult = key.rules().kind() == KeyRules.Kind.RESULT;
        this.rowType = rowType;
        this.retention = retention;
    }

    @Override
    public void open(OpenContext context) {
        ListStateDescriptor<RowData> rows = new ListStateDescriptor<>("rows", RowTypes.serializer(rowType));
        ValueStateDescriptor<Integer> halves = new ValueStateDescriptor<>("half-updates", Types.INT);
        if (!retention.isZero()) {
            rows.enableTimeToLive(StateTtlConfig.newBuilder(retention).build());
            halves.enableTimeToLive(StateTtlConfig.newBuilder(retention).build());
        }
        packer = new RowPacker(rowType);
        liveRows = getRuntimeContext().getListState(rows);
        halfUpdates = getRuntimeContext().getState(halves);
    }

    @Override
    public void processElement(RowData change, Context context, Collector<RowData> out) throws Exception {
        accept(change, out::collect);
    }

    /** The change's key must be the current one of the keyed state. */
    void accept(RowData change, Consumer<RowData> out) throws Exception {
        ListState<RowData> stored = Objects.requireNonNull(liveRows);
        RowData row = comparable(change);
        boolean overtaken = isOvertaken(change.getRowKind());
        boolean adds = change.getRowKind() == RowKind.INSERT || change.getRowKind() == RowKind.UPDATE_AFTER;
        if (adds && !picksByVersion()) {
            stored.add(row);
            out.accept(change);
            return;
        }
        List<RowData> live = new ArrayList<>();
        stored.get().forEach(live::add);
        if (adds) {
            live.add(row);
            stored.update(live);
            if (newest(live) == live.size() - 1) {
                out.accept(change);
            }
            return;
        }
        int equal = live.indexOf(row);
        if (equal < 0 && overtaken && live.size() == 1) {
            // The one row is its successor.
            return;
        }
        if (live.size() <= 1 || outranksOthers(change, live, equal)) {
            stored.clear();
            out.accept(change);
            return;
        }
        int gone = Math.max(equal, 0);
        boolean inTable = gone == newest(live);
        live.remove(gone);
        stored.update(live);
        if (inTable) {
            out.accept(live.get(newest(live)));
        }
    }

    /** Among a source's changes, the committer does. */
    private boolean picksByVersion() {
        return ofResult && selector.keys().hasVersions();
    }

    private int newest(List<RowData> live) {
        int newest = 0;
        for (int i = 1; i < live.size(); i++) {
            if (!picksByVersion() || !selector.keys().isOlder(live.get(i), live.get(newest))) {
                newest = i;
            }
        }
        return newest;
    }

    /** Whether this is a source's delete, and the key's other rows are only late versions of the row that it ends. */
    private boolean outranksOthers(RowData change, List<RowData> live, int equal) {
        RowKeys keys = selector.keys();
        return !ofResult
                && keys.hasVersions()
                && change.getRowKind() == RowKind.DELETE
                && ((equal < 0 && keys.version(change) == null)
                        || IntStream.range(0, live.size())
                                .allMatch(i -> i == equal || keys.isOlder(live.get(i), change)));
    }

    /** Counts the halves of the key's updates, and tells whether this is a first half whose second has come. */
    private boolean isOvertaken(RowKind kind) throws IOException {
        if (kind == RowKind.INSERT || kind == RowKind.DELETE) {
            return false;
        }
        ValueState<Integer> state = Objects.requireNonNull(halfUpdates);
        int ahead = Objects.requireNonNullElse(state.value(), 0) + (kind == RowKind.UPDATE_AFTER ? 1 : -1);
        if (ahead == 0) {
            state.clear();
        } else {
            state.update(ahead);
        }
        return kind == RowKind.UPDATE_BEFORE && ahead >= 0;
    }

    private RowData comparable(RowData change) {
        // Through a view, so that the row is always laid out afresh.
        RowData row = Objects.requireNonNull(packer).copy(new JoinedRowData(change, new GenericRowData(0)));
        row.setRowKind(RowKind.INSERT);
        return row;
    }
}
