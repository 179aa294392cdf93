package dev.skep.ops.materialized;

import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.materialized.RecentWrites;
import dev.skep.core.materialized.RemovedRows;
import dev.skep.core.materialized.RemovedRows.Removal;
import dev.skep.core.materialized.VouchedWrites;
import dev.skep.core.metastore.Constraints;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.HiveTable;
import dev.skep.ops.survey.TableReader;
import dev.skep.ops.survey.TableReading.Part;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** A source in a Hive warehouse. */
final class HiveSourceStore implements SourceStore {
    private final MetastoreConnection metastore;
    private final HiveTable source;
    private final TableReader reader;

    HiveSourceStore(MetastoreConnection metastore, HiveTable source) {
        this.metastore = metastore;
        this.source = source;
        this.reader = TableReader.countingAll(metastore);
    }

    @Override
    public HiveTable table() {
        return source;
    }

    @Override
    public List<String> key() {
        String option = source.parameters().get("sink.primary-key");
        return option == null
                ? Constraints.read(metastore, new Tables(metastore).get(source.name()))
                        .primaryKey()
                : Stream.of(option.split(",", -1))
                        .map(column -> column.replace("`", "").strip().toLowerCase(Locale.ROOT))
                        .toList();
    }

    @Override
    public List<String> partitions() {
        return reader.partitions(source);
    }

    @Override
    public List<Part> count(List<String> partitions) {
        return reader.parts(source, partitions);
    }

    @Override
    public VouchedWrites vouched() {
        return MaterializedTable.find(metastore, source.name())
                .map(materialized -> materialized.progress().vouched())
                .orElse(VouchedWrites.NONE);
    }

    @Override
    public Removal removedAfter(long writeId, VouchedWrites vouched, Set<String> partitions) {
        try (RemovedRows history = new RemovedRows(metastore.settings(), source, key())) {
            return history.since(writeId, vouched, partitions);
        }
    }

    @Override
    public long survivorsOf(long writeId, Set<String> partitions) {
        try (RemovedRows history = new RemovedRows(metastore.settings(), source, List.of())) {
            return history.survivorsOf(writeId, partitions);
        }
    }

    @Override
    public boolean canBeReadAsOf(IdSnapshot earlier) {
        try (RecentWrites writes = new RecentWrites(metastore.settings(), source)) {
            return writes.keeps(earlier);
        }
    }
}
