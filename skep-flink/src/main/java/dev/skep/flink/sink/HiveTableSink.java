package dev.skep.flink.sink;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.batch.ReadBasis;
import dev.skep.core.batch.WriteKind;
import dev.skep.core.commit.Truncation;
import dev.skep.core.key.KeyRules;
import dev.skep.core.key.TableKey;
import dev.skep.core.materialized.JobRole;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.materialized.Safeguards;
import dev.skep.core.table.Column;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionNames;
import dev.skep.core.table.StaticPartitions;
import dev.skep.flink.compat.overflow.OverflowChecks;
import dev.skep.flink.compat.plan.BorrowedRows;
import dev.skep.flink.compat.plan.PlanStep;
import dev.skep.flink.compat.plan.Shuffles;
import dev.skep.flink.compat.plan.StepEdits;
import dev.skep.flink.data.RowIdColumn;
import dev.skep.flink.narrowing.CheckedSink;
import dev.skep.flink.partition.CommitPlan;
import dev.skep.flink.runtime.ClientChecks;
import dev.skep.flink.runtime.Roles;
import dev.skep.flink.runtime.SessionZone;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple5;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.TableDistribution;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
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

/** A statement that writes to a table: any number of writers, then one committer. */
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
        SinkChecks.requireValid(hive, table, commitPlan(false), statement.getClassLoader());
    }

    public HiveSettings hive() {
        return hive;
    }

    public HiveTable table() {
        return table;
    }

    private CommitPlan commitPlan(boolean watermarkIsWallClock) {
        return CommitPlan.of(
                table,
                options,
                statement.getObjectIdentifier().getCatalogName(),
                SessionZone.of(job),
                watermarkIsWallClock);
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
        return plannerKnowsKey() ? ChangelogMode.upsert(true) : ChangelogMode.all();
    }

    private boolean onlyInserts() {
        return changes != null && changes.containsOnly(RowKind.INSERT);
    }

    private boolean plannerKnowsKey() {
        return statement.getCatalogTable().getResolvedSchema().getPrimaryKey().isPresent();
    }

    /** An overwrite writes the rows that it is given, and edits name their rows by id. */
    private @Nullable TableKey key() {
        return overwrite || edits != null ? null : tableKey.orElse(null);
    }

    /** The key, with what this statement's rows do to those that have it. */
    private @Nullable TableKey keyWithRules(DataStream<RowData> input, @Nullable List<String> listed) {
        TableKey key = key();
        if (key == null) {
            // A refresh commits one partition at a time, so a row that moves is in two for a moment.
            return tableKey.filter(unused -> !SinkKeys.isOnlyNorely(statement.getCatalogTable())
                            && !Roles.of(job).refreshes())
                    .map(unique -> new TableKey(unique.columns(), null, KeyRules.UNIQUE))
                    .orElse(null);
        }
        List<String> written = listed == null ? null : SinkKeys.written(table, key, listed);
        Set<Integer> version = key.version() == null ? Set.of() : Set.of(table.indexOf(key.version()));
        boolean result = !onlyInserts()
                && !isBatch()
                && new QueryResults(changes != null).areComputedBy(PlanStep.of(input), version);
        if (result && written != null) {
            SinkKeys.requireClearable(table, key, rowType);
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
            return attach(ids, input, listed, "Write ", "Commit ");
        };
    }

    /** Appends rows that the planner knows nothing of. The operators' own names keep their metrics apart. */
    public DataStreamSink<?> appendDeadLetters(DataStream<RowData> input) {
        return attach(step -> Optional.empty(), input, null, "Stage dead letters for ", "Add dead letters to ");
    }

    private DataStreamSink<?> attach(
            ProviderContext ids,
            DataStream<RowData> input,
            @Nullable List<String> listed,
            String write,
            String commit) {
        TableKey planned = keyWithRules(input, listed);
        KeyedInput.Ordered rows = toWriters(input, planned, ids);
        // The versions of a query's result have only to choose among its rows, which is done by now.
        TableKey key = planned != null && rows.ignoresVersions()
                ? new TableKey(planned.columns(), null, planned.rules())
                : planned;
        Upstream upstream = new Upstream(input);
        SinkPlan plan = new SinkPlan(
                hive,
                table,
                rowType,
                SinkChecks.staging(table, options),
                options.get(SinkOptions.BUFFER_SIZE).getBytes(),
                job.getOptional(SinkOptions.STATEMENT_TOKEN)
                        .filter(token -> !token.isEmpty())
                        .orElseGet(() -> UUID.randomUUID().toString()),
                commitsAtCheckpoints(input, upstream),
                options.get(SinkOptions.ACCEPT_DUPLICATES));
        JobRole role = Roles.of(job);
        Optional<JobRole.Streaming> stream = Optional.ofNullable(role.stream())
                .filter(own -> table.parameters()
                        .getOrDefault(MaterializedDefinition.PARAMETER, "")
                        .contains(own.definition()));
        if (stream.isEmpty() && !role.refreshes() && !RowEdits.DELETE.equals(edits)) {
            Safeguards.checkWrite(table, overwrite ? Safeguards.Write.OVERWRITE : Safeguards.Write.ADD_OR_CHANGE);
        }
        boolean accepted = options.get(SinkOptions.ACCEPT_DROPPED_DELETES);
        Mirror mirror = null;
        if (key != null && key() != null) {
            List<KeySource> sources = KeySource.behind(
                    PlanStep.of(input),
                    key.columns().stream().map(table::indexOf).collect(Collectors.toSet()));
            sources.forEach(source -> source.requireTablesApartIn(table));
            if (listed == null) {
                upstream.feedWholeRowsTo(hive, table);
            }
            // A materialized table has one stream for life.
            mirror = stream.isEmpty() && !onlyInserts() ? Mirror.of(sources, table, key, accepted) : null;
        }
        CommitterPlan committing = new CommitterPlan(
                writeKind(key, upstream, role, stream),
                overwrite ? namedPartition().orElse(null) : null,
                commitPlan(upstream.watermarkIsWallClock()),
                upstream.isEndless(),
                rows.dropsDeletes() && !accepted,
                mirror,
                stream.map(own -> new ProgressReport.Plan(
                                own.progressDirectory(),
                                upstream.changeStreams().orElse(-1)))
                        .orElse(null));
        SingleOutputStreamOperator<Tuple5<String, Integer, String, Long, String>> staged = rows.rows()
                .transform(
                        write + table.name(),
                        WriterOperator.REPORT,
                        new WriterOperator(plan, key, edits, rows.retractions()));
        Optional<Integer> parallelism = options.getOptional(SinkOptions.PARALLELISM);
        StepEdits.setParallelism(
                PlanStep.of(staged),
                parallelism.orElse(input.getParallelism()),
                parallelism.isPresent() || PlanStep.of(input).hasFixedParallelism());
        SingleOutputStreamOperator<Void> committer = Shuffles.toOneTask(staged)
                .transform(commit + table.name(), Types.VOID, new CommitterOperator(plan, committing))
                .forceNonParallel();
        // Under speculative execution, two attempts would each abort the other's transaction.
        StepEdits.forbidSpeculation(PlanStep.of(committer));
        DataStreamSink<Void> end =
                committer.sinkTo(new DiscardingSink<>()).name("End").setParallelism(1);

        ids.generateUid("write").ifPresent(staged::uid);
        ids.generateUid("commit").ifPresent(committer::uid);
        ids.generateUid("end").ifPresent(end::uid);
        return end;
    }

    private WriteKind writeKind(
            @Nullable TableKey key, Upstream upstream, JobRole role, Optional<JobRole.Streaming> stream) {
        long fileBytes = options.get(SinkOptions.FILE_SIZE).getBytes();
        if (overwrite) {
            boolean readsItself = edits != null || upstream.reads(table.name());
            return new WriteKind.Overwrite(fileBytes, readsItself ? ReadBasis.now(hive, table) : null, key);
        }
        if (edits != null) {
            ReadBasis basis = ReadBasis.now(hive, table);
            return role.refreshes()
                    ? new WriteKind.Refresh(fileBytes, basis)
                    : new WriteKind.Edit(fileBytes, basis, key);
        }
        WriteKind.Insert insert = key == null ? new WriteKind.Append(fileBytes) : new WriteKind.Upsert(fileBytes, key);
        return stream.isPresent()
                ? new WriteKind.MaterializedStream(insert, stream.get().definition())
                : insert;
    }

    private KeyedInput.Ordered toWriters(DataStream<RowData> input, @Nullable TableKey key, ProviderContext ids) {
        if (key == null || key.rules().kind() == KeyRules.Kind.UNIQUE) {
            return new KeyedInput.Ordered(inAnyOrder(input), null, false, false);
        }
        boolean mayUpdate = !onlyInserts() && !isBatch();
        return new KeyedInput(table, rowType, key)
                .ordered(input, !isBatch() && !plannerKnowsKey(), mayUpdate, job, ids);
    }

    private DataStream<RowData> inAnyOrder(DataStream<RowData> input) {
        if (table.bucketing().isBucketed() && !RowEdits.DELETE.equals(edits)) {
            return BucketShuffle.of(input, table, rowType);
        }
        // A batch job copies no rows anyway.
        return isBatch() || options.contains(SinkOptions.PARALLELISM) ? input : BorrowedRows.of(input);
    }

    /** The partition that the statement names in full, spelt as its rows would spell it. */
    private Optional<String> namedPartition() {
        List<Column> keys = table.partitionKeys();
        if (staticPartition.size() < keys.size()) {
            return Optional.empty();
        }
        List<String> values = keys.stream()
                .map(key -> StaticPartitions.spell(key, Objects.requireNonNull(staticPartition.get(key.name()))))
                .toList();
        return Optional.of(PartitionNames.of(keys, values));
    }

    /** Refuses the settings under which rows would be staged and never committed. */
    private boolean commitsAtCheckpoints(DataStream<RowData> input, Upstream upstream) {
        if (isBatch()) {
            return false;
        }
        // The session's settings reach the environment only when the job is submitted.
        boolean checkpointing = job.getOptional(CheckpointingOptions.CHECKPOINTING_INTERVAL)
                .map(interval -> !interval.isZero())
                .orElseGet(input.getExecutionEnvironment().getCheckpointConfig()::isCheckpointingEnabled);
        SinkChecks.requireCommitsPossible(table, job, checkpointing, upstream.isEndless());
        return checkpointing;
    }

    private boolean isBatch() {
        return job.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH;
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
        return supportsGrouping && key() == null && edits == null;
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
        if (replaces && !isBatch()) {
            throw new SkepException(
                    ErrorCode.UNSUPPORTED_OPERATION,
                    "INSERT OVERWRITE of " + table.name() + " needs batch mode",
                    "In a stream, each checkpoint would replace the one before.",
                    "SET 'execution.runtime-mode' = 'batch'; or use INSERT INTO.");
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
