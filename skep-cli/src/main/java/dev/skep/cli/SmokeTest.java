package dev.skep.cli;

import dev.skep.core.ledger.TableLedger;
import dev.skep.core.materialized.JobRole;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.TableName;
import dev.skep.hiveql.Dialect;
import dev.skep.jobs.run.RunJournal;
import dev.skep.ops.doctor.Finding;
import dev.skep.ops.sql.SqlText;
import dev.skep.ops.survey.Humanize;
import dev.skep.sql.error.ErrorReport;
import dev.skep.sql.script.SourceText;
import java.io.IOException;
import java.util.List;

/** The whole way of a row: through a job into a new transactional table, and back. */
final class SmokeTest {
    private final Workspace workspace;
    private final SessionOptions options;
    private final TableName table;

    SmokeTest(Workspace workspace, SessionOptions options, String database) {
        this.workspace = workspace;
        this.options = options.copy();
        this.options.dialect = Dialect.FLINK;
        this.table = new TableName(database, "skep_smoke_" + RunJournal.newId());
    }

    TableName table() {
        return table;
    }

    List<Finding> run() throws IOException {
        long start = System.currentTimeMillis();
        String name = SqlText.name(table);
        Session session = Session.forOperations(workspace, options);
        try (SessionSql sql = new SessionSql(session)) {
            MetastoreConnection metastore = session.engine().metastore();
            execute(
                    session,
                    sql,
                    "CREATE TABLE " + name + " (n INT) STORED AS ORC TBLPROPERTIES ('transactional' = 'true')");
            HiveTable created = HiveTable.of(new Tables(metastore).get(table), metastore.version());
            try {
                execute(session, sql, "INSERT INTO " + name + " VALUES (1), (2)");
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
                execute(session, sql, "DROP TABLE " + name);
                TableLedger.remove(metastore, created);
            }
        } catch (RuntimeException e) {
            return List.of(Finding.fail(
                    "smoke",
                    ErrorReport.brief(e),
                    "Give --database one that you may write to. The logs of Flink and the home have more."));
        }
    }

    private static void execute(Session session, SessionSql sql, String statement) {
        sql.runner().run(session.reader(RunJournal.newId()).read(new SourceText("smoke", statement)));
    }
}
