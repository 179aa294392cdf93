package dev.skep.server.check;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.concurrent.Pause;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.table.TableName;
import dev.skep.jobs.Caller;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.ops.check.Check;
import dev.skep.ops.check.CheckResult;
import dev.skep.ops.check.RowRule;
import dev.skep.ops.check.VerdictSummary;
import dev.skep.ops.compare.ComparisonOptions;
import dev.skep.ops.compare.Verdict;
import dev.skep.ops.history.HistoryDatabase;
import dev.skep.ops.survey.JobReading;
import dev.skep.server.monitor.JobMetrics;
import dev.skep.server.monitor.Monitor;
import dev.skep.sql.JobListing;
import dev.skep.sql.SqlSession;
import dev.skep.sql.config.EnvironmentOptions;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.config.Workspace;
import dev.skep.sql.error.ErrorReport;
import dev.skep.sql.materialized.SessionBatchSql;
import dev.skep.sql.script.SourceText;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.text.StringSubstitutor;
import org.jspecify.annotations.Nullable;

/** How checks reach the Hive and the Flink that a command was given. */
public record Checking(Workspace workspace, SessionConfig config, HistoryDatabase history) implements Monitor.Reach {
    /** Flink fetches its metrics when it is asked for them, and answers with the last that it has. */
    private static final Duration FETCHING = Duration.ofSeconds(2);

    public static ChecksFile read(Workspace workspace, SessionConfig config, String file) {
        Map<String, String> variables = new HashMap<>(workspace.environment().variables());
        variables.putAll(config.variables());
        return new ChecksFile(
                SourceText.read(workspace.workingDirectory().resolve(file), file),
                new StringSubstitutor(variables)
                        .setDisableSubstitutionInValues(true)
                        .setValueDelimiterMatcher(null)::replace);
    }

    static List<JobReading> jobs(Workspace workspace, SessionConfig config) {
        EnvironmentOptions options = new EnvironmentOptions(workspace);
        try (Clusters clusters = options.clusters(config)) {
            return JobMetrics.readings(
                    new JobListing(workspace.runs(), clusters).lines(options.targetOfStreams(config, clusters)),
                    clusters);
        }
    }

    /** For a command that asks only once. */
    public static List<JobReading> freshJobs(Workspace workspace, SessionConfig config) {
        List<JobReading> first = jobs(workspace, config);
        if (first.stream().allMatch(job -> job.activity() == null)) {
            return first;
        }
        Pause.of(FETCHING);
        return jobs(workspace, config);
    }

    @Override
    public List<JobReading> jobs() {
        return jobs(workspace, config);
    }

    @Override
    public HiveSettings hive() {
        return new EnvironmentOptions(workspace).settings(config);
    }

    @Override
    public CheckResult run(Check<RowRule> check, Caller caller) {
        return check.run(
                rule -> {
                    try (SqlSession session = SqlSession.forBatchJobs(workspace, config, caller);
                            SessionBatchSql sql = session.batchSql()) {
                        return rule.judge(new RuleEngine(session, sql, history));
                    }
                },
                ErrorReport::brief,
                System.currentTimeMillis());
    }

    private record RuleEngine(SqlSession session, SessionBatchSql sql, HistoryDatabase history)
            implements RowRule.Engine {
        @Override
        public String prepare(String query) {
            return session.translateQuery(new SourceText("sql", query))
                    .orElseThrow(() -> new SkepException(
                            ErrorCode.INVALID_SQL, "sql takes one query, which gives the rows that are wrong"));
        }

        @Override
        public MetastoreConnection metastore() {
            return session.metastore();
        }

        @Override
        public List<Verdict> reconcile(
                TableName table, List<String> partitions, @Nullable String against, ComparisonOptions rules) {
            List<Verdict> verdicts = session.reconciler(rules).judge(table, partitions, against, false);
            VerdictSummary.keep(verdicts, history);
            return verdicts;
        }
    }
}
