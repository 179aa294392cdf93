package dev.skep.core.read;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Partitions;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.Column;
import dev.skep.core.table.FileEncoding;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionDefinition;
import dev.skep.core.table.PartitionNames;
import dev.skep.core.table.StorageFormat;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableShape;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.apache.orc.TypeDescription;

/** Finds the parts of a table, and asks the metastore for no more of them than a filter leaves. */
public final class TableParts {
    /** The metastore takes a partial name for a pattern, and these characters for themselves. */
    private static final Pattern LITERAL = Pattern.compile("[A-Za-z0-9_-]+");

    private final MetastoreConnection metastore;
    private final HiveTable table;
    private final Partitions partitions;

    public TableParts(MetastoreConnection metastore, HiveTable table) {
        this.metastore = metastore;
        this.table = table;
        this.partitions = new Partitions(metastore, table.name());
    }

    /** In order. A table without partitions has the one empty name. */
    public List<String> names(RowFilter filter) {
        if (!table.isPartitioned()) {
            return List.of("");
        }
        List<String> values = table.partitionKeys().stream()
                .map(key -> onlyValue(key, filter).orElse(""))
                .toList();
        return (values.stream().allMatch(String::isEmpty) ? partitions.names() : partitions.names(values))
                .stream()
                        .filter(new PartitionPruning(table.partitionKeys(), filter)::keeps)
                        .sorted()
                        .toList();
    }

    /** Only for strings: a number has many spellings, and Hive keeps whichever it was given. */
    private static Optional<String> onlyValue(Column key, RowFilter filter) {
        if (filter instanceof RowFilter.And and) {
            return and.parts().stream()
                    .flatMap(part -> onlyValue(key, part).stream())
                    .findFirst();
        }
        TypeDescription.Category type = key.type().getCategory();
        return filter instanceof RowFilter.Comparison comparison
                        && (type == TypeDescription.Category.STRING || type == TypeDescription.Category.VARCHAR)
                        && comparison.column().equals(key.name())
                        && comparison.operator() == RowFilter.Operator.EQUAL
                        && comparison.value() instanceof String value
                        && LITERAL.matcher(value).matches()
                ? Optional.of(value)
                : Optional.empty();
    }

    /** Those of the named parts that exist, in order. Fails if the table is no longer what it was. */
    public List<TablePart> describe(List<String> names) {
        TableDefinition definition = new Tables(metastore).get(table.name());
        TableShape.of(table).requireStillTrueOf(HiveTable.of(definition, table.hive()));
        if (!table.isPartitioned()) {
            return names.stream()
                    .map(name -> new TablePart(
                            name,
                            new Path(definition.storage().location()),
                            table.encoding(),
                            Instant.ofEpochSecond(table.createTime()),
                            definition.parameters()))
                    .toList();
        }
        return partitions.get(names).stream()
                .map(partition -> describe(definition, partition))
                .sorted(Comparator.comparing(TablePart::name))
                .toList();
    }

    private TablePart describe(TableDefinition definition, PartitionDefinition partition) {
        String name = PartitionNames.of(table.partitionKeys(), partition.values());
        FileEncoding encoding = FileEncoding.of(definition, partition);
        if (table.kind() == HiveTable.Kind.FULL_ACID && encoding.format() != StorageFormat.ORC) {
            throw new SkepException(
                    ErrorCode.UNSUPPORTED_TABLE,
                    "partition %s of %s is stored with %s, not as ORC"
                            .formatted(name, table.name(), partition.storage().inputFormat()));
        }
        return new TablePart(
                name,
                new Path(partition.storage().location()),
                encoding,
                Instant.ofEpochSecond(partition.createTime()),
                partition.parameters());
    }
}
