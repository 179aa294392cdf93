package dev.skep.flink.catalog;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.Databases;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.StorageFormat;
import dev.skep.core.table.TableName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.jspecify.annotations.Nullable;

/** DESCRIBE FORMATTED, or with no table's name DESCRIBE DATABASE. It is called as {@link AlterProcedure} is. */
public final class DescribeProcedure implements Procedure {
    static final String NAME = "skep$describe";

    private final MetastoreConnection metastore;
    private final String database;

    DescribeProcedure(MetastoreConnection metastore, String database) {
        this.metastore = metastore;
        this.database = database;
    }

    public @DataTypeHint("ROW<section STRING, name STRING, `value` STRING, `comment` STRING>") Row[] call(
            ProcedureContext context, String table) {
        List<Row> rows = new ArrayList<>();
        if (table.isEmpty()) {
            Database found = new Databases(metastore)
                    .find(database)
                    .orElseThrow(() -> new SkepException(
                            ErrorCode.TABLE_NOT_FOUND, "the database " + database + " does not exist"));
            rows.add(Row.of("database", "name", found.getName(), found.getDescription()));
            add(rows, "database", "location", found.getLocationUri());
            add(rows, "database", "managed location", found.getManagedLocationUri());
            add(rows, "database", "owner", found.getOwnerName());
            addAll(rows, "property", found.getParameters());
        } else {
            describe(rows, new Tables(metastore).get(new TableName(database, table)));
        }
        return rows.toArray(Row[]::new);
    }

    private static void describe(List<Row> rows, Table table) {
        StorageDescriptor storage = table.getSd();
        StorageFormat.columnsOf(storage)
                .forEach(field -> rows.add(Row.of("column", field.getName(), field.getType(), field.getComment())));
        table.getPartitionKeys()
                .forEach(field ->
                        rows.add(Row.of("partition column", field.getName(), field.getType(), field.getComment())));
        add(rows, "table", "database", table.getDbName());
        add(rows, "table", "owner", table.getOwner());
        add(rows, "table", "created", Instant.ofEpochSecond(table.getCreateTime()));
        add(rows, "table", "type", table.getTableType());
        add(rows, "table", "location", storage.getLocation());
        add(rows, "table", "view", table.getViewOriginalText());
        addAll(rows, "property", table.getParameters());
        add(rows, "storage", "serde", storage.getSerdeInfo().getSerializationLib());
        add(rows, "storage", "input format", storage.getInputFormat());
        add(rows, "storage", "output format", storage.getOutputFormat());
        if (storage.getNumBuckets() > 0) {
            add(rows, "storage", "buckets", storage.getNumBuckets());
            add(rows, "storage", "bucket columns", String.join(", ", storage.getBucketCols()));
        }
        addAll(rows, "serde property", storage.getSerdeInfo().getParameters());
    }

    private static void addAll(List<Row> rows, String section, @Nullable Map<String, String> values) {
        new TreeMap<>(Objects.requireNonNullElse(values, Map.<String, String>of()))
                .forEach((key, value) -> add(rows, section, key, value));
    }

    private static void add(List<Row> rows, String section, String name, @Nullable Object value) {
        if (value != null) {
            rows.add(Row.of(section, name, value.toString(), null));
        }
    }
}
