package dev.skep.mysqlcdc.compat;

import dev.skep.mysqlcdc.flink.Declaration;
import dev.skep.mysqlcdc.flink.Lineage;
import dev.skep.mysqlcdc.flink.Shards;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.cdc.connectors.mysql.source.MySqlSource;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceOptions;
import org.apache.flink.cdc.connectors.mysql.table.MySqlTableSource;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** Has the same abilities as Flink CDC's table source, so that plans and their operator ids are the same. */
final class MysqlTableSource implements ScanTableSource, SupportsReadingMetadata {
    private final MySqlTableSource original;
    private final ResolvedSchema schema;
    private final Map<String, String> options;
    private List<String> metadata;

    MysqlTableSource(
            MySqlTableSource original, ResolvedSchema schema, Map<String, String> options, List<String> metadata) {
        this.original = original;
        this.schema = schema;
        this.options = options;
        this.metadata = metadata;
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return original.getChangelogMode();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        SourceProvider provider = (SourceProvider) original.getScanRuntimeProvider(context);
        MySqlSource<?> source = (MySqlSource<?>) provider.createSource();
        Declaration declaration = declaration();
        Configuration given = Configuration.fromMap(options);
        Lineage lineage = new Lineage(
                "mysql://" + given.get(MySqlSourceOptions.HOSTNAME) + ":" + given.get(MySqlSourceOptions.PORT),
                given.get(MySqlSourceOptions.DATABASE_NAME) + "." + given.get(MySqlSourceOptions.TABLE_NAME),
                source.getBoundedness(),
                !getChangelogMode().containsOnly(RowKind.INSERT),
                given.get(MySqlSourceOptions.SCAN_STARTUP_MODE).equalsIgnoreCase("initial"),
                Shards.originFields(options, declaration));
        return SourceProvider.of(new MysqlSource(source, declaration, lineage));
    }

    private Declaration declaration() {
        Configuration given = Configuration.fromMap(options);
        RowType columns = (RowType) schema.toPhysicalRowDataType().getLogicalType();
        return new Declaration(
                columns,
                schema.getPrimaryKey().map(UniqueConstraint::getColumns).orElse(List.of()).stream()
                        .filter(columns.getFieldNames()::contains)
                        .toList(),
                List.copyOf(metadata),
                given.get(MySqlSourceOptions.SCAN_INCREMENTAL_SNAPSHOT_CHUNK_KEY_COLUMN),
                given.get(MySqlSourceOptions.SCAN_READ_CHANGELOG_AS_APPEND_ONLY_ENABLED),
                List.of(options.getOrDefault("debezium.skipped.operations", "").split("\\s*,\\s*", -1)),
                List.copyOf(given.get(MysqlCdcFactory.IGNORED_CHANGES)));
    }

    @Override
    public Map<String, DataType> listReadableMetadata() {
        return original.listReadableMetadata();
    }

    @Override
    public void applyReadableMetadata(List<String> keys, DataType produced) {
        original.applyReadableMetadata(keys, produced);
        metadata = keys;
    }

    @Override
    public DynamicTableSource copy() {
        return new MysqlTableSource((MySqlTableSource) original.copy(), schema, options, metadata);
    }

    @Override
    public String asSummaryString() {
        return original.asSummaryString();
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof MysqlTableSource source
                && original.equals(source.original)
                && options.equals(source.options);
    }

    @Override
    public int hashCode() {
        return Objects.hash(original, options);
    }
}
