package dev.skep.cli;

import dev.skep.core.materialized.JobRole;
import dev.skep.core.table.TableName;
import dev.skep.ops.materialized.MaterializedTable;
import dev.skep.ops.sql.BatchSql;
import dev.skep.ops.sql.Field;
import dev.skep.sql.run.ScriptRunner;
import dev.skep.sql.script.Step;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A batch session of its own, for one operation. The caller listens for Ctrl-C. */
final class SessionSql implements BatchSql, AutoCloseable {
    private final Session session;
    private final ScriptRunner runner;

    SessionSql(Session session) {
        this.session = session;
        this.runner = session.runner();
    }

    static SessionSql of(Session parent, MaterializedTable table) {
        return new SessionSql(parent.within(table.definition().session(), SessionOptions.Mode.BATCH));
    }

    ScriptRunner runner() {
        return runner;
    }

    @Override
    public List<Field> describe(String query) {
        return session.engine().columnsOf(query);
    }

    @Override
    public String explain(String query) {
        return session.engine().planOf(query);
    }

    @Override
    public List<List<@Nullable Object>> query(String query, JobRole role) {
        session.engine().set(JobRole.OPTION, role.toText());
        return runner.rowsOf(Step.generated(query, ""));
    }

    @Override
    public String withIds(TableName table) {
        return session.engine().withIds(table);
    }

    @Override
    public void edit(TableName table, String query, JobRole role) {
        session.engine().set(JobRole.OPTION, role.toText());
        runner.await(Step.editing(table, query));
    }

    @Override
    public void close() {
        try (session) {
            runner.close();
        }
    }
}
