package dev.skep.sql.compat;

import dev.skep.flink.sink.SinkKeys;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.SinkModifyOperation;

/**
 * Tells the planner the key of an INSERT's target where the catalog must not: queries would take the table's rows
 * for unique. The planner then keeps one key's changes in order, and passes on deletes of rows that it has not seen.
 */
final class KeyedTargets {
    private KeyedTargets() {}

    static ModifyOperation declare(ModifyOperation write) {
        if (!(write instanceof SinkModifyOperation insert)
                || insert.isUpdate()
                || insert.isDelete()
                || insert.isOverwrite()) {
            return write;
        }
        ContextResolvedTable table = insert.getContextResolvedTable();
        ResolvedSchema schema = table.getResolvedSchema();
        Map<String, String> options = new HashMap<>(table.getTable().getOptions());
        options.putAll(insert.getDynamicOptions());
        List<String> key = SinkKeys.undeclared(options);
        if (key.isEmpty()
                || schema.getPrimaryKey().isPresent()
                || !schema.getColumnNames().containsAll(key)) {
            return write;
        }
        ResolvedSchema keyed =
                new ResolvedSchema(schema.getColumns(), List.of(), UniqueConstraint.primaryKey("key", key), List.of());
        return new SinkModifyOperation(
                withSchema(table, keyed),
                insert.getChild(),
                insert.getStaticPartitions(),
                insert.getTargetColumns(),
                false,
                insert.getDynamicOptions());
    }

    static ContextResolvedTable withSchema(ContextResolvedTable table, ResolvedSchema schema) {
        return ContextResolvedTable.permanent(
                table.getIdentifier(),
                table.getCatalog().orElseThrow(),
                new ResolvedCatalogTable((CatalogTable) table.getTable(), schema));
    }
}
