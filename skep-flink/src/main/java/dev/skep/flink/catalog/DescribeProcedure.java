package dev.skep.flink.catalog;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.DatabaseDefinition;
import dev.skep.core.metastore.Databases;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.StorageDefinition;
import dev.skep.core.table.StorageFormat;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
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
            DatabaseDefinition found = new Databases(metastore)
                    .find(database)
                    .orElseThrow(() -> new SkepException(
                            ErrorCode.TABLE_NOT_FOUND, "the database " + database + " does not exist"));
            rows.add(Row.of("database", "name", found.name(), found.comment()));
            add(rows, "database", "location", found.location());
            add(rows, "database", "managed location", found.managedLocation());
            add(rows, "database", "owner", found.owner());
            addAll(rows, "property", found.parameters());
        } else {
            describe(rows, new Tables(metastore).get(new TableName(database, table)));
        }
        return rows.toArray(Row[]::new);
    }

    private static void describe(List<Row> rows, TableDefinition table) {
        StorageDefinition storage = table.storage();
        StorageFormat.columnsOf(storage)
                .forEach(field -> rows.add(Row.of("column", field.name(), field.type(), field.comment())));
        table.partitionKeys()
                .forEach(field -> rows.add(Row.of("partition column", field.name(), field.type(), field.comment())));
        add(rows, "table", "database", table.name().database());
        add(rows, "table", "owner", table.owner());
        add(rows, "table", "created", Instant.ofEpochSecond(table.createTime()));
        add(rows, "table", "type", table.typeName());
        add(rows, "table", "location", storage.hasLocation() ? storage.location() : null);
        add(rows, "table", "view", table.originalQuery());
        addAll(rows, "property", table.parameters());
        add(rows, "storage", "serde", storage.serde());
        add(rows, "storage", "input format", storage.inputFormat());
        add(rows, "storage", "output format", storage.outputFormat());
        if (storage.bucketCount() > 0) {
            add(rows, "storage", "buckets", storage.bucketCount());
            add(rows, "storage", "bucket columns", String.join(", ", storage.bucketColumns()));
        }
        addAll(rows, "serde property", storage.serdeParameters());
    }

    private static void addAll(List<Row> rows, String section, Map<String, String> values) {
        new TreeMap<>(values).forEach((key, value) -> add(rows, section, key, value));
    }

    private static void add(List<Row> rows, String section, String name, @Nullable Object value) {
        if (value != null) {
            rows.add(Row.of(section, name, value.toString(), null));
        }
    }
}
