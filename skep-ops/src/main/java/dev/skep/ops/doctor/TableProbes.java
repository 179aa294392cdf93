package dev.skep.ops.doctor;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.layout.PlainFiles;
import dev.skep.core.metastore.Databases;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Partitions;
import dev.skep.core.metastore.Tables;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.Compression;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionDefinition;
import dev.skep.core.table.PartitionNames;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import dev.skep.ops.survey.Humanize;
import dev.skep.ops.survey.TableReader;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** Checks as many tables as the time allows: their codecs, and whether their directories match their partitions. */
public final class TableProbes {
    private static final int MOST_FINDINGS = 20;

    private final MetastoreConnection metastore;
    private final Storage storage;
    private final Instant deadline;

    public TableProbes(MetastoreConnection metastore, Duration time) {
        this.metastore = metastore;
        this.storage = new Storage(metastore.settings());
        this.deadline = Instant.now().plus(time);
    }

    private boolean hasTime() {
        return Instant.now().isBefore(deadline);
    }

    /**
     * The findings say how many tables were checked.
     *
     * @param databases empty for all
     */
    public List<Finding> run(List<String> databases) {
        List<String> known = new Databases(metastore).names();
        databases.stream().filter(name -> !known.contains(name)).findFirst().ifPresent(name -> {
            throw new SkepException(ErrorCode.TABLE_NOT_FOUND, "there is no database " + name)
                    .withAdvice("Check --database.");
        });
        List<TableName> names = databases.isEmpty()
                ? TableReader.names(metastore)
                : databases.stream()
                        .flatMap(database -> new Tables(metastore)
                                .names(database).stream().map(table -> new TableName(database, table)))
                        .toList();
        List<Finding> codecs = new ArrayList<>();
        List<Finding> partitions = new ArrayList<>();
        int seen = 0;
        for (; seen < names.size() && hasTime() && codecs.size() + partitions.size() < MOST_FINDINGS; seen++) {
            TableName name = names.get(seen);
            try {
                Optional<TableDefinition> stored = new Tables(metastore).find(name);
                stored.flatMap(table -> codec(name, table)).ifPresent(codecs::add);
                Optional<HiveTable> table = stored.flatMap(found -> TableReader.withFiles(found, metastore.version()))
                        .filter(HiveTable::isPartitioned);
                if (table.isPresent()) {
                    partitions.addAll(compare(table.get()));
                }
            } catch (IOException e) {
                partitions.add(Finding.of(
                                "partitions",
                                Storage.failed("list the directories of " + name, e),
                                "Check the table's location.")
                        .asWarning());
            }
        }
        if (seen > 0 && !hasTime()) {
            // The time ran out during the last table.
            seen--;
        }
        if (seen == 0 && !names.isEmpty() && codecs.isEmpty() && partitions.isEmpty()) {
            return List.of(Finding.warn(
                    "partitions",
                    "there was not the time to examine " + names.get(0) + " or any other table",
                    "Give --database a smaller one."));
        }
        String extent = seen == names.size()
                ? Humanize.count(seen, "table")
                : "the first %d of %d tables; give --database for others".formatted(seen, names.size());
        return Stream.concat(
                        Finding.orPass(codecs, "codecs", "Hive can read those of " + extent).stream(),
                        Finding.orPass(partitions, "partitions", "directories and partitions agree in " + extent)
                                .stream())
                .toList();
    }

    private Optional<Finding> codec(TableName name, TableDefinition table) {
        Map<String, String> parameters = table.parameters();
        try {
            if (parameters.containsKey(Compression.PROPERTY)) {
                Compression.of(name, parameters, metastore.version());
            }
            Compression.requireReadable(
                    parameters.getOrDefault("parquet.compression", "").toUpperCase(Locale.ROOT),
                    name,
                    parameters,
                    metastore.version());
            return Optional.empty();
        } catch (SkepException e) {
            return Optional.of(Finding.of("codecs", e, "Choose another codec."));
        }
    }

    private List<Finding> compare(HiveTable table) throws IOException {
        Map<List<String>, Path> directories = new LinkedHashMap<>();
        find(table, new Path(table.location()), List.of(), directories);
        Partitions partitions = new Partitions(metastore, table.name());
        List<String> elsewhere = partitions.names().stream()
                .filter(name -> directories.remove(PartitionNames.valuesOf(name)) == null)
                .toList();
        List<String> missing = new ArrayList<>();
        for (PartitionDefinition partition : hasTime() ? partitions.get(elsewhere) : List.<PartitionDefinition>of()) {
            Path location = new Path(partition.storage().location());
            directories
                    .values()
                    .removeIf(directory ->
                            directory.toUri().getPath().equals(location.toUri().getPath()));
            if (hasTime() && !storage.exists(location)) {
                missing.add(PartitionNames.of(table.partitionKeys(), partition.values()));
            }
        }
        // A stream that marks its partitions adds each to the metastore only once it is ready.
        boolean waits = table.parameters().keySet().stream().anyMatch(key -> key.contains("sink.partition-commit."));
        long settled = waits ? Instant.now().minus(Duration.ofDays(1)).toEpochMilli() : Long.MAX_VALUE;
        List<String> strays = new ArrayList<>();
        for (Map.Entry<List<String>, Path> directory : directories.entrySet()) {
            if (hasTime()
                    && PlainFiles.entries(storage, directory.getValue()).stream()
                                    .mapToLong(FileStatus::getModificationTime)
                                    .max()
                                    .orElse(Long.MAX_VALUE)
                            < settled) {
                strays.add(PartitionNames.of(table.partitionKeys(), directory.getKey()));
            }
        }
        List<Finding> faults = new ArrayList<>();
        if (!strays.isEmpty()) {
            faults.add(Finding.warn(
                    "partitions",
                    "%s has directories without a partition, which no query reads: %s"
                            .formatted(table.name(), Humanize.some(strays)),
                    "If they belong there: MSCK REPAIR TABLE " + table.name()));
        }
        if (!missing.isEmpty()) {
            faults.add(Finding.warn(
                    "partitions",
                    "%s has partitions without a directory, which read as empty: %s"
                            .formatted(table.name(), Humanize.some(missing)),
                    "Restore them, or: MSCK REPAIR TABLE " + table.name() + " DROP PARTITIONS"));
        }
        return faults;
    }

    private void find(HiveTable table, Path directory, List<String> values, Map<List<String>, Path> found)
            throws IOException {
        if (values.size() == table.partitionKeys().size()) {
            found.put(values, directory);
            return;
        }
        String start = table.partitionKeys().get(values.size()).name() + "=";
        for (FileStatus entry : hasTime() ? PlainFiles.entries(storage, directory) : List.<FileStatus>of()) {
            String name = entry.getPath().getName();
            if (entry.isDirectory() && name.regionMatches(true, 0, start, 0, start.length())) {
                find(
                        table,
                        entry.getPath(),
                        Stream.concat(values.stream(), PartitionNames.valuesOf(name).stream())
                                .toList(),
                        found);
            }
        }
    }
}
