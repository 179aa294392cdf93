package dev.skep.hiveql;

import dev.skep.hiveql.grammar.HiveQlParser;
import dev.skep.hiveql.grammar.HiveQlParser.AlterTableContext;
import dev.skep.hiveql.grammar.HiveQlParser.AlterationContext;
import dev.skep.hiveql.grammar.HiveQlParser.AnalyzeContext;
import dev.skep.hiveql.grammar.HiveQlParser.ColumnContext;
import dev.skep.hiveql.grammar.HiveQlParser.ConstantContext;
import dev.skep.hiveql.grammar.HiveQlParser.DescribeContext;
import dev.skep.hiveql.grammar.HiveQlParser.PartitionSpecContext;
import dev.skep.hiveql.grammar.HiveQlParser.PartitionValueContext;
import dev.skep.hiveql.grammar.HiveQlParser.QualifiedNameContext;
import dev.skep.hiveql.grammar.HiveQlParser.RepairContext;
import dev.skep.hiveql.grammar.HiveQlParser.TruncateContext;
import dev.skep.hiveql.statement.Call;
import dev.skep.hiveql.tree.Name;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Hive's statements on an existing table. What Flink has no syntax for becomes a call of one of the catalog's
 * own procedures, in the table's database.
 */
record TableStatements(Terminals terminals) {
    String alter(AlterTableContext context) {
        QualifiedNameContext table = context.qualifiedName();
        PartitionSpecContext partition = context.partitionSpec();
        AlterationContext change = context.alteration();
        String inFlink = "ALTER TABLE " + FlinkText.path(terminals.path(table, 3));
        boolean ofStorage = change.COLUMNS() != null
                || change.CHANGE() != null
                || (change.SET() != null && change.TBLPROPERTIES() == null);
        if (partition != null && !ofStorage) {
            throw terminals.error(partition.getStart(), "this change applies to a whole table");
        }
        if (ofStorage) {
            return call(table, partition, storageChange(change));
        }
        if (change.UNSET() != null) {
            return change.STRING_LITERAL().stream()
                    .map(key -> Quoting.flinkString(terminals.string(key)))
                    .collect(Collectors.joining(", ", inFlink + " RESET (", ")"));
        }
        if (change.TBLPROPERTIES() != null) {
            Options options = new Options(terminals.statement());
            terminals.properties(change.properties()).forEach(property -> options.add("", property));
            return inFlink + " SET " + options.list();
        }
        if (change.ADD() != null) {
            return change.newPartition().stream()
                    .map(added -> " " + inFlink(added.partitionSpec())
                            + (added.location() == null
                                    ? ""
                                    : " WITH ('hive.location-uri' = "
                                            + Quoting.flinkString(terminals.string(
                                                    added.location().STRING_LITERAL())) + ")"))
                    .collect(Collectors.joining(
                            "", inFlink + " ADD" + (change.ifNotExists() == null ? "" : " IF NOT EXISTS"), ""));
        }
        if (change.DROP() == null) {
            return call(table, null, List.of("repair", "add"));
        }
        // Each condition is the number of its PARTITION clause, a key, an operator and a value.
        List<String> words = new ArrayList<>(List.of(change.PURGE() == null ? "drop partitions" : "purge partitions"));
        for (PartitionSpecContext spec : change.partitionSpec()) {
            for (PartitionValueContext value : spec.partitionValue()) {
                words.addAll(List.of(
                        String.valueOf(change.partitionSpec().indexOf(spec)),
                        terminals.name(value.name()).lowerCase(),
                        value.comparison() == null ? "" : value.comparison().getText(),
                        constantOf(value)));
            }
        }
        return call(table, null, words);
    }

    private List<String> storageChange(AlterationContext change) {
        List<String> words = new ArrayList<>();
        if (change.SET() == null) {
            words.add(change.getStart().getText().toLowerCase(Locale.ROOT) + " columns");
            words.add(change.CASCADE() == null ? "restrict" : "cascade");
            Optional.ofNullable(change.old)
                    .ifPresent(old -> words.add(terminals.name(old).lowerCase()));
            change.column().forEach(column -> words.addAll(wordsOf(column)));
            if (change.FIRST() != null || change.after != null) {
                words.add(
                        change.after == null ? "" : terminals.name(change.after).lowerCase());
            }
        } else if (change.location() != null) {
            words.addAll(List.of("location", terminals.string(change.location().STRING_LITERAL())));
        } else if (change.format != null) {
            words.addAll(List.of("format", terminals.format(change.format)));
        } else {
            words.addAll(
                    change.SERDE() == null
                            ? List.of("serde properties")
                            : List.of("serde", terminals.string(change.STRING_LITERAL(0))));
            Optional.ofNullable(change.properties())
                    .map(terminals::properties)
                    .orElse(List.of())
                    .forEach(property -> words.addAll(List.of(property.key(), property.value())));
        }
        return words;
    }

    private List<String> wordsOf(ColumnContext column) {
        if (!column.columnConstraint().isEmpty()) {
            throw terminals.error(column.columnConstraint(0).getStart(), "ALTER TABLE cannot add a constraint");
        }
        return List.of(
                terminals.name(column.name()).lowerCase(),
                new TypeBuilder(terminals).build(column.type()).spelling(),
                terminals.comment(column.comment()).orElse(""));
    }

    String truncate(TruncateContext context) {
        return context.partitionSpec() == null
                ? "TRUNCATE TABLE " + FlinkText.path(terminals.path(context.qualifiedName(), 3))
                : call(
                        context.qualifiedName(),
                        context.partitionSpec(),
                        Stream.concat(
                                        Stream.of("truncate"),
                                        context.partitionSpec().partitionValue().stream()
                                                .map(this::asTyped))
                                .toList());
    }

    /** A number keeps its zeros. */
    private String asTyped(PartitionValueContext value) {
        String read = equalTo(value);
        return value.constant().STRING_LITERAL() == null
                        && value.constant().getText().matches("[-0-9.]+")
                ? value.constant().getText()
                : read;
    }

    String load(HiveQlParser.LoadContext context) {
        return call(
                context.qualifiedName(),
                context.partitionSpec(),
                List.of(
                        "load",
                        terminals.string(context.STRING_LITERAL()),
                        context.LOCAL() == null ? "move" : "copy",
                        context.OVERWRITE() == null ? "into" : "overwrite"));
    }

    String repair(RepairContext context) {
        return call(
                context.qualifiedName(),
                null,
                List.of(
                        "repair",
                        context.scope == null ? "add" : context.scope.getText().toLowerCase(Locale.ROOT)));
    }

    String analyze(AnalyzeContext context) {
        String columns = context.name().isEmpty()
                ? " FOR ALL COLUMNS"
                : terminals.names(context.name()).stream()
                        .map(name -> Quoting.flinkName(name.lowerCase()))
                        .collect(Collectors.joining(", ", " FOR COLUMNS ", ""));
        return "ANALYZE TABLE " + FlinkText.path(terminals.path(context.qualifiedName(), 3))
                + (context.partitionSpec() == null ? "" : " " + inFlink(context.partitionSpec()))
                + " COMPUTE STATISTICS" + (context.COLUMNS() == null ? "" : columns);
    }

    String describe(DescribeContext context) {
        if (context.FORMATTED() != null) {
            return call(terminals.path(context.qualifiedName(), 3), Call.DESCRIBE, List.of());
        }
        return "CALL " + FlinkText.path(terminals.path(context.qualifiedName(), 2)) + ".`skep$describe`('')";
    }

    String inFlink(PartitionSpecContext spec) {
        return spec.partitionValue().stream()
                .map(value -> Quoting.flinkName(terminals.name(value.name()).lowerCase())
                        + (value.constant() == null ? "" : " = " + literal(value)))
                .collect(Collectors.joining(", ", "PARTITION (", ")"));
    }

    private String literal(PartitionValueContext value) {
        String text = equalTo(value);
        return value.constant().STRING_LITERAL() == null ? text : Quoting.flinkString(text);
    }

    String equalTo(PartitionValueContext value) {
        if (value.comparison() != null && !value.comparison().getText().equals("=")) {
            throw terminals.error(value.comparison().getStart(), "only DROP PARTITION compares with anything but =");
        }
        return constantOf(value);
    }

    private String constantOf(PartitionValueContext value) {
        ConstantContext constant = value.constant();
        if (constant == null) {
            throw terminals.error(value.getStart(), "this partition key needs a value");
        }
        return new LiteralBuilder(terminals).partitionValue(constant);
    }

    /** The first word is the action. */
    private String call(QualifiedNameContext table, @Nullable PartitionSpecContext partition, List<String> words) {
        List<PartitionValueContext> keys = partition == null ? List.of() : partition.partitionValue();
        Map<String, String> spec = new LinkedHashMap<>();
        keys.forEach(key -> {
            if (spec.put(terminals.name(key.name()).lowerCase(), equalTo(key)) != null) {
                throw terminals.error(key.getStart(), "this partition key appears twice");
            }
        });
        return alter(terminals.path(table, 3), spec, words);
    }

    static String alter(List<Name> table, Map<String, String> partition, List<String> words) {
        List<String> arguments = new ArrayList<>(List.of(words.get(0), String.valueOf(partition.size())));
        partition.forEach((key, value) -> arguments.addAll(List.of(key, value)));
        arguments.addAll(words.subList(1, words.size()));
        return call(table, Call.ALTER, arguments);
    }

    private static String call(List<Name> table, String procedure, List<String> arguments) {
        List<Name> path = new ArrayList<>(table);
        Name own = path.set(path.size() - 1, new Name(procedure, 0));
        return Stream.concat(Stream.of(own.text()), arguments.stream())
                .map(Quoting::flinkString)
                .collect(Collectors.joining(", ", "CALL " + FlinkText.path(path) + "(", ")"));
    }
}
