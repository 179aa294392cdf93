package dev.skep.sql.materialized;

import dev.skep.core.materialized.JobRole;
import dev.skep.core.table.TableName;
import dev.skep.ops.materialized.MaterializedTable;
import dev.skep.ops.sql.BatchSql;
import dev.skep.ops.sql.Field;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.run.ScriptRunner;
import dev.skep.sql.script.Step;
import dev.skep.sql.session.Session;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs the queries of a refresh, a comparison or a check in a batch session. The caller listens for Ctrl-C. */
public final class SessionBatchSql implements BatchSql, AutoCloseable {
    private final Session session;
    private final ScriptRunner runner;
    private final boolean ownsSession;

    private SessionBatchSql(Session session, boolean ownsSession) {
        this.session = session;
        this.runner = session.runner(session.looseJournal());
        this.ownsSession = ownsSession;
    }

    /** In that session, which stays open. */
    public static SessionBatchSql in(Session session) {
        return new SessionBatchSql(session, false);
    }

    /** In a session of its own, with the settings of the table's definition. */
    static SessionBatchSql of(Session parent, MaterializedTable table) {
        return new SessionBatchSql(parent.within(table.definition().session(), SessionConfig.Mode.BATCH), true);
    }

    @Override
    public List<Field> describe(String query) {
        return session.engine().columnsOf(query);
    }

    @Override
    public boolean keepsToTheDay(String query, Map<String, String> day, TableName source, List<String> tablesRead) {
        return session.engine().keepsToTheDay(query, day, source, tablesRead);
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
        try (Session own = ownsSession ? session : null) {
            runner.close();
        }
    }
}
