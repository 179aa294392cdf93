package dev.skep.doris;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Checks a statement against the table in Doris, before a job starts. */
final class DorisTableSink implements DynamicTableSink {
    private final DorisDestination destination;
    private final ResolvedSchema schema;
    private final ReadableConfig job;
    private DorisClient.@Nullable Schema known;

    DorisTableSink(DorisDestination destination, ResolvedSchema schema, ReadableConfig job) {
        this.destination = destination;
        this.schema = schema;
        this.job = job;
    }

    /** The key keeps the changes of one row in one writer, and so in order. */
    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
        if (requested.containsOnly(RowKind.INSERT)) {
            return requested;
        }
        if (schema.getPrimaryKey().isEmpty() || !stored().hasUniqueKey()) {
            throw new ValidationException(
                    "The query changes its results, so %s needs a UNIQUE KEY, declared here as its PRIMARY KEY."
                            .formatted(destination));
        }
        if (!destination.options().get(DorisOptions.IGNORE_UPDATE_BEFORE)) {
            return ChangelogMode.all();
        }
        LoadFormat format = format();
        // A mapping gives the fields other names.
        List<String> declared =
                key().stream().map(format.fields().getFieldNames()::get).toList();
        List<String> lacking = KeyDeletes.fieldsOf(stored().key(), format).stream()
                .filter(field -> !declared.contains(field))
                .toList();
        if (!lacking.isEmpty()) {
            throw new ValidationException(
                    "The query changes its results, and %s finds a row by %s too, which an update or a delete may not have as it was. Add that to the PRIMARY KEY, or set %s to false, and start from the beginning."
                            .formatted(
                                    destination, String.join(", ", lacking), DorisOptions.IGNORE_UPDATE_BEFORE.key()));
        }
        return ChangelogMode.upsert();
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
        if (destination.commitsInTwoPhases()
                && !context.isBounded()
                && job.getOptional(CheckpointingOptions.CHECKPOINTING_INTERVAL)
                        .filter(interval -> !interval.isZero())
                        .isEmpty()) {
            throw new ValidationException(
                    "Without checkpoints, a stream would never commit to %s. Set %s, or set %s to false."
                            .formatted(
                                    destination,
                                    CheckpointingOptions.CHECKPOINTING_INTERVAL.key(),
                                    DorisOptions.TWO_PHASES.key()));
        }
        LoadFormat format = format();
        DorisClient.Schema stored = stored();
        List<Integer> key = key();
        boolean byKey =
                format.hasSign() && !key.isEmpty() && destination.options().get(DorisOptions.IGNORE_UPDATE_BEFORE);
        return SinkV2Provider.of(
                new DorisSink(
                        destination,
                        format,
                        stored.hasUniqueKey(),
                        byKey ? KeyDeletes.of(format, key, stored.key()) : null,
                        job.getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY)
                                .filter(any -> job.get(ExecutionOptions.RUNTIME_MODE) != RuntimeExecutionMode.BATCH)
                                .orElse(null)),
                destination.options().get(FactoryUtil.SINK_PARALLELISM));
    }

    private List<Integer> key() {
        return Arrays.stream(schema.getPrimaryKeyIndexes()).boxed().toList();
    }

    private LoadFormat format() {
        Map<String, String> headers = LoadFormat.givenHeaders(destination.options());
        RowType row = (RowType) schema.toPhysicalRowDataType().getLogicalType();
        DorisClient.Schema stored = stored();
        // Doris would take another column for one that only a mapping uses, and drop it.
        List<String> unknown = row.getFieldNames().stream()
                .filter(name -> stored.columns().stream().noneMatch(name::equalsIgnoreCase))
                .toList();
        if (!unknown.isEmpty() && !headers.containsKey("columns")) {
            throw new ValidationException("There is no column %s in %s. Its columns are %s."
                    .formatted(unknown.get(0), destination, String.join(", ", stored.columns())));
        }
        return LoadFormat.of(row, stored.hasUniqueKey() && destination.options().get(DorisOptions.DELETES), headers);
    }

    private DorisClient.Schema stored() {
        if (known == null) {
            known = lookUp();
        }
        return known;
    }

    private DorisClient.Schema lookUp() {
        try (DorisClient doris = new DorisClient(destination)) {
            return doris.schema();
        } catch (IOException e) {
            throw new ValidationException(e.getMessage(), e);
        }
    }

    @Override
    public DynamicTableSink copy() {
        DorisTableSink copy = new DorisTableSink(destination, schema, job);
        copy.known = known;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return destination.toString();
    }
}
