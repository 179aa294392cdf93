package dev.skep.flink.catalog;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.Constraints;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.FieldDefinition;
import dev.skep.core.table.StorageDefinition;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Stores a view of Hive's dialect as Hive does. */
record ViewCreation(MetastoreConnection metastore, TableName name) {
    /** @param ifPresent FAIL, KEEP or REPLACE */
    void create(
            String ifPresent,
            String original,
            String expanded,
            List<FieldDefinition> columns,
            Map<String, String> properties) {
        Tables tables = new Tables(metastore);
        Optional<TableDefinition> present = tables.find(name);
        if (present.isPresent() && ifPresent.equals("KEEP")) {
            return;
        }
        PasswordFiles.requireNoneIn(original);
        StorageDefinition storage = StorageDefinition.withoutSerde(
                "org.apache.hadoop.mapred.TextInputFormat",
                "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat");
        storage.setColumns(columns);
        TableDefinition view = TableDefinition.of(name, TableDefinition.Type.VIEW, storage, List.of(), properties);
        view.setQuery(original, expanded);
        if (present.isPresent() && ifPresent.equals("REPLACE") && present.get().isView()) {
            view.keepOwnerAndCreateTimeOf(present.get());
            try (DdlLock lock = DdlLock.toAlter(metastore, name)) {
                tables.replace(name, view);
            }
        } else if (!tables.create(view, Constraints.NONE) && !ifPresent.equals("KEEP")) {
            throw new SkepException(ErrorCode.INVALID_TABLE, name + " already exists");
        }
    }
}
