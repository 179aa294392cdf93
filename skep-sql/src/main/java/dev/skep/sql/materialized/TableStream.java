package dev.skep.sql.materialized;

import dev.skep.core.materialized.JobRole;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.table.SqlText;
import dev.skep.jobs.run.MaterializedTableRun;
import dev.skep.ops.materialized.MaterializedTable;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.run.ScriptRunner;
import dev.skep.sql.script.Step;
import dev.skep.sql.session.Session;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.table.api.config.OptimizerConfigOptions;

/** The job that keeps a continuous table current, in a session of its own. */
final class TableStream implements AutoCloseable {
    private static final Duration LONGEST_POLL = Duration.ofMinutes(1);

    private final Session session;
    private final Step insert;

    TableStream(Session parent, MaterializedTable table) {
        MaterializedDefinition definition = table.definition();
        Map<String, String> options = new HashMap<>();
        options.put(CheckpointingOptions.CHECKPOINTING_INTERVAL.key(), definition.freshnessSeconds() + " s");
        // A row must be taken back as it was given, also if a table that it was looked up in has changed since.
        options.put(OptimizerConfigOptions.TABLE_OPTIMIZER_NONDETERMINISTIC_UPDATE_STRATEGY.key(), "TRY_RESOLVE");
        options.putAll(definition.session().options());
        // A source's position says nothing of the table if a barrier can overtake rows.
        options.put(CheckpointingOptions.ENABLE_UNALIGNED.key(), "false");
        JobRole role = new JobRole(
                new JobRole.Streaming(
                        definition.id(),
                        table.progress().directory().toString(),
                        !table.key().isEmpty(),
                        Math.min(LONGEST_POLL.toMillis(), definition.freshness().toMillis() / 2)),
                false,
                Map.of());
        insert = Step.generated(
                "INSERT INTO " + SqlText.name(table.name()) + "\n" + definition.query(), definition.id());
        session = parent.within(
                new MaterializedDefinition.Surroundings(
                        options, definition.session().modules()),
                SessionConfig.Mode.STREAMING);
        session.engine().set(JobRole.OPTION, role.toText());
    }

    /** Fails if the job could not start. */
    void check() {
        session.engine().rehearse(insert);
    }

    /** From the run's last checkpoint or savepoint. The job outlives this session. */
    void start(MaterializedTableRun run) {
        try (ScriptRunner runner = session.runner(run.journal())) {
            runner.launch(insert);
        }
    }

    @Override
    public void close() {
        session.close();
    }
}
