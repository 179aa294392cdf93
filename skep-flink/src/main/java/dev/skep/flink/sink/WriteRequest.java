package dev.skep.flink.sink;

import dev.skep.core.HiveSettings;
import dev.skep.core.key.KeyRules;
import dev.skep.core.key.TableKey;
import dev.skep.core.table.Column;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionNames;
import dev.skep.core.table.StaticPartitions;
import dev.skep.flink.compat.plan.PlanStep;
import dev.skep.flink.partition.CommitPlan;
import dev.skep.flink.runtime.Roles;
import dev.skep.flink.runtime.SessionZone;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * What a statement asks of the sink, as far as the planner has told it.
 *
 * @param options the table's properties and the statement's hints
 * @param changes the kinds of change that the query gives. Unknown in a plan that was compiled earlier
 * @param edits given if the rows update or delete others by their ids
 */
record WriteRequest(
        HiveSettings hive,
        HiveTable table,
        Configuration options,
        DynamicTableFactory.Context statement,
        Optional<TableKey> tableKey,
        Map<String, String> staticPartition,
        boolean overwrite,
        @Nullable ChangelogMode changes,
        @Nullable RowEdits edits) {
    RowType rowType() {
        return (RowType) statement.getPhysicalRowDataType().getLogicalType();
    }

    ReadableConfig job() {
        return statement.getConfiguration();
    }

    boolean isBatch() {
        return job().get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH;
    }

    boolean onlyInserts() {
        return changes != null && changes.containsOnly(RowKind.INSERT);
    }

    boolean plannerKnowsKey() {
        return statement.getCatalogTable().getResolvedSchema().getPrimaryKey().isPresent();
    }

    /** An overwrite writes the rows that it is given, and edits name their rows by id. */
    @Nullable
    TableKey key() {
        return overwrite || edits != null ? null : tableKey.orElse(null);
    }

    /** The key, with what this statement's rows do to those that have it. */
    @Nullable
    TableKey keyWithRules(DataStream<RowData> input, @Nullable List<String> listed) {
        TableKey key = key();
        if (key == null) {
            // A refresh commits one partition at a time, so a row that moves is in two for a moment.
            return tableKey.filter(unused -> !SinkKeys.isOnlyNorely(statement.getCatalogTable())
                            && !Roles.of(job()).refreshes())
                    .map(unique -> new TableKey(unique.columns(), null, KeyRules.UNIQUE))
                    .orElse(null);
        }
        List<String> written = listed == null ? null : SinkKeys.written(table, key, listed);
        Set<Integer> version = key.version() == null ? Set.of() : Set.of(table.indexOf(key.version()));
        boolean result = !onlyInserts()
                && !isBatch()
                && new QueryResults(changes != null).areComputedBy(PlanStep.of(input), version);
        if (result && written != null) {
            SinkKeys.requireClearable(table, key, rowType());
        }
        return new TableKey(
                key.columns(),
                key.version(),
                result
                        ? new KeyRules(KeyRules.Kind.RESULT, written, 0)
                        : new KeyRules(
                                KeyRules.Kind.CHANGES,
                                written,
                                options.get(SinkOptions.DELETED_KEY_RETENTION).toMillis()));
    }

    /** The partition that the statement names in full, spelt as its rows would spell it. */
    Optional<String> namedPartition() {
        List<Column> keys = table.partitionKeys();
        if (staticPartition.size() < keys.size()) {
            return Optional.empty();
        }
        List<String> values = keys.stream()
                .map(key -> StaticPartitions.spell(key, Objects.requireNonNull(staticPartition.get(key.name()))))
                .toList();
        return Optional.of(PartitionNames.of(keys, values));
    }

    CommitPlan commitPlan(boolean watermarkIsWallClock) {
        return CommitPlan.of(
                table,
                options,
                statement.getObjectIdentifier().getCatalogName(),
                SessionZone.of(job()),
                watermarkIsWallClock);
    }
}
