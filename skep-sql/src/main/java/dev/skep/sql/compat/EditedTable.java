package dev.skep.sql.compat;

import dev.skep.flink.data.RowIdColumn;
import dev.skep.flink.sink.SinkOptions;
import dev.skep.flink.source.SourceOptions;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.SinkModifyOperation;

/** A full ACID table whose rows a statement reads with their ids, and writes back with the ids of those to delete. */
final class EditedTable implements AutoCloseable {
    private static final Column ID = Column.metadata(RowIdColumn.ID, DataTypes.STRING(), null, false);
    private static final Column INSERTS = Column.metadata(RowIdColumn.INSERTS, DataTypes.BOOLEAN(), null, false);

    private final CatalogManager catalogs;
    private final ContextResolvedTable table;

    EditedTable(CatalogManager catalogs, ContextResolvedTable table) {
        this.catalogs = catalogs;
        this.table = table;
        catalogs.createTemporaryTable(
                CatalogTable.newBuilder()
                        .schema(Schema.newBuilder()
                                .fromResolvedSchema(schemaWith(ID))
                                .build())
                        .options(Map.of(
                                SourceOptions.SOURCE_TABLE.key(),
                                table.getIdentifier().toObjectPath().getFullName()))
                        .build(),
                withIds(table.getIdentifier()),
                false);
    }

    /** The name that has the ids, for as long as this is open. */
    static ObjectIdentifier withIds(ObjectIdentifier name) {
        return ObjectIdentifier.of(name.getCatalogName(), name.getDatabaseName(), name.getObjectName() + "$rows");
    }

    /** Its schema has no key, or the planner would fold the rows by it. */
    ContextResolvedTable sink() {
        return KeyedTargets.withSchema(table, schemaWith(ID, INSERTS));
    }

    ModifyOperation insert(Table edits) {
        Map<String, String> key = table.getResolvedSchema()
                .getPrimaryKey()
                .map(declared -> Map.of(SinkOptions.PRIMARY_KEY.key(), String.join(",", declared.getColumns())))
                .orElse(Map.of());
        return new SinkModifyOperation(sink(), edits.getQueryOperation(), Map.of(), null, false, key);
    }

    private ResolvedSchema schemaWith(Column... metadata) {
        return ResolvedSchema.of(Stream.concat(table.getResolvedSchema().getColumns().stream(), Stream.of(metadata))
                .toList());
    }

    @Override
    public void close() {
        catalogs.dropTemporaryTable(withIds(table.getIdentifier()), true);
    }
}
