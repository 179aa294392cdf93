package dev.skep.mysqlcdc.compat;

import dev.skep.mysqlcdc.SourceException;
import dev.skep.mysqlcdc.capture.ChunkCutter;
import dev.skep.mysqlcdc.capture.Layout;
import dev.skep.mysqlcdc.schema.MysqlTableName;
import dev.skep.mysqlcdc.server.Server;
import dev.skep.mysqlcdc.server.Settings;
import io.debezium.relational.TableId;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.cdc.connectors.mysql.source.assigners.MySqlBinlogSplitAssigner;
import org.apache.flink.cdc.connectors.mysql.source.assigners.MySqlChunkSplitter;
import org.apache.flink.cdc.connectors.mysql.source.assigners.MySqlHybridSplitAssigner;
import org.apache.flink.cdc.connectors.mysql.source.assigners.MySqlSplitAssigner;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.BinlogPendingSplitsState;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.HybridPendingSplitsState;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.PendingSplitsState;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.PendingSplitsStateSerializer;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.SnapshotPendingSplitsState;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfig;
import org.apache.flink.cdc.connectors.mysql.source.enumerator.MySqlSourceEnumerator;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplitSerializer;
import org.apache.flink.cdc.connectors.mysql.table.StartupOptions;

/** Builds Flink CDC's enumerator around Skep's splitter.  */
final class Enumerators {
    private Enumerators() {}

    static MySqlSourceEnumerator create(
            SplitEnumeratorContext<MySqlSplit> context, DeclaredTables tables, Boundedness boundedness) {
        MySqlSourceConfig config = tables.config();
        StartupOptions startup = config.getStartupOptions();
        try (Server server = tables.connect()) {
            List<MysqlTableName> names = tables.find(server);
            Settings.check(server, names);
            for (MysqlTableName name : names) {
                Layout layout = Layout.of(server.schema(name), tables, server);
                if (!startup.isStreamOnly()) {
                    ChunkCutter.choose(layout, tables);
                }
            }
            List<TableId> ids = names.stream().map(CdcStateForms::id).toList();
            int parallelism = context.currentParallelism();
            MySqlSplitAssigner assigner = startup.isStreamOnly()
                    ? new MySqlBinlogSplitAssigner(config)
                    : startup.isSnapshotOnly()
                            ? new SnapshotOnlyAssigner(tables, ids, server.ignoresCase(), context)
                            : new MySqlHybridSplitAssigner(config, parallelism, ids, server.ignoresCase(), context);
            return around(assigner, context, tables, boundedness);
        } catch (SourceException e) {
            throw Restarts.forFlink(e);
        }
    }

    static MySqlSourceEnumerator restore(
            SplitEnumeratorContext<MySqlSplit> context,
            DeclaredTables tables,
            Boundedness boundedness,
            PendingSplitsState state) {
        MySqlSourceConfig config = tables.config();
        int parallelism = context.currentParallelism();
        MySqlSplitAssigner assigner = state instanceof HybridPendingSplitsState hybrid
                ? new MySqlHybridSplitAssigner(config, parallelism, hybrid, context)
                : state instanceof SnapshotPendingSplitsState snapshot
                        ? new SnapshotOnlyAssigner(tables, snapshot, context)
                        : new MySqlBinlogSplitAssigner(config, (BinlogPendingSplitsState) state);
        return around(assigner, context, tables, boundedness);
    }

    private static MySqlSourceEnumerator around(
            MySqlSplitAssigner assigner,
            SplitEnumeratorContext<MySqlSplit> context,
            DeclaredTables tables,
            Boundedness boundedness) {
        if (assigner instanceof MySqlBinlogSplitAssigner) {
            return new MySqlSourceEnumerator(context, tables.config(), assigner, boundedness);
        }
        Object snapshot =
                assigner instanceof MySqlHybridSplitAssigner ? CdcField.SNAPSHOT_ASSIGNER.get(assigner) : assigner;
        MySqlChunkSplitter original = (MySqlChunkSplitter) CdcField.CHUNK_SPLITTER.get(snapshot);
        CdcField.CHUNK_SPLITTER.set(snapshot, new Splitter(tables, original.snapshotState(0)));
        Object lock = CdcField.ASSIGNER_LOCK.get(snapshot);
        return new MySqlSourceEnumerator(context, tables.config(), assigner, boundedness) {
            /** The state shares its lists with the thread that cuts chunks, and could lack a chunk or hold it twice. */
            @Override
            public PendingSplitsState snapshotState(long checkpointId) {
                synchronized (lock) {
                    PendingSplitsState state = super.snapshotState(checkpointId);
                    return assigner.noMoreSplits() ? state : copy(state);
                }
            }
        };
    }

    private static PendingSplitsState copy(PendingSplitsState state) {
        PendingSplitsStateSerializer serializer = new PendingSplitsStateSerializer(MySqlSplitSerializer.INSTANCE);
        try {
            return serializer.deserialize(serializer.getVersion(), serializer.serialize(state));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
