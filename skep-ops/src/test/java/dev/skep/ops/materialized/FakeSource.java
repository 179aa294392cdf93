package dev.skep.ops.materialized;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.materialized.RemovedRows.Removal;
import dev.skep.core.materialized.VouchedWrites;
import dev.skep.core.table.HiveTable;
import dev.skep.ops.survey.Accuracy;
import dev.skep.ops.survey.TableReading.Part;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** A full ACID table in memory. Each change takes the next write id. A row is a text like {@code "2024-05-01 a"}. */
final class FakeSource implements SourceStore {
    /** A row that is still there has been deleted by the write id 0. */
    private record Row(String partition, String text, long inserted, long deleted) {}

    private final HiveTable table;
    private final Map<String, Long> created = new TreeMap<>();
    private final List<Row> rows = new ArrayList<>();
    private List<String> key = List.of();
    private VouchedWrites vouched = VouchedWrites.NONE;
    private long writeId;
    private long compactedUpTo;

    /** The table has the partition key {@code dt}, or none. */
    FakeSource(HiveTable table) {
        this.table = table;
    }

    void addKey() {
        key = List.of("v");
    }

    void insert(String... texts) {
        writeId++;
        List.of(texts).forEach(this::add);
    }

    void delete(String text) {
        writeId++;
        remove(text);
    }

    /** Deletes a row as a checked refresh of this source would. */
    void deleteVouched(String text) {
        delete(text);
        vouched =
                vouched.and(VouchedWrites.of(List.of(partitionOf(text)), new VouchedWrites.Span(writeId - 1, writeId)));
    }

    void update(String text, String newText) {
        delete(text);
        add(newText);
    }

    void dropPartition(String name) {
        created.remove(name);
        rows.removeIf(row -> row.partition().equals(name));
    }

    /** A major compaction, which forgets the deleted rows. */
    void compact() {
        compactedUpTo = writeId;
        rows.removeIf(row -> row.deleted() > 0);
    }

    IdSnapshot position() {
        return IdSnapshot.upTo(writeId);
    }

    List<String> rowsAsOf(IdSnapshot snapshot) {
        if (!canBeReadAsOf(snapshot)) {
            throw new SkepException(ErrorCode.SNAPSHOT_GONE, "compacted");
        }
        return rows.stream()
                .filter(row -> snapshot.isCommitted(row.inserted()))
                .filter(row -> row.deleted() == 0 || !snapshot.isCommitted(row.deleted()))
                .map(Row::text)
                .toList();
    }

    private String partitionOf(String text) {
        return table.isPartitioned() ? FakeTable.dayOf(text) : "";
    }

    private void add(String text) {
        created.putIfAbsent(partitionOf(text), writeId);
        rows.add(new Row(partitionOf(text), text, writeId, 0));
    }

    private void remove(String text) {
        Row row = rows.stream()
                .filter(live -> live.deleted() == 0 && live.text().equals(text))
                .findFirst()
                .orElseThrow();
        rows.set(rows.indexOf(row), new Row(row.partition(), text, row.inserted(), writeId));
    }

    @Override
    public HiveTable table() {
        return table;
    }

    @Override
    public List<String> key() {
        return key;
    }

    @Override
    public List<String> partitions() {
        return List.copyOf(created.keySet());
    }

    @Override
    public List<Part> count(List<String> partitions) {
        return partitions.stream()
                .map(name -> new Part(
                        name, created.get(name), 1, 1, 1, survivorsOf(writeId, Set.of(name)), Accuracy.EXACT, 0, 0, ""))
                .toList();
    }

    @Override
    public VouchedWrites vouched() {
        return vouched;
    }

    @Override
    public Removal removedAfter(long after, VouchedWrites excused, Set<String> partitions) {
        Map<Long, Long> byWrite = new HashMap<>();
        for (Row row : rows) {
            if (partitions.contains(row.partition())) {
                byWrite.merge(row.inserted(), -1L, Long::sum);
                if (row.deleted() > after && !excused.covers(row.partition(), row.deleted())) {
                    byWrite.merge(row.deleted(), 1L, Long::sum);
                }
            }
        }
        byWrite.values().removeIf(net -> net <= 0);
        boolean compacted = compactedUpTo > after;
        return new Removal(byWrite.values().stream().mapToLong(Long::longValue).sum(), byWrite, !compacted, compacted);
    }

    @Override
    public long survivorsOf(long upTo, Set<String> partitions) {
        return rows.stream()
                .filter(row -> partitions.contains(row.partition()) && row.inserted() <= upTo && row.deleted() == 0)
                .count();
    }

    @Override
    public boolean canBeReadAsOf(IdSnapshot earlier) {
        return compactedUpTo < earlier.firstUndecided();
    }
}
