package dev.skep.cli;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.concurrent.Pause;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.table.TableName;
import dev.skep.jobs.Caller;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.RunJournal;
import dev.skep.jobs.run.Runs;
import dev.skep.ops.check.Check;
import dev.skep.ops.check.CheckResult;
import dev.skep.ops.check.RowRule;
import dev.skep.ops.check.VerdictSummary;
import dev.skep.ops.compare.ComparisonOptions;
import dev.skep.ops.compare.Verdict;
import dev.skep.ops.history.HistoryDatabase;
import dev.skep.ops.survey.JobReading;
import dev.skep.server.check.ChecksFile;
import dev.skep.server.monitor.JobMetrics;
import dev.skep.server.monitor.Monitor;
import dev.skep.sql.error.ErrorReport;
import dev.skep.sql.script.SourceText;
import dev.skep.sql.script.Step;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.text.StringSubstitutor;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/** How checks reach the Hive and the Flink that a command was given. */
record Checking(Workspace workspace, SessionOptions options, HistoryDatabase history) implements Monitor.Reach {
    /** Flink fetches its metrics when it is asked for them, and answers with the last that it has. */
    private static final Duration FETCHING = Duration.ofSeconds(2);

    static ChecksFile read(Workspace workspace, SessionOptions options, String file) {
        Map<String, String> variables = new HashMap<>(workspace.environment().variables());
        variables.putAll(options.variables);
        return new ChecksFile(
                SourceText.read(workspace.console().workingDirectory().resolve(file), file),
                new StringSubstitutor(variables)
                        .setDisableSubstitutionInValues(true)
                        .setValueDelimiterMatcher(null)::replace);
    }

    static Clusters clusters(Workspace workspace, SessionOptions options) {
        Site site = workspace.site();
        Map<String, String> settings =
                site.withSecrets(workspace.environment().streaming().options());
        settings.putAll(options.settings);
        return site.clusters(workspace.services(), site.hive(options), Configuration.fromMap(settings));
    }

    static List<JobReading> jobs(Workspace workspace, SessionOptions options) {
        try (Clusters clusters = clusters(workspace, options)) {
            return JobMetrics.readings(
                    new Runs(workspace.home().runs(), clusters).jobs(options.where.ofStreams(workspace, clusters)),
                    clusters);
        }
    }

    /** For a command that asks only once. */
    static List<JobReading> freshJobs(Workspace workspace, SessionOptions options) {
        List<JobReading> first = jobs(workspace, options);
        if (first.stream().allMatch(job -> job.activity() == null)) {
            return first;
        }
        Pause.of(FETCHING);
        return jobs(workspace, options);
    }

    @Override
    public List<JobReading> jobs() {
        return jobs(workspace, options);
    }

    @Override
    public HiveSettings hive() {
        return workspace.site().settings(workspace.site().hive(options), workspace.services());
    }

    @Override
    public CheckResult run(Check<RowRule> check, Caller own) {
        return check.run(
                rule -> {
                    Session session = Session.forOperations(workspace.with(own, workspace.printer()), options.copy());
                    try (SessionSql sql = new SessionSql(session)) {
                        return rule.judge(new Engine(session, sql, own, history));
                    }
                },
                ErrorReport::brief,
                System.currentTimeMillis());
    }

    private record Engine(Session session, SessionSql sql, Caller console, HistoryDatabase history)
            implements RowRule.Engine {
        @Override
        public String prepare(String query) {
            List<Step> steps = session.reader(RunJournal.newId()).read(new SourceText("sql", query));
            if (steps.size() != 1 || steps.get(0).kind() != Step.Kind.QUERY) {
                throw new SkepException(
                        ErrorCode.INVALID_SQL, "sql takes one query, which gives the rows that are wrong");
            }
            return session.engine().translate(steps.get(0)).sql();
        }

        @Override
        public MetastoreConnection metastore() {
            return session.engine().metastore();
        }

        @Override
        public List<Verdict> reconcile(
                TableName table, List<String> partitions, @Nullable String against, ComparisonOptions rules) {
            List<Verdict> verdicts =
                    new Reconciler(session, sql, console, rules).judge(table, partitions, against, false);
            VerdictSummary.keep(verdicts, history);
            return verdicts;
        }
    }
}
