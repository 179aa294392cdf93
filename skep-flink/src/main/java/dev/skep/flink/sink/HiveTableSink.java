package dev.skep.flink.sink;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.commit.Truncation;
import dev.skep.core.key.TableKey;
import dev.skep.core.materialized.Safeguards;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.StaticPartitions;
import dev.skep.flink.compat.overflow.OverflowChecks;
import dev.skep.flink.data.RowIdColumn;
import dev.skep.flink.narrowing.CheckedSink;
import dev.skep.flink.runtime.ClientChecks;
import dev.skep.flink.runtime.JobCounters;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.TableDistribution;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.RowLevelModificationScanContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsBucketing;
import org.apache.flink.table.connector.sink.abilities.SupportsOverwrite;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelDelete;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelUpdate;
import org.apache.flink.table.connector.sink.abilities.SupportsTruncate;
import org.apache.flink.table.connector.sink.abilities.SupportsWritingMetadata;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Hears from the planner what a statement asks of a table. {@link SinkOperators} then adds the operators that do it. */
public final class HiveTableSink
        implements CheckedSink,
                SupportsPartitioning,
                SupportsBucketing,
                SupportsOverwrite,
                SupportsTruncate,
                SupportsRowLevelUpdate,
                SupportsRowLevelDelete,
                SupportsWritingMetadata {
    private final HiveSettings hive;
    private final HiveTable table;
    private final Configuration options;
    private final DynamicTableFactory.Context statement;
    private final RowType rowType;
    private final ReadableConfig job;
    private final Optional<TableKey> tableKey;
    private Map<String, String> staticPartition = Map.of();
    private boolean overwrite;

    /** Unknown in a plan that was compiled earlier. */
    private @Nullable ChangelogMode changes;

    private @Nullable RowEdits edits;

    /** @param options the table's properties and the statement's hints */
    public HiveTableSink(
            HiveSettings hive, HiveTable table, Configuration options, DynamicTableFactory.Context statement) {
        this.hive = hive;
        this.table = table;
        this.options = options;
        this.statement = statement;
        this.rowType = (RowType) statement.getPhysicalRowDataType().getLogicalType();
        this.job = statement.getConfiguration();
        this.tableKey = SinkKeys.of(table, statement.getCatalogTable());
        SinkChecks.requireWritable(hive, table, options);
        SinkChecks.requireValid(hive, table, request().commitPlan(false), statement.getClassLoader());
    }

    public HiveSettings hive() {
        return hive;
    }

    public HiveTable table() {
        return table;
    }

    private WriteRequest request() {
        return new WriteRequest(hive, table, options, statement, tableKey, staticPartition, overwrite, changes, edits);
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
        // Only the first request describes the query. The planner ends by asking every sink about all kinds of change.
        if (changes == null) {
            changes = requested;
        }
        if (requested.containsOnly(RowKind.INSERT)) {
            return requested;
        }
        if (tableKey.isEmpty()) {
            throw SinkKeys.required(
                    table, "the query changes its results, and " + table.name() + " has no key to find them by");
        }
        // Only if the planner knows the key can it tell whether an update may change it.
        return request().plannerKnowsKey() ? ChangelogMode.upsert(true) : ChangelogMode.all();
    }

    @Override
    @SuppressWarnings("deprecation") // Its successor is an ability, which plans that were compiled earlier lack.
    public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
        List<String> columns = statement.getCatalogTable().getResolvedSchema().getColumnNames();
        List<String> listed = context.getTargetColumns()
                .filter(targets -> targets.length > 0)
                .map(targets -> Stream.concat(
                                Arrays.stream(targets).map(path -> columns.get(path[0])),
                                staticPartition.keySet().stream())
                        .toList())
                .orElse(null);
        if (listed != null && edits == null) {
            SinkChecks.requireNoDefaults(
                    hive,
                    table,
                    columns.stream().filter(column -> !listed.contains(column)).toList());
        }
        return (DataStreamSinkProvider) (ids, input) -> {
            if (!ClientChecks.areMade(job)) {
                OverflowChecks.ALL.addTo(input, job);
            }
            return new SinkOperators(request(), input, ids, listed)
                    .attach(JobCounters.WRITER_OPERATOR + table.name(), JobCounters.COMMITTER_OPERATOR + table.name());
        };
    }

    /** Appends rows that the planner knows nothing of. The operators' own names keep their metrics apart. */
    public DataStreamSink<?> appendDeadLetters(DataStream<RowData> input) {
        return new SinkOperators(request(), input, step -> Optional.empty(), null)
                .attach("Stage dead letters for " + table.name(), "Add dead letters to " + table.name());
    }

    /** The planner adds static values to each row, so only an overwrite without rows needs them. */
    @Override
    public void applyStaticPartition(Map<String, String> partition) {
        // The planner would cut a value that is too large for its key, or make it NULL.
        table.partitionKeys().forEach(key -> StaticPartitions.spell(key, partition.get(key.name())));
        staticPartition = new HashMap<>(partition);
    }

    /** In batch mode the planner then sorts by partition, which makes for few, large stripes, and would reorder changes. */
    @Override
    public boolean requiresPartitionGrouping(boolean supportsGrouping) {
        return supportsGrouping && request().key() == null && edits == null;
    }

    @Override
    public Set<TableDistribution.Kind> listAlgorithms() {
        return Set.of(TableDistribution.Kind.HASH, TableDistribution.Kind.UNKNOWN);
    }

    @Override
    public boolean requiresBucketCount() {
        return true;
    }

    @Override
    public void applyOverwrite(boolean replaces) {
        if (replaces && !request().isBatch()) {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_OPERATION,
                            "INSERT OVERWRITE of " + table.name() + " needs batch mode",
                            "In a stream, each checkpoint would replace the one before.")
                    .withAdvice("SET 'execution.runtime-mode' = 'batch'; or use INSERT INTO.");
        }
        overwrite = replaces;
    }

    @Override
    public RowLevelDeleteInfo applyRowLevelDelete(@Nullable RowLevelModificationScanContext unused) {
        edit(RowEdits.DELETE);
        return RowEdits.deleteInfo();
    }

    @Override
    public RowLevelUpdateInfo applyRowLevelUpdate(
            List<org.apache.flink.table.catalog.Column> updated, @Nullable RowLevelModificationScanContext unused) {
        SinkKeys.requireUntouched(
                table.name().toString(),
                statement.getCatalogTable(),
                updated.stream().map(column -> column.getName()).toList());
        edit(new RowEdits(rowType.getFieldCount(), rowType.getFieldCount(), -1));
        return RowEdits.updateInfo(statement.getCatalogTable().getResolvedSchema());
    }

    @Override
    public Map<String, DataType> listWritableMetadata() {
        return new TreeMap<>(Map.of(RowIdColumn.ID, DataTypes.STRING(), RowIdColumn.INSERTS, DataTypes.BOOLEAN()));
    }

    /** How MERGE arrives, for which Flink has no interface. */
    @Override
    public void applyWritableMetadata(List<String> keys, DataType type) {
        int columns = rowType.getFieldCount();
        if (keys.contains(RowIdColumn.INSERTS)) {
            edit(new RowEdits(
                    columns + keys.indexOf(RowIdColumn.ID), columns, columns + keys.indexOf(RowIdColumn.INSERTS)));
        }
    }

    private void edit(RowEdits how) {
        RowEdits.requirePossible(table);
        edits = how;
    }

    @Override
    public void executeTruncation() {
        Safeguards.checkWrite(table, Safeguards.Write.OVERWRITE);
        Truncation.of(hive, table, SinkChecks.staging(table, options), partition -> true);
    }

    @Override
    public DynamicTableSink copy() {
        HiveTableSink copy = new HiveTableSink(hive, table, options, statement);
        copy.staticPartition = staticPartition;
        copy.overwrite = overwrite;
        copy.changes = changes;
        copy.edits = edits;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return "Hive table " + table.name();
    }
}
