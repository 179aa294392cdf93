package dev.skep.flink.catalog;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.Constraints;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;

/** Stores a view of Hive's dialect as Hive does. */
record ViewCreation(MetastoreConnection metastore, TableName name) {
    /** @param ifPresent FAIL, KEEP or REPLACE */
    void create(
            String ifPresent,
            String original,
            String expanded,
            List<FieldSchema> columns,
            Map<String, String> properties) {
        Tables tables = new Tables(metastore);
        Optional<Table> present = tables.find(name);
        if (present.isPresent() && ifPresent.equals("KEEP")) {
            return;
        }
        PasswordFiles.requireNoneIn(original);
        Table view = new Table();
        view.setDbName(name.database());
        view.setTableName(name.table());
        view.setTableType(FlinkTables.VIEW);
        view.setViewOriginalText(original);
        view.setViewExpandedText(expanded);
        view.setPartitionKeys(List.of());
        view.setParameters(new HashMap<>(properties));
        view.setSd(new StorageDescriptor());
        view.getSd().setCols(columns);
        view.getSd().setNumBuckets(-1);
        view.getSd().setSerdeInfo(new SerDeInfo(null, null, new HashMap<>()));
        view.getSd().setInputFormat("org.apache.hadoop.mapred.TextInputFormat");
        view.getSd().setOutputFormat("org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat");
        if (present.isPresent()
                && ifPresent.equals("REPLACE")
                && FlinkTables.VIEW.equals(present.get().getTableType())) {
            view.setOwner(present.get().getOwner());
            view.setCreateTime(present.get().getCreateTime());
            try (DdlLock lock = DdlLock.toAlter(metastore, name)) {
                tables.replace(name, view);
            }
        } else if (!tables.create(view, Constraints.NONE) && !ifPresent.equals("KEEP")) {
            throw new SkepException(ErrorCode.INVALID_TABLE, name + " already exists");
        }
    }
}
