package dev.skep.core.batch;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import dev.skep.core.layout.AcidDirectory;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.layout.PartitionListing;
import dev.skep.core.layout.TableSnapshot;
import dev.skep.core.metastore.HiveTransaction;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Partitions;
import dev.skep.core.metastore.StaleStatistics;
import dev.skep.core.metastore.Tables;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.Column;
import dev.skep.core.table.FieldDefinition;
import dev.skep.core.table.FileEncoding;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionDefinition;
import dev.skep.core.table.PartitionNames;
import dev.skep.core.table.PartitionValues;
import dev.skep.core.table.StorageDefinition;
import dev.skep.core.table.StorageFormat;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.orc.TypeDescription;

/** The table that a commit writes to, as it is at the time of the commit. */
public record TargetTable(MetastoreConnection metastore, TableDefinition definition, HiveTable table) {
    public static TargetTable load(MetastoreConnection metastore, TableName name) {
        TableDefinition definition = new Tables(metastore).get(name);
        return new TargetTable(metastore, definition, HiveTable.of(definition, metastore.version()));
    }

    /** The directories of those of the named partitions that exist. */
    public Map<String, Path> locate(List<String> names) {
        return table.isPartitioned() ? locations(partitions().get(names)) : Map.of("", new Path(table.location()));
    }

    public Map<String, Path> locateAll() {
        return locate(table.isPartitioned() ? partitions().names() : List.of());
    }

    /** The directories of the named partitions, whether or not the metastore has them yet. */
    public Map<String, Path> directories(List<String> names) {
        return withDefaults(names, locate(names));
    }

    private Map<String, Path> withDefaults(List<String> names, Map<String, Path> known) {
        Map<String, Path> all = new TreeMap<>(known);
        names.forEach(name -> all.computeIfAbsent(name, unused -> new Path(table.location() + "/" + name)));
        return all;
    }

    /** Adds those of the named partitions that the metastore does not have. */
    public List<PartitionDefinition> create(List<String> names) {
        return partitions()
                .getOrCreate(
                        definition, names.stream().collect(Collectors.toMap(name -> name, PartitionNames::valuesOf)));
    }

    private Partitions partitions() {
        return new Partitions(metastore, table.name());
    }

    /** Does all that must come before the first file of a transaction, and returns each partition's directory. */
    public Map<String, Path> register(
            List<String> names,
            boolean overwrite,
            boolean deletes,
            HiveTransaction transaction,
            long writeId,
            TableSnapshot snapshot) {
        StaleStatistics statistics = new StaleStatistics(metastore, table.name(), writeId, snapshot.writeIds());
        if (!table.isPartitioned()) {
            statistics.withdraw(definition);
            return locate(names);
        }
        if (names.isEmpty()) {
            return Map.of();
        }
        requireOneSpelling(names, overwrite);
        List<PartitionDefinition> partitions = create(names);
        List<PartitionDefinition> fitted =
                partitions.stream().map(partition -> fit(partition, false)).toList();
        // As an update even where it only inserts, so that Hive aborts an earlier update that would change its rows.
        transaction.register(table.name(), writeId, names, overwrite || deletes);
        statistics.withdraw(partitions, fitted);
        return locations(partitions);
    }

    /** The same for a plain table, whose new partitions are added when they are ready. */
    public Map<String, Path> preparePlain(StagedBatch batch, boolean overwrite) {
        StaleStatistics statistics = StaleStatistics.ofPlain(metastore, table.name());
        if (!table.isPartitioned()) {
            statistics.withdraw(definition);
            return locate(batch.partitions());
        }
        requireOneSpelling(batch.partitions(), overwrite);
        List<PartitionDefinition> partitions = existing(batch);
        List<PartitionDefinition> fitted =
                partitions.stream().map(partition -> fit(partition, overwrite)).toList();
        statistics.withdraw(partitions, overwrite ? partitions : fitted);
        statistics.withdrawTotals(definition);
        return withDefaults(batch.partitions(), locations(partitions));
    }

    /** The last thing before an overwrite of a plain table is decided, since it changes what the old files mean. */
    public void giveTablesColumns(StagedBatch batch) {
        List<PartitionDefinition> partitions = table.isPartitioned() ? existing(batch) : List.of();
        StaleStatistics.ofPlain(metastore, table.name())
                .withdraw(
                        partitions,
                        partitions.stream()
                                .map(partition -> fit(partition, true))
                                .toList());
    }

    private List<PartitionDefinition> existing(StagedBatch batch) {
        Set<String> names = Set.copyOf(batch.partitions());
        return partitions().get(batch.partitions()).stream()
                .filter(partition -> names.contains(nameOf(partition)))
                .toList();
    }

    /** The files of a partition that the metastore does not have yet would stay behind. */
    public void requireStillAt(String location) {
        if (!table.location().equals(location)) {
            throw new SkepException(
                            ErrorCode.SCHEMA_CHANGED,
                            "the location of %s has changed under the job".formatted(table.name()),
                            "It began with %s; the table now has %s.".formatted(location, table.location()))
                    .withAdvice("Undo the change, run the job and stop it with a savepoint; then change the table.");
        }
    }

    /** An overwrite of hr=1 would leave the rows of hr=01, which a query cannot tell from its own. */
    private void requireOneSpelling(List<String> names, boolean overwrite) {
        List<Column> keys = table.partitionKeys();
        if (!overwrite || keys.stream().allMatch(key -> key.type().getCategory() == TypeDescription.Category.STRING)) {
            return;
        }
        Set<String> written = Set.copyOf(names);
        for (String name : partitions().names()) {
            List<String> values = PartitionNames.valuesOf(name);
            String usual = PartitionNames.of(
                    keys,
                    IntStream.range(0, keys.size())
                            .mapToObj(i -> PartitionValues.format(
                                    keys.get(i), PartitionValues.parse(keys.get(i), values.get(i))))
                            .toList());
            if (written.contains(usual) && !written.contains(name)) {
                throw new SkepException(
                        ErrorCode.OVERWRITE_CONFLICT,
                        "cannot overwrite %s of %s, which also has the partition %s"
                                .formatted(usual, table.name(), name),
                        "Its rows would stay beside the new ones. Drop it first, or rename it in Hive.");
            }
        }
    }

    /** Hive 3's cleaner takes the base of an aborted overwrite for real, and deletes the rows below it. */
    public void removeAbortedBases(Collection<Path> partitions, TableSnapshot snapshot, Storage storage)
            throws IOException {
        if (table.hive() == HiveVersion.HIVE_4 || snapshot.writeIds().aborted().isEmpty()) {
            return;
        }
        Set<String> names = snapshot.writeIds().aborted().stream()
                .map(id -> AcidDirectory.base(id).name())
                .collect(Collectors.toSet());
        for (Path partition : partitions) {
            for (FileStatus entry : storage.listIfPresent(partition)) {
                if (names.contains(entry.getPath().getName())
                        && !PartitionListing.isMarkedCompacted(storage, entry.getPath())) {
                    storage.delete(entry.getPath());
                }
            }
        }
    }

    /**
     * The partition as it must be for Hive to read the table's files in it. It gains the columns that were added to
     * the table alone. Any other difference would change the meaning of its old files, which only an overwrite of a
     * plain table may do: a transaction could not take it back.
     */
    private PartitionDefinition fit(PartitionDefinition partition, boolean overwrite) {
        PartitionDefinition fitted = partition.copy();
        StorageDefinition stored = partition.storage();
        boolean sameBuckets = !table.bucketing().isBucketed()
                || Math.max(1, stored.bucketCount()) == table.bucketing().count();
        Optional<FileEncoding> encoding =
                StorageFormat.of(stored).map(format -> FileEncoding.of(definition, partition));
        boolean sameFormat = encoding.map(FileEncoding::describe)
                .equals(Optional.of(table.encoding().describe()));
        List<FieldDefinition> columns = definition.storage().columns();
        boolean lagsBehind = stored.columns().size() <= columns.size()
                && IntStream.range(0, stored.columns().size())
                        .allMatch(i -> isSame(stored.columns().get(i), columns.get(i)));
        if (sameFormat && sameBuckets && (lagsBehind || table.encoding().format() == StorageFormat.ORC)) {
            if (lagsBehind && stored.columns().size() < columns.size()) {
                fitted.storage().setColumns(columns);
            }
        } else if (overwrite && sameFormat && sameBuckets) {
            fitted.storage().setColumns(columns);
        } else {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_TABLE,
                            "cannot write to partition %s of %s".formatted(nameOf(partition), table.name()),
                            "It is stored as %s in %d buckets, with the columns %s."
                                    .formatted(
                                            encoding.map(FileEncoding::describe).orElse(stored.inputFormat()),
                                            Math.max(1, stored.bucketCount()),
                                            encoding.map(FileEncoding::rowType).orElse("of its SerDe")),
                            "The table has %s in %d, with %s."
                                    .formatted(
                                            table.encoding().describe(),
                                            table.bucketing().count(),
                                            table.encoding().rowType()))
                    .withAdvice("Drop the partition first, or rewrite it with Hive's INSERT OVERWRITE.");
        }
        return fitted;
    }

    private boolean isSame(FieldDefinition ofPartition, FieldDefinition ofTable) {
        StorageFormat format = table.encoding().format();
        boolean byName = format == StorageFormat.PARQUET || format == StorageFormat.JSON;
        return ofPartition.type().equals(ofTable.type())
                && (!byName || ofPartition.name().equals(ofTable.name()));
    }

    /**
     * Whether a write with a higher id has committed that ours cannot come before: for an append an overwrite,
     * whose base would hide our delta, and for an overwrite any write, which would outlive it.
     */
    public boolean isOvertaken(
            long writeId, boolean overwrite, List<String> names, TableSnapshot snapshot, Storage storage)
            throws IOException {
        if (!snapshot.writeIds().anyCommitted(writeId + 1, Long.MAX_VALUE)) {
            return false;
        }
        for (Path location : locate(names).values()) {
            if (PartitionListing.of(storage, location, snapshot).chosen().stream()
                    .anyMatch(directory -> directory.lastWriteId() > writeId
                            && (overwrite || directory.kind() == AcidDirectory.Kind.BASE))) {
                return true;
            }
        }
        return false;
    }

    public Optional<String> firstChangedSince(
            IdSnapshot basis, List<String> names, TableSnapshot snapshot, Storage storage) throws IOException {
        NavigableSet<Long> later = snapshot.writeIds().committedSince(basis);
        for (Map.Entry<String, Path> partition : locate(names).entrySet()) {
            for (AcidDirectory directory :
                    PartitionListing.of(storage, partition.getValue(), snapshot).chosen()) {
                if (!later.subSet(directory.firstWriteId(), true, directory.lastWriteId(), true)
                        .isEmpty()) {
                    return Optional.of(partition.getKey());
                }
            }
        }
        return Optional.empty();
    }

    private Map<String, Path> locations(List<PartitionDefinition> partitions) {
        Map<String, Path> locations = new TreeMap<>();
        partitions.forEach(partition ->
                locations.put(nameOf(partition), new Path(partition.storage().location())));
        return locations;
    }

    private String nameOf(PartitionDefinition partition) {
        return PartitionNames.of(table.partitionKeys(), partition.values());
    }
}
