package dev.skep.flink.connector;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.Column;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionValues;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import dev.skep.flink.runtime.SessionZone;
import dev.skep.flink.sink.HiveJobOptions;
import dev.skep.flink.sink.HiveTableSink;
import dev.skep.flink.source.HiveTableSource;
import dev.skep.flink.source.SourceOptions;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.orc.TypeDescription;

/** Makes the source or sink of a Hive table, or says why there can be none. */
public final class HiveConnector {
    private HiveConnector() {}

    public static void checkOptions(TableName table, Map<String, String> options) {
        TableOptions.check(table, options);
    }

    /** Whether the options are those of another name for reading a Hive table. */
    public static boolean isAlias(Map<String, String> options) {
        return options.containsKey(SourceOptions.SOURCE_TABLE.key());
    }

    public static DynamicTableSource source(HiveSettings hive, DynamicTableFactory.Context context) {
        HiveTable table = describe(load(hive, context), context);
        RowType declared = rowType(context);
        for (int i = 0; i < table.allColumns().size(); i++) {
            if (!isSame(table.allColumns().get(i).type(), declared.getTypeAt(i))) {
                throw new SkepException(
                                ErrorCode.SCHEMA_CHANGED,
                                "the column %s of %s cannot be read as %s"
                                        .formatted(table.allColumns().get(i), table.name(), declared.getTypeAt(i)))
                        .withAdvice("Declare it with the table's own type, as LIKE does.");
            }
        }
        Configuration options =
                TableOptions.check(table.name(), context.getCatalogTable().getOptions());
        return new HiveTableSource(
                        inSession(hive, context),
                        table,
                        options,
                        context.getConfiguration(),
                        context.getPhysicalRowDataType())
                .checked(context.getClassLoader());
    }

    private static boolean isSame(TypeDescription stored, LogicalType declared) {
        List<TypeDescription> parts = Objects.requireNonNullElse(stored.getChildren(), List.of());
        String name =
                switch (stored.getCategory()) {
                    case BINARY -> "bytes";
                    case TIMESTAMP -> "timestamp(9)";
                    case STRUCT -> "row<";
                    case LIST, MAP -> stored.getCategory().getName() + "<";
                    default -> stored.toString();
                };
        return declared.asSummaryString()
                        .replace(" ", "")
                        .toLowerCase(Locale.ROOT)
                        .replaceFirst("notnull$", "")
                        .replaceFirst("<.*", "<")
                        .equals(name)
                && parts.size() == declared.getChildren().size()
                && IntStream.range(0, parts.size())
                        .allMatch(
                                i -> isSame(parts.get(i), declared.getChildren().get(i)));
    }

    private static HiveSettings inSession(HiveSettings hive, DynamicTableFactory.Context context) {
        return HiveJobOptions.onTopOf(hive, context.getConfiguration())
                .assumingZone(SessionZone.of(context.getConfiguration()));
    }

    public static DynamicTableSink sink(HiveSettings hive, DynamicTableFactory.Context context) {
        Stored stored = load(hive, context);
        HiveTable table = describe(stored, context);
        Map<String, String> options = context.getCatalogTable().getOptions();
        if (isAlias(options)) {
            throw unwritable(
                    table,
                    context.getObjectIdentifier().getObjectName() + " is a name for reading it. Use its own name.");
        }
        options.forEach((key, value) -> {
            if (Stream.of("orc.", "parquet.", "skep.").anyMatch(key::startsWith)
                    && !value.equals(table.parameters().get(key))) {
                throw new SkepException(ErrorCode.INVALID_OPTION, key + " cannot be given as a hint")
                        .withAdvice("Set it on the table with ALTER TABLE, so that Hive's own writers follow it too.");
            }
        });
        if (!stored.definition().storage().sortKeys().isEmpty()) {
            throw unwritable(table, "It is SORTED BY, and Skep does not sort rows within a bucket.");
        }
        if (stored.definition().storage().isStoredAsSubdirectories()) {
            throw unwritable(table, "It is skewed and STORED AS DIRECTORIES.");
        }
        if (stored.definition().is(TableDefinition.Type.MATERIALIZED_VIEW)) {
            throw unwritable(table, "It is a materialized view of Hive's.");
        }
        return new HiveTableSink(inSession(hive, context), table, TableOptions.check(table.name(), options), context);
    }

    private record Stored(TableDefinition definition, HiveTable table) {}

    private static Stored load(HiveSettings hive, DynamicTableFactory.Context context) {
        ObjectIdentifier id = context.getObjectIdentifier();
        try (MetastoreConnection metastore = new MetastoreConnection(hive)) {
            String aliased = context.getCatalogTable().getOptions().get(SourceOptions.SOURCE_TABLE.key());
            TableDefinition definition = new Tables(metastore)
                    .get(
                            aliased == null
                                    ? new TableName(id.getDatabaseName(), id.getObjectName())
                                    : TableName.parse(aliased, id.getDatabaseName()));
            return new Stored(definition, HiveTable.of(definition, metastore.version()));
        }
    }

    private static HiveTable describe(Stored stored, DynamicTableFactory.Context context) {
        HiveTable table = stored.table();
        table.partitionKeys().forEach(PartitionValues::requireSupported);
        // CREATE TABLE AS plans with the query's own spelling of the names.
        List<String> planned = rowType(context).getFieldNames().stream()
                .map(name -> name.toLowerCase(Locale.ROOT))
                .toList();
        List<String> actual = table.allColumns().stream().map(Column::name).toList();
        if (!planned.equals(actual)) {
            throw new SkepException(
                    ErrorCode.SCHEMA_CHANGED,
                    "the statement was planned for other columns than " + table.name() + " has",
                    "It expects " + planned + "; the table has " + actual + ".");
        }
        return table;
    }

    private static RowType rowType(DynamicTableFactory.Context context) {
        return (RowType) context.getPhysicalRowDataType().getLogicalType();
    }

    private static SkepException unwritable(HiveTable table, String reason) {
        return new SkepException(ErrorCode.UNSUPPORTED_TABLE, "cannot write to " + table.name(), reason);
    }
}
