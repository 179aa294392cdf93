package dev.skep.flink.sink;

import dev.skep.core.HiveSettings;
import dev.skep.core.batch.ReadBasis;
import dev.skep.core.batch.WriteKind;
import dev.skep.core.key.KeyRules;
import dev.skep.core.key.TableKey;
import dev.skep.core.materialized.JobRole;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.materialized.Safeguards;
import dev.skep.core.table.HiveTable;
import dev.skep.flink.compat.plan.BorrowedRows;
import dev.skep.flink.compat.plan.PlanStep;
import dev.skep.flink.compat.plan.Shuffles;
import dev.skep.flink.compat.plan.StepEdits;
import dev.skep.flink.runtime.Roles;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple5;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Adds a sink's operators to a job: any number of writers, then one committer. */
final class SinkOperators {
    private final WriteRequest request;
    private final HiveSettings hive;
    private final HiveTable table;
    private final Configuration options;
    private final ReadableConfig job;
    private final DataStream<RowData> input;
    private final ProviderContext ids;
    private final @Nullable List<String> listed;

    /** @param listed the columns that the statement gives values for. Null if it has no such list */
    SinkOperators(WriteRequest request, DataStream<RowData> input, ProviderContext ids, @Nullable List<String> listed) {
        this.request = request;
        this.hive = request.hive();
        this.table = request.table();
        this.options = request.options();
        this.job = request.job();
        this.input = input;
        this.ids = ids;
        this.listed = listed;
    }

    /** Operator ids can be made from these names. */
    DataStreamSink<?> attach(String writerName, String committerName) {
        TableKey planned = request.keyWithRules(input, listed);
        KeyedInput.Ordered rows = toWriters(planned);
        // The versions of a query's result have only to choose among its rows, which is done by now.
        TableKey key = planned != null && rows.ignoresVersions()
                ? new TableKey(planned.columns(), null, planned.rules())
                : planned;
        Upstream upstream = new Upstream(input);
        SinkPlan plan = sinkPlan(upstream);
        CommitterPlan committing = committerPlan(key, upstream, rows.dropsDeletes());

        SingleOutputStreamOperator<Tuple5<String, Integer, String, Long, String>> staged = rows.rows()
                .transform(
                        writerName,
                        WriterOperator.REPORT,
                        new WriterOperator(plan, key, request.edits(), rows.retractions()));
        Optional<Integer> parallelism = options.getOptional(SinkOptions.PARALLELISM);
        StepEdits.setParallelism(
                PlanStep.of(staged),
                parallelism.orElse(input.getParallelism()),
                parallelism.isPresent() || PlanStep.of(input).hasFixedParallelism());
        SingleOutputStreamOperator<Void> committer = Shuffles.toOneTask(staged)
                .transform(committerName, Types.VOID, new CommitterOperator(plan, committing))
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

    private KeyedInput.Ordered toWriters(@Nullable TableKey key) {
        if (key == null || key.rules().kind() == KeyRules.Kind.UNIQUE) {
            return new KeyedInput.Ordered(inAnyOrder(), null, false, false);
        }
        boolean mayUpdate = !request.onlyInserts() && !request.isBatch();
        return new KeyedInput(table, request.rowType(), key)
                .ordered(input, !request.isBatch() && !request.plannerKnowsKey(), mayUpdate, job, ids);
    }

    private DataStream<RowData> inAnyOrder() {
        if (table.bucketing().isBucketed() && !RowEdits.DELETE.equals(request.edits())) {
            return BucketShuffle.of(input, table, request.rowType());
        }
        // A batch job copies no rows anyway.
        return request.isBatch() || options.contains(SinkOptions.PARALLELISM) ? input : BorrowedRows.of(input);
    }

    private SinkPlan sinkPlan(Upstream upstream) {
        return new SinkPlan(
                hive,
                table,
                request.rowType(),
                SinkChecks.staging(table, options),
                options.get(SinkOptions.BUFFER_SIZE).getBytes(),
                job.getOptional(SinkOptions.STATEMENT_TOKEN)
                        .filter(token -> !token.isEmpty())
                        .orElseGet(() -> UUID.randomUUID().toString()),
                commitsAtCheckpoints(upstream),
                options.get(SinkOptions.ACCEPT_DUPLICATES));
    }

    /** Refuses the settings under which rows would be staged and never committed. */
    private boolean commitsAtCheckpoints(Upstream upstream) {
        if (request.isBatch()) {
            return false;
        }
        // The session's settings reach the environment only when the job is submitted.
        boolean checkpointing = job.getOptional(CheckpointingOptions.CHECKPOINTING_INTERVAL)
                .map(interval -> !interval.isZero())
                .orElseGet(input.getExecutionEnvironment().getCheckpointConfig()::isCheckpointingEnabled);
        SinkChecks.requireCommitsPossible(table, job, checkpointing, upstream.isEndless());
        return checkpointing;
    }

    private CommitterPlan committerPlan(@Nullable TableKey key, Upstream upstream, boolean dropsDeletes) {
        JobRole role = Roles.of(job);
        Optional<JobRole.Streaming> stream = Optional.ofNullable(role.stream())
                .filter(own -> table.parameters()
                        .getOrDefault(MaterializedDefinition.PARAMETER, "")
                        .contains(own.definition()));
        if (stream.isEmpty() && !role.refreshes() && !RowEdits.DELETE.equals(request.edits())) {
            Safeguards.checkWrite(
                    table, request.overwrite() ? Safeguards.Write.OVERWRITE : Safeguards.Write.ADD_OR_CHANGE);
        }
        boolean accepted = options.get(SinkOptions.ACCEPT_DROPPED_DELETES);
        Mirror mirror = null;
        if (key != null && request.key() != null) {
            List<KeySource> sources = KeySource.behind(
                    PlanStep.of(input),
                    key.columns().stream().map(table::indexOf).collect(Collectors.toSet()));
            sources.forEach(source -> source.requireTablesApartIn(table));
            if (listed == null) {
                upstream.feedWholeRowsTo(hive, table);
            }
            // A materialized table has one stream for life.
            mirror = stream.isEmpty() && !request.onlyInserts() ? Mirror.of(sources, table, key, accepted) : null;
        }
        return new CommitterPlan(
                writeKind(key, upstream, role, stream),
                request.overwrite() ? request.namedPartition().orElse(null) : null,
                request.commitPlan(upstream.watermarkIsWallClock()),
                upstream.isEndless(),
                dropsDeletes && !accepted,
                mirror,
                stream.map(own -> new ProgressReport.Plan(
                                own.progressDirectory(),
                                upstream.changeStreams().orElse(-1)))
                        .orElse(null));
    }

    private WriteKind writeKind(
            @Nullable TableKey key, Upstream upstream, JobRole role, Optional<JobRole.Streaming> stream) {
        long fileBytes = options.get(SinkOptions.FILE_SIZE).getBytes();
        if (request.overwrite()) {
            boolean readsItself = request.edits() != null || upstream.reads(table.name());
            return new WriteKind.Overwrite(fileBytes, readsItself ? ReadBasis.now(hive, table) : null, key);
        }
        if (request.edits() != null) {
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
}
