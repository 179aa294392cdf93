package dev.skep.mysqlcdc.compat;

import dev.skep.mysqlcdc.SourceException;
import dev.skep.mysqlcdc.capture.Batch;
import dev.skep.mysqlcdc.capture.Change;
import dev.skep.mysqlcdc.flink.RowConverter;
import dev.skep.mysqlcdc.schema.MysqlTableName;
import dev.skep.mysqlcdc.schema.TableSchema;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.cdc.connectors.mysql.source.metrics.MySqlSourceReaderMetrics;
import org.apache.flink.cdc.connectors.mysql.source.reader.MySqlRecordEmitter;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlBinlogSplitState;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplitState;
import org.apache.flink.cdc.connectors.mysql.source.split.SourceRecords;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Emits a batch's rows and moves the split's state past it. No checkpoint can fall between the two. */
final class BatchEmitter extends MySqlRecordEmitter<RowData> {
    private final DeclaredTables tables;
    private final MySqlSourceReaderMetrics metrics;
    private final Map<MysqlTableName, RowConverter> converters = new HashMap<>();
    private final Set<MysqlTableName> described = new HashSet<>();

    BatchEmitter(DeclaredTables tables, MySqlSourceReaderMetrics metrics) {
        super(null, metrics, false, false, false);
        this.tables = tables;
        this.metrics = metrics;
    }

    /** Flink CDC's reader passes only Kafka's records from one thread to the other. */
    static Iterator<SourceRecords> wrap(Batch batch) {
        return List.of(SourceRecords.fromSingleRecord(new SourceRecord(null, null, null, null, batch)))
                .iterator();
    }

    @Override
    protected void processElement(SourceRecord record, SourceOutput<RowData> output, MySqlSplitState state) {
        Batch batch = (Batch) record.value();
        try {
            batch.changes().forEach(change -> emit(change, output));
        } catch (SourceException e) {
            throw Restarts.forFlink(e);
        }
        if (state.isSnapshotSplitState()) {
            // A table's earliest chunk is the first of some reader's, so the others can do without the schema.
            TableSchema schema = batch.schemas().get(0);
            state.asSnapshotSplitState()
                    .setHighWatermark(
                            CdcStateForms.chunkOffset(batch.position(), described.add(schema.name()) ? schema : null));
            return;
        }
        MySqlBinlogSplitState binlog = state.asBinlogSplitState();
        binlog.setStartingOffset(CdcStateForms.offset(batch.position()));
        batch.schemas()
                .forEach(schema -> binlog.recordSchema(CdcStateForms.id(schema.name()), CdcStateForms.stored(schema)));
        if (!batch.changes().isEmpty()) {
            long second = batch.changes().get(batch.changes().size() - 1).second();
            metrics.recordFetchDelay(Math.max(0, System.currentTimeMillis() - second * 1000));
        }
    }

    private void emit(Change change, SourceOutput<RowData> output) {
        boolean update = change.before() != null && change.after() != null;
        String operation = update ? "u" : change.before() != null ? "d" : "c";
        if (change.second() == 0 || !tables.declaration().skipped().contains(operation)) {
            emit(change, change.before(), update ? RowKind.UPDATE_BEFORE : RowKind.DELETE, output);
            emit(change, change.after(), update ? RowKind.UPDATE_AFTER : RowKind.INSERT, output);
        }
    }

    private void emit(Change change, @Nullable Object @Nullable [] values, RowKind kind, SourceOutput<RowData> output) {
        if (values == null) {
            return;
        }
        MysqlTableName table = change.layout().schema().name();
        RowConverter converter = converters.get(table);
        if (converter == null || !converter.layout().equals(change.layout())) {
            converter = new RowConverter(change.layout(), tables.declaration(), tables.zone());
            converters.put(table, converter);
        }
        RowData row = converter.convert(values, kind, change.second());
        if (change.second() == 0) {
            output.collect(row);
        } else {
            output.collect(row, change.second() * 1000);
        }
    }
}
