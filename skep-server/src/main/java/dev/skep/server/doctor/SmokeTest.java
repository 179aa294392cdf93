package dev.skep.server.doctor;

import dev.skep.core.ledger.TableLedger;
import dev.skep.core.materialized.JobRole;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.SqlText;
import dev.skep.core.table.TableName;
import dev.skep.hiveql.Dialect;
import dev.skep.jobs.Caller;
import dev.skep.jobs.run.RunJournal;
import dev.skep.ops.doctor.Finding;
import dev.skep.ops.survey.Humanize;
import dev.skep.sql.SqlSession;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.config.Workspace;
import dev.skep.sql.error.ErrorReport;
import dev.skep.sql.materialized.SessionBatchSql;
import dev.skep.sql.result.ResultReceiver;
import dev.skep.sql.script.SourceText;
import java.io.IOException;
import java.util.List;

/** The whole way of a row: through a job into a new transactional table, and back. */
public final class SmokeTest {
    private final Workspace workspace;
    private final SessionConfig config;
    private final Caller caller;
    private final TableName table;

    public SmokeTest(Workspace workspace, SessionConfig config, Caller caller, String database) {
        this.workspace = workspace;
        this.config = config.withDialect(Dialect.FLINK);
        this.caller = caller;
        this.table = new TableName(database, "skep_smoke_" + RunJournal.newId());
    }

    public TableName table() {
        return table;
    }

    public List<Finding> run() throws IOException {
        long start = System.currentTimeMillis();
        String name = SqlText.name(table);
        try (SqlSession session = SqlSession.forBatchJobs(workspace, config, caller);
                SessionBatchSql sql = session.batchSql()) {
            MetastoreConnection metastore = session.metastore();
            execute(
                    session,
                    "CREATE TABLE " + name + " (n INT) STORED AS ORC TBLPROPERTIES ('transactional' = 'true')");
            HiveTable created = HiveTable.of(new Tables(metastore).get(table), metastore.version());
            try {
                execute(session, "INSERT INTO " + name + " VALUES (1), (2)");
                Object read = sql.query("SELECT COUNT(*), SUM(n) FROM " + name, JobRole.NONE);
                return List.of(
                        read.equals(List.of(List.of(2L, 3)))
                                ? Finding.pass(
                                        "smoke",
                                        "created, wrote, read and dropped %s in %s"
                                                .formatted(table, Humanize.time(System.currentTimeMillis() - start)))
                                : Finding.fail(
                                        "smoke",
                                        "two rows that add up to 3 were read back as " + read,
                                        "Check that the cluster and this machine see the same warehouse."));
            } finally {
                execute(session, "DROP TABLE " + name);
                TableLedger.remove(metastore, created);
            }
        } catch (RuntimeException e) {
            return List.of(Finding.fail(
                    "smoke",
                    ErrorReport.brief(e),
                    "Give --database one that you may write to. The logs of Flink and the home have more."));
        }
    }

    private void execute(SqlSession session, String statement) {
        session.execute(new SourceText("smoke", statement), caller, ResultReceiver.NONE)
                .await();
    }
}
