package dev.skep.ops.materialized;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.ledger.Seals;
import dev.skep.core.ledger.TableLedger;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.materialized.ProgressFiles;
import dev.skep.core.metastore.Constraints;
import dev.skep.core.metastore.HiveTransaction;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Snapshots;
import dev.skep.core.metastore.TableLock;
import dev.skep.core.metastore.Tables;
import dev.skep.core.read.RowFilter;
import dev.skep.core.read.TableParts;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.Column;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionNames;
import dev.skep.core.table.PartitionValues;
import dev.skep.core.table.SqlText;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A materialized table as the metastore described it at one moment, and the way to its records. */
public record MaterializedTable(MetastoreConnection metastore, HiveTable table, MaterializedDefinition definition) {
    /** Empty if there is no such table, or it is an ordinary one. */
    public static Optional<MaterializedTable> find(MetastoreConnection metastore, TableName name) {
        return new Tables(metastore)
                .find(name)
                .flatMap(stored -> MaterializedDefinition.of(stored)
                        .map(definition -> new MaterializedTable(
                                metastore, HiveTable.of(stored, metastore.version()), definition)));
    }

    public static MaterializedTable get(MetastoreConnection metastore, TableName name) {
        return find(metastore, name)
                .orElseThrow(
                        () -> new Tables(metastore).find(name).isEmpty()
                                ? new SkepException(ErrorCode.TABLE_NOT_FOUND, "the table " + name + " does not exist")
                                : new SkepException(ErrorCode.NOT_MATERIALIZED, name + " is not a materialized table")
                                        .withAdvice(
                                                "SHOW MATERIALIZED TABLES lists them. An ordinary table can be reconciled --against another."));
    }

    /** All materialized tables, each after those that it reads. */
    public static List<MaterializedTable> all(MetastoreConnection metastore) {
        Map<TableName, MaterializedTable> left = new LinkedHashMap<>();
        TableLedger.targets(metastore).forEach(name -> find(metastore, name).ifPresent(found -> left.put(name, found)));
        List<MaterializedTable> ordered = new ArrayList<>();
        while (!left.isEmpty()) {
            move(left.keySet().iterator().next(), left, ordered);
        }
        return ordered;
    }

    private static void move(TableName name, Map<TableName, MaterializedTable> left, List<MaterializedTable> ordered) {
        MaterializedTable table = left.remove(name);
        if (table != null) {
            table.definition().sources().hive().forEach(source -> move(source, left, ordered));
            ordered.add(table);
        }
    }

    /** The tables that read this one, directly or not, each after those that it reads. */
    public List<MaterializedTable> downstream() {
        Set<TableName> reached = new HashSet<>(Set.of(name()));
        List<MaterializedTable> above = new ArrayList<>();
        for (MaterializedTable other : all(metastore)) {
            if (other.definition().sources().hive().stream().anyMatch(reached::contains) && reached.add(other.name())) {
                above.add(other);
            }
        }
        return above;
    }

    public TableName name() {
        return table.name();
    }

    public TableLedger ledger() {
        return new TableLedger(metastore, table);
    }

    public ProgressFiles progress() {
        return new ProgressFiles(new Storage(metastore.settings()), ledger().directory("progress_" + definition.id()));
    }

    public Seals seals() {
        return ledger().read(definition.id()).seals();
    }

    public void setSuspended(boolean suspended) {
        try (HiveTransaction turn = HiveTransaction.forWriting(metastore, "DDL on " + name())) {
            turn.lock(TableLock.toAlter(name(), metastore.version()));
            Tables tables = new Tables(metastore);
            TableDefinition stored = tables.get(name());
            MaterializedDefinition.of(stored).ifPresent(now -> {
                stored.parameters()
                        .put(
                                MaterializedDefinition.PARAMETER,
                                now.withSuspended(suspended).toText());
                tables.replace(name(), stored);
            });
        }
    }

    /** The key by which the table's stream replaces rows. Empty if the stream only adds rows. */
    public List<String> key() {
        return Constraints.read(metastore, new Tables(metastore).get(name())).primaryKey();
    }

    public List<String> partitions() {
        return new TableParts(metastore, table).names(RowFilter.ANY);
    }

    String partitionOf(List<@Nullable Object> values) {
        List<Column> keys = table.partitionKeys();
        return PartitionNames.of(
                keys,
                IntStream.range(0, keys.size())
                        .mapToObj(i -> PartitionValues.respell(keys.get(i), Objects.toString(values.get(i), "")))
                        .toList());
    }

    List<HiveTable> sources() {
        return definition.sources().hive().stream()
                .map(source -> HiveTable.of(new Tables(metastore).get(source), metastore.version()))
                .toList();
    }

    /** The write ids of the transactional sources, now. */
    public Map<String, IdSnapshot> sourcePositions() {
        Map<String, IdSnapshot> positions = new TreeMap<>();
        sources().stream()
                .filter(HiveTable::isTransactional)
                .forEach(source -> positions.put(
                        source.name().qualified(),
                        new Snapshots(metastore).of(source.name()).writeIds()));
        return positions;
    }

    public long lastWriteId() {
        return new Snapshots(metastore).of(name()).writeIds().highWatermark();
    }

    String rowsQuery() {
        return "SELECT * FROM " + SqlText.name(name());
    }
}
