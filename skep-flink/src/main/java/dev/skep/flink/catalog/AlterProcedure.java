package dev.skep.flink.catalog;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import dev.skep.core.commit.FileLoad;
import dev.skep.core.commit.Truncation;
import dev.skep.core.materialized.Safeguards;
import dev.skep.core.metastore.Constraints;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.PartitionCatalog;
import dev.skep.core.metastore.PartitionRepair;
import dev.skep.core.metastore.Tables;
import dev.skep.core.read.PartitionPruning;
import dev.skep.core.read.RowFilter;
import dev.skep.core.read.TableParts;
import dev.skep.core.table.Column;
import dev.skep.core.table.FieldDefinition;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionNames;
import dev.skep.core.table.PartitionValues;
import dev.skep.core.table.StaticPartitions;
import dev.skep.core.table.StorageDefinition;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import dev.skep.flink.sink.SinkChecks;
import java.io.File;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.hadoop.fs.Path;

/**
 * Carries out those of Hive's statements on a table that Flink has no syntax for. The translation of Hive's DDL
 * calls it in the table's own database, which is how it learns of the current one. It is not for users.
 */
public final class AlterProcedure implements Procedure {
    static final String NAME = "skep$alter";

    private static final Map<String, RowFilter.Operator> OPERATORS = Map.of(
            "<", RowFilter.Operator.LESS,
            "<=", RowFilter.Operator.LESS_OR_EQUAL,
            ">", RowFilter.Operator.GREATER,
            ">=", RowFilter.Operator.GREATER_OR_EQUAL);

    private final MetastoreConnection metastore;
    private final String database;

    AlterProcedure(MetastoreConnection metastore, String database) {
        this.metastore = metastore;
        this.database = database;
    }

    /** The words are the table, the action, the count of partition keys, each key and its value, and the arguments. */
    public String[] call(ProcedureContext context, String... words) {
        TableName name = new TableName(database, words[0]);
        int firstArgument = 3 + 2 * Integer.parseInt(words[2]);
        Map<String, String> spec = pairs(List.of(words).subList(3, firstArgument));
        List<String> arguments = List.of(words).subList(firstArgument, words.length);
        switch (words[1]) {
            case "truncate" -> truncate(name, spec, arguments);
            case "drop partitions", "purge partitions" -> drop(name, arguments, words[1].startsWith("purge"));
            case "view" -> {
                int end = 4 + 3 * Integer.parseInt(arguments.get(3));
                new ViewCreation(metastore, name)
                        .create(
                                arguments.get(0),
                                arguments.get(1),
                                arguments.get(2),
                                fields(arguments.subList(4, end)),
                                pairs(arguments.subList(end, arguments.size())));
            }
            case "load" -> loadFiles(name, spec, arguments);
            case "repair" -> {
                try (DdlLock lock = DdlLock.toAlter(metastore, name)) {
                    new PartitionRepair(metastore, load(name))
                            .run(!arguments.contains("drop"), !arguments.contains("add"));
                }
            }
            default -> alter(name, words[1], spec, arguments);
        }
        return new String[0];
    }

    private TableDefinition load(TableName name) {
        TableDefinition table = new Tables(metastore).get(name);
        if (FlinkTables.isFlinkOnly(table) || table.isView()) {
            throw new SkepException(ErrorCode.UNSUPPORTED_TABLE, name + " is not a Hive table")
                    .withAdvice("Use Flink's own statements on it.");
        }
        return table;
    }

    private static Map<String, String> pairs(List<String> words) {
        Map<String, String> pairs = new LinkedHashMap<>();
        for (int i = 0; i < words.size(); i += 2) {
            pairs.put(words.get(i), words.get(i + 1));
        }
        return pairs;
    }

    private List<List<String>> matching(TableDefinition table, TableName name, Map<String, String> spec) {
        List<List<String>> found = PartitionOperations.matching(new PartitionCatalog(metastore), table, spec);
        if (found.isEmpty()) {
            throw new SkepException(ErrorCode.INVALID_OPTION, "%s has no partition %s".formatted(name, spec))
                    .withAdvice("SHOW PARTITIONS lists those that it has.");
        }
        return found;
    }

    /** Each condition is the number of its clause, a key, an operator and a value. As in Hive, none need match. */
    private void drop(TableName name, List<String> words, boolean purge) {
        try (DdlLock lock = DdlLock.toRemove(metastore, name)) {
            HiveTable table = HiveTable.of(load(name), metastore.version());
            Map<String, List<RowFilter>> comparisons = new HashMap<>();
            Map<String, List<Map<String, String>>> equalities = new HashMap<>();
            for (int i = 0; i < words.size(); i += 4) {
                List<RowFilter> filters = comparisons.computeIfAbsent(words.get(i), unused -> new ArrayList<>());
                List<Map<String, String>> values =
                        equalities.computeIfAbsent(words.get(i), unused -> new ArrayList<>());
                String column = words.get(i + 1);
                String operator = words.get(i + 2);
                String text = words.get(i + 3);
                Column key = table.partitionKeys().stream()
                        .filter(candidate -> candidate.name().equals(column))
                        .findFirst()
                        .orElseThrow(() -> cannotChoose(table, column, operator, text));
                if (operator.equals("=")) {
                    values.add(Map.of(column, text.isEmpty() ? text : StaticPartitions.spell(key, text)));
                } else {
                    filters.add(comparison(table, key, operator, text));
                }
            }
            Set<String> chosen = new TreeSet<>();
            comparisons.forEach((clause, filters) -> new TableParts(metastore, table)
                    .names(new RowFilter.And(filters)).stream()
                            .filter(partition -> equalities.getOrDefault(clause, List.of()).stream()
                                    .allMatch(value -> PartitionOperations.agrees(
                                            table.partitionKeys(), PartitionNames.valuesOf(partition), value)))
                            .forEach(chosen::add));
            for (String partition : chosen) {
                new PartitionCatalog(metastore).drop(table.name(), PartitionNames.valuesOf(partition), purge);
            }
        }
    }

    private static RowFilter comparison(HiveTable table, Column key, String operator, String text) {
        if (PartitionValues.parse(key, text) instanceof Serializable constant) {
            RowFilter comparison = new RowFilter.Comparison(
                    key.name(),
                    OPERATORS.getOrDefault(operator, RowFilter.Operator.NOT_EQUAL),
                    constant instanceof Long
                                    || constant instanceof Integer
                                    || constant instanceof Short
                                    || constant instanceof Byte
                            ? new BigDecimal(constant.toString())
                            : constant);
            // A filter that is not exact keeps every partition, which here would drop them all.
            if (new PartitionPruning(table.partitionKeys(), comparison).isExact()) {
                return comparison;
            }
        }
        throw cannotChoose(table, key.name(), operator, text);
    }

    private static SkepException cannotChoose(HiveTable table, String key, String operator, String text) {
        return new SkepException(
                        ErrorCode.INVALID_OPTION,
                        "cannot choose partitions of %s by %s %s '%s'".formatted(table.name(), key, operator, text))
                .withAdvice("Compare a partition key that is a string, an integer or a date with a value of its type.");
    }

    /** The arguments are the path, whether it is copied or moved, and whether the files replace others. */
    private void loadFiles(TableName name, Map<String, String> spec, List<String> arguments) {
        TableDefinition definition = load(name);
        HiveTable table = HiveTable.of(definition, metastore.version());
        if (table.kind() != HiveTable.Kind.FULL_ACID
                && Constraints.read(metastore, definition).keyIsReliable()) {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_TABLE,
                            "cannot load files into " + name,
                            "Queries rely on its primary key, which the files could break.")
                    .withAdvice("Drop the key, or make it NORELY.");
        }
        Safeguards.checkWrite(
                table,
                arguments.get(2).equals("overwrite") ? Safeguards.Write.OVERWRITE : Safeguards.Write.ADD_OR_CHANGE);
        List<String> keys =
                table.partitionKeys().stream().map(key -> key.name()).toList();
        if (!spec.keySet().equals(Set.copyOf(keys))) {
            throw new SkepException(
                    ErrorCode.INVALID_OPTION,
                    "LOAD DATA must give a value to exactly the partition keys of %s: %s".formatted(name, keys));
        }
        List<String> values = table.partitionKeys().stream()
                .map(key -> StaticPartitions.spell(key, spec.get(key.name())))
                .toList();
        boolean local = arguments.get(1).equals("copy");
        Path source = new Path(arguments.get(0));
        new FileLoad(metastore.settings(), table, SinkChecks.staging(table, Configuration.fromMap(table.parameters())))
                .run(
                        local ? new Path(new Path(new File("").getAbsoluteFile().toURI()), source) : source,
                        PartitionNames.of(table.partitionKeys(), values),
                        arguments.get(2).equals("overwrite"),
                        !local);
    }

    /** @param typed the values as they were typed, by which Hive 4 goes if the statement names every key */
    private void truncate(TableName name, Map<String, String> read, List<String> typed) {
        TableDefinition definition = load(name);
        Map<String, String> spec = new LinkedHashMap<>(read);
        if (spec.size() == definition.partitionKeys().size() && metastore.version() == HiveVersion.HIVE_4) {
            Iterator<String> values = typed.iterator();
            spec.replaceAll((key, unused) -> values.next());
        }
        HiveTable table = HiveTable.of(definition, metastore.version());
        Safeguards.checkWrite(table, Safeguards.Write.OVERWRITE);
        Set<List<String>> wanted = spec.isEmpty() ? Set.of() : Set.copyOf(matching(definition, name, spec));
        Truncation.of(
                metastore.settings(),
                table,
                SinkChecks.staging(table, Configuration.fromMap(table.parameters())),
                partition -> spec.isEmpty() || wanted.contains(PartitionNames.valuesOf(partition)));
    }

    private void alter(TableName name, String action, Map<String, String> spec, List<String> arguments) {
        try (DdlLock lock = DdlLock.toAlter(metastore, name)) {
            TableDefinition table = load(name);
            if (spec.isEmpty()) {
                change(table, name, action, arguments);
                Safeguards.checkAlter(metastore, name, table);
                new Tables(metastore)
                        .replace(
                                name,
                                table,
                                action.endsWith("columns") && arguments.get(0).equals("cascade"));
                return;
            }
            PartitionCatalog partitions = new PartitionCatalog(metastore);
            List<List<String>> matches = matching(table, name, spec);
            if (action.equals("location") && matches.size() > 1) {
                throw new SkepException(
                        ErrorCode.INVALID_OPTION,
                        "%s names several partitions of %s, which cannot share a location".formatted(spec, name));
            }
            for (List<String> values : matches) {
                partitions.find(name, values).ifPresent(partition -> {
                    table.setStorage(partition.storage());
                    change(table, name, action, arguments);
                    partitions.replace(partition);
                });
            }
        }
    }

    private static void change(TableDefinition table, TableName name, String action, List<String> arguments) {
        StorageDefinition storage = table.storage();
        if (!action.endsWith("columns")
                && !action.equals("serde properties")
                && HiveTable.kindOf(table) != HiveTable.Kind.PLAIN) {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_OPERATION,
                            "cannot change the %s of %s, which is transactional".formatted(action, name))
                    .withAdvice("Create a new table, and copy the rows.");
        }
        switch (action) {
            case "add columns" -> new ColumnChanges(table).add(fields(arguments.subList(1, arguments.size())));
            case "replace columns" -> new ColumnChanges(table).replace(fields(arguments.subList(1, arguments.size())));
            case "change columns" -> {
                // Cascade, the old name, the new column, and where it goes if it moves.
                ColumnChanges columns = new ColumnChanges(table);
                columns.change(arguments.get(1), fields(arguments.subList(2, 5)).get(0));
                arguments.stream().skip(5).forEach(after -> columns.move(arguments.get(2), after));
            }
            case "location" -> storage.setLocation(Locations.qualified(storage.location(), arguments.get(0)));
            case "format" -> {
                StorageDefinition model =
                        FileFormat.named(arguments.get(0)).orElseThrow().newStorage();
                storage.setFormats(model.inputFormat(), model.outputFormat());
                storage.setSerde(model.serde());
            }
            case "serde" -> {
                storage.setSerde(arguments.get(0));
                storage.serdeParameters().putAll(pairs(arguments.subList(1, arguments.size())));
            }
            case "serde properties" -> storage.serdeParameters().putAll(pairs(arguments));
            default -> throw new IllegalArgumentException("Unknown action: " + action);
        }
    }

    /** Each is a name, a type as Hive spells it, and a comment. */
    private static List<FieldDefinition> fields(List<String> words) {
        return IntStream.iterate(0, i -> i < words.size(), i -> i + 3)
                .mapToObj(i -> new FieldDefinition(
                        words.get(i), words.get(i + 1), words.get(i + 2).isEmpty() ? null : words.get(i + 2)))
                .toList();
    }
}
