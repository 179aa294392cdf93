package dev.skep.mysqlcdc.compat;

import dev.skep.mysqlcdc.SourceException;
import dev.skep.mysqlcdc.flink.Declaration;
import dev.skep.mysqlcdc.flink.Lineage;
import dev.skep.mysqlcdc.server.Server;
import io.debezium.relational.TableId;
import io.debezium.relational.history.TableChanges.TableChange;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.cdc.connectors.mysql.source.MySqlSource;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.PendingSplitsState;
import org.apache.flink.cdc.connectors.mysql.source.metrics.MySqlSourceReaderMetrics;
import org.apache.flink.cdc.connectors.mysql.source.reader.MySqlSourceReader;
import org.apache.flink.cdc.connectors.mysql.source.reader.MySqlSourceReaderContext;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlBinlogSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;
import org.apache.flink.table.data.RowData;

/** Flink CDC hands out the splits and stores them. Skep cuts the chunks, reads them and the binlog, and makes the rows. */
final class MysqlSource implements Source<RowData, MySqlSplit, PendingSplitsState>, LineageVertexProvider {
    private static final long serialVersionUID = 1L;

    private final MySqlSource<?> original;
    private final Declaration declaration;
    private final Lineage lineage;

    MysqlSource(MySqlSource<?> original, Declaration declaration, Lineage lineage) {
        this.lineage = lineage;
        this.original = original;
        this.declaration = declaration;
    }

    private DeclaredTables tables(int subtask) {
        return new DeclaredTables(declaration, original.getConfigFactory().createConfig(subtask));
    }

    @Override
    public LineageVertex getLineageVertex() {
        return lineage;
    }

    @Override
    public Boundedness getBoundedness() {
        return original.getBoundedness();
    }

    @Override
    public SourceReader<RowData, MySqlSplit> createReader(SourceReaderContext context) {
        DeclaredTables tables = tables(context.getIndexOfSubtask());
        MySqlSourceReaderMetrics metrics = new MySqlSourceReaderMetrics(context.metricGroup());
        metrics.registerMetrics();
        MySqlSourceReaderContext shared = new MySqlSourceReaderContext(context);
        SnapshotSession snapshot = new SnapshotSession(tables);
        return new MySqlSourceReader<>(
                () -> new BatchReader(tables, snapshot, shared),
                new BatchEmitter(tables, metrics),
                context.getConfiguration(),
                shared,
                tables.config()) {
            @Override
            public void addSplits(List<MySqlSplit> splits) {
                super.addSplits(
                        splits.stream().map(split -> withTables(split, tables)).toList());
            }

            @Override
            public List<MySqlSplit> snapshotState(long checkpointId) {
                if (getNumberOfCurrentlyAssignedSplits() == 0) {
                    snapshot.closeIfIdle();
                }
                return super.snapshotState(checkpointId);
            }

            @Override
            public void close() throws Exception {
                try (snapshot) {
                    super.close();
                }
            }
        };
    }

    private static MySqlSplit withTables(MySqlSplit split, DeclaredTables tables) {
        if (split.isSnapshotSplit() || !split.getTableSchemas().isEmpty()) {
            return split;
        }
        try (Server server = tables.connect()) {
            Map<TableId, TableChange> unknown = new HashMap<>();
            tables.find(server).forEach(table -> unknown.put(CdcStateForms.id(table), CdcStateForms.unknown(table)));
            return MySqlBinlogSplit.fillTableSchemas(split.asBinlogSplit(), unknown);
        } catch (SourceException e) {
            throw Restarts.forFlink(e);
        }
    }

    @Override
    public SplitEnumerator<MySqlSplit, PendingSplitsState> createEnumerator(
            SplitEnumeratorContext<MySqlSplit> context) {
        return Enumerators.create(context, tables(0), getBoundedness());
    }

    @Override
    public SplitEnumerator<MySqlSplit, PendingSplitsState> restoreEnumerator(
            SplitEnumeratorContext<MySqlSplit> context, PendingSplitsState state) {
        return Enumerators.restore(context, tables(0), getBoundedness(), state);
    }

    @Override
    public SimpleVersionedSerializer<MySqlSplit> getSplitSerializer() {
        return original.getSplitSerializer();
    }

    @Override
    public SimpleVersionedSerializer<PendingSplitsState> getEnumeratorCheckpointSerializer() {
        return original.getEnumeratorCheckpointSerializer();
    }
}
