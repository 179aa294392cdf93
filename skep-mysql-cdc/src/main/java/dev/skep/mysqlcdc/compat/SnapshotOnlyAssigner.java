package dev.skep.mysqlcdc.compat;

import dev.skep.mysqlcdc.SourceException;
import dev.skep.mysqlcdc.capture.MovedRows;
import dev.skep.mysqlcdc.schema.MysqlTableName;
import dev.skep.mysqlcdc.server.Server;
import io.debezium.relational.TableId;
import io.debezium.relational.history.TableChanges.TableChange;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.cdc.connectors.mysql.source.assigners.MySqlSnapshotSplitAssigner;
import org.apache.flink.cdc.connectors.mysql.source.assigners.state.SnapshotPendingSplitsState;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSnapshotSplit;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlSplit;

/**
 * Gives all chunks of a table one {@link MovedRows.Outset}, taken as the first is handed out. It takes the place of the
 * table's schema, which Flink CDC stores and gives to each chunk.
 */
final class SnapshotOnlyAssigner extends MySqlSnapshotSplitAssigner {
    private final DeclaredTables tables;

    SnapshotOnlyAssigner(
            DeclaredTables tables, List<TableId> ids, boolean ignoresCase, SplitEnumeratorContext<MySqlSplit> context) {
        super(tables.config(), context.currentParallelism(), ids, ignoresCase, context);
        this.tables = tables;
    }

    SnapshotOnlyAssigner(
            DeclaredTables tables, SnapshotPendingSplitsState state, SplitEnumeratorContext<MySqlSplit> context) {
        super(tables.config(), context.currentParallelism(), state, context);
        this.tables = tables;
    }

    @Override
    public Optional<MySqlSplit> getNext() {
        return super.getNext().map(split -> withOutset(split.asSnapshotSplit()));
    }

    private MySqlSplit withOutset(MySqlSnapshotSplit split) {
        if (CdcStateForms.outset(split).isPresent()) {
            return split;
        }
        MysqlTableName table = CdcStateForms.name(split.getTableId());
        boolean isWhole = split.getSplitStart() == null && split.getSplitEnd() == null;
        TableChange stored = isWhole ? CdcStateForms.unknown(table) : CdcStateForms.stored(outsetOf(table));
        getTableSchemas().put(split.getTableId(), stored);
        return split.toSchemalessSnapshotSplit().toMySqlSnapshotSplit(stored);
    }

    private MovedRows.Outset outsetOf(MysqlTableName table) {
        try (Server server = tables.connect()) {
            return MovedRows.Outset.now(server, table);
        } catch (SourceException e) {
            throw Restarts.forFlink(e);
        }
    }
}
