package dev.skep.core.metastore;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.layout.AcidDirectory;
import dev.skep.core.layout.PlainFiles;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionDefinition;
import dev.skep.core.table.PartitionNames;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** MSCK REPAIR: brings the metastore's list of a table's partitions in line with the directories. */
public record PartitionRepair(MetastoreConnection metastore, TableDefinition table) {
    private TableName name() {
        return table.name();
    }

    public void run(boolean add, boolean drop) {
        if (!table.isPartitioned()) {
            return;
        }
        Storage storage = new Storage(metastore.settings());
        Partitions partitions = new Partitions(metastore, name());
        List<PartitionDefinition> known = partitions.get(partitions.names());
        try {
            if (add) {
                Map<List<String>, Path> found = new LinkedHashMap<>();
                find(storage, new Path(table.storage().location()), List.of(), found);
                // A directory may be a partition's under other values, which must not make its rows count twice.
                Set<String> used = known.stream()
                        .map(partition -> pathOf(new Path(partition.storage().location())))
                        .collect(Collectors.toSet());
                known.forEach(partition -> found.remove(partition.values()));
                found.values().removeIf(directory -> used.contains(pathOf(directory)));
                requireKnownWriteIds(storage, found.values());
                partitions.add(table, found);
            }
            for (PartitionDefinition partition : drop ? known : List.<PartitionDefinition>of()) {
                if (!storage.exists(new Path(partition.storage().location()))) {
                    new PartitionCatalog(metastore).drop(name(), partition.values());
                }
            }
        } catch (IOException e) {
            throw Storage.failed("look for the partitions of " + name(), e);
        }
    }

    private static String pathOf(Path directory) {
        return directory.toUri().getPath();
    }

    private void find(Storage storage, Path directory, List<String> values, Map<List<String>, Path> found)
            throws IOException {
        if (values.size() == table.partitionKeys().size()) {
            Path other = found.put(values, directory);
            if (other != null) {
                throw invalid(directory, "It stands for the same partition as " + other + ".");
            }
            return;
        }
        String key = table.partitionKeys().get(values.size()).name();
        for (FileStatus entry : PlainFiles.entries(storage, directory)) {
            String name = entry.getPath().getName();
            if (entry.isDirectory()
                    && name.regionMatches(true, 0, key + "=", 0, key.length() + 1)
                    && !name.endsWith("=")) {
                find(
                        storage,
                        entry.getPath(),
                        Stream.concat(values.stream(), PartitionNames.valuesOf(name).stream())
                                .toList(),
                        found);
            } else if (entry.isDirectory()
                    && metastore
                            .settings()
                            .get("hive.msck.path.validation")
                            .orElse("throw")
                            .equalsIgnoreCase("throw")) {
                throw invalid(
                        entry.getPath(),
                        "Its name is not " + key + "=VALUE. Move it away, or set hive.msck.path.validation to skip.");
            }
        }
    }

    /** Files from another warehouse would stay hidden, and then appear as this table reaches their write ids. */
    private void requireKnownWriteIds(Storage storage, Collection<Path> directories) throws IOException {
        if (HiveTable.kindOf(table) == HiveTable.Kind.PLAIN) {
            return;
        }
        long highest = new Snapshots(metastore).of(name()).writeIds().highWatermark();
        for (Path directory : directories) {
            for (FileStatus entry : PlainFiles.entries(storage, directory)) {
                if (AcidDirectory.parse(entry.getPath().getName())
                        .filter(found -> found.lastWriteId() > highest)
                        .isPresent()) {
                    throw invalid(entry.getPath(), "Its write id is not one of this table's.");
                }
            }
        }
    }

    private SkepException invalid(Path directory, String reason) {
        return new SkepException(
                ErrorCode.INVALID_TABLE, "cannot take %s for a partition of %s".formatted(directory, name()), reason);
    }
}
