package dev.skep.ops.materialized;

import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.ledger.Seals;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.materialized.ProgressFiles;
import dev.skep.core.materialized.RecentWrites;
import dev.skep.core.table.HiveTable;
import dev.skep.ops.survey.TableReader;
import dev.skep.ops.survey.TableReading.Part;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** A materialized table in a Hive warehouse. */
final class HiveTableStore implements TableStore {
    private final MaterializedTable table;

    HiveTableStore(MaterializedTable table) {
        this.table = table;
    }

    @Override
    public HiveTable table() {
        return table.table();
    }

    @Override
    public MaterializedDefinition definition() {
        return table.definition();
    }

    @Override
    public Schedule schedule() {
        return new Schedule(table);
    }

    @Override
    public List<String> partitions() {
        return table.partitions();
    }

    @Override
    public List<String> withRows(List<String> partitions) {
        return TableReader.countingAll(table.metastore()).parts(table(), partitions).stream()
                .filter(part -> part.rows() > 0)
                .map(Part::name)
                .toList();
    }

    @Override
    public long lastWriteId() {
        return table.lastWriteId();
    }

    @Override
    public Map<String, RecentWrites.Rows> writesAfter(long writeId, Predicate<String> partitions) {
        Map<String, RecentWrites.Rows> found = new TreeMap<>();
        try (RecentWrites writes = new RecentWrites(table.metastore().settings(), table())) {
            writes.partitions(partitions).forEach(part -> found.put(part.name(), writes.after(writeId, part)));
        }
        return found;
    }

    @Override
    public Seals seals() {
        return table.seals();
    }

    @Override
    public Seals changeSeals(UnaryOperator<Seals> change) {
        return table.ledger().changeSeals(definition().id(), change);
    }

    @Override
    public Map<String, Long> lateArrivals(Seals seals) {
        return LateArrivals.of(table, seals);
    }

    @Override
    public ProgressFiles progress() {
        return table.progress();
    }

    @Override
    public List<SourceStore> sources() {
        return table.sources().stream()
                .<SourceStore>map(source -> new HiveSourceStore(table.metastore(), source))
                .toList();
    }

    @Override
    public Map<String, IdSnapshot> sourcePositions() {
        return table.sourcePositions();
    }
}
