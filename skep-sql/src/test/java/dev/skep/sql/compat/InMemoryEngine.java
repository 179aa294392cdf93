package dev.skep.sql.compat;

import dev.skep.hiveql.Dialect;
import dev.skep.ingest.Connectors;
import dev.skep.ingest.kafka.EmbeddedBroker;
import dev.skep.jobs.Target;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.cluster.Destination;
import dev.skep.sql.engine.SqlEngine;
import dev.skep.sql.script.LocalPaths;
import dev.skep.sql.script.ScriptReader;
import dev.skep.sql.script.SourceText;
import dev.skep.sql.script.Step;
import dev.skep.sql.script.Variables;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.flink.configuration.Configuration;

/** The engine over Flink's in-memory catalog, for statements that start no job. */
final class InMemoryEngine implements AutoCloseable {
    private final Clusters clusters = Clusters.embedded(new UnusedFlink(""));
    private final SqlEngine engine = new GatewayEngine(
            Configuration.fromMap(Map.of("execution.target", "remote")),
            new Connectors(
                    Path.of(""),
                    true,
                    UnaryOperator.identity(),
                    new EmbeddedBroker(Optional::empty, () -> ""),
                    progress -> {}),
            new Destination(clusters, Target.LOCAL),
            new LocalPaths(Path.of("").toAbsolutePath()));

    static List<Step> read(String script) {
        return new ScriptReader(new Variables(Map.of(), Set.of(), () -> "", ""), Dialect.FLINK)
                .read(new SourceText("test.sql", script));
    }

    SqlEngine engine() {
        return engine;
    }

    /** Fails as the runner of a script does. */
    void execute(String script) {
        for (Step step : read(script)) {
            engine.checkSyntax(step);
            try {
                if (step.needsFlink()) {
                    engine.factsOf(step);
                } else {
                    engine.execute(step).close();
                }
            } catch (RuntimeException e) {
                throw step.failure(e);
            }
        }
    }

    @Override
    public void close() {
        try (clusters) {
            engine.close();
        }
    }
}
