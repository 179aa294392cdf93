package dev.skep.sql.compat;

import dev.skep.flink.input.StartOffsets;
import dev.skep.ingest.Connectors;
import dev.skep.jobs.EmbeddedServices;
import dev.skep.jobs.cluster.Destination;
import dev.skep.sql.engine.Rows;
import dev.skep.sql.result.ResultHeader;
import dev.skep.sql.script.Step;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.table.gateway.api.operation.OperationHandle;
import org.apache.flink.table.gateway.service.result.ResultFetcher;

/** Starts the job of a query, whose rows come back to the session. */
record QueryJobs(Planners planners, Connectors connectors, Destination destination) {
    /** Flink asks for rows only every 100 ms. A query that ends within this time has them all at the first asking. */
    private static final Duration SMALL_QUERY = Duration.ofMillis(400);

    /** The job runs until its rows are closed. */
    Rows start(Step query) {
        return new MissingTableHint(planners.catalogs()).explaining(() -> submit(query));
    }

    private JobEnvironment.Gate gate(AtomicReference<JobID> job, boolean streaming) {
        return new JobEnvironment.Gate() {
            @Override
            public void admit(StreamGraph graph, Set<Integer> boundedSources) {
                job.set(graph.getJobID());
                graph.getJobConfiguration().setString(EmbeddedServices.QUERY_OPTION, "true");
            }

            @Override
            public void submitted(JobID id) {
                if (!streaming && destination.target().isLocal()) {
                    destination.clusters().at(destination.target()).awaitEnd(id, SMALL_QUERY);
                }
            }
        };
    }

    private Rows submit(Step step) {
        String sql = step.sql();
        AtomicReference<JobID> job = new AtomicReference<>();
        connectors.beginJob(new StartOffsets(Map.of()), Set.of());
        try {
            boolean streaming = planners.settings().get(ExecutionOptions.RUNTIME_MODE) != RuntimeExecutionMode.BATCH;
            boolean updating =
                    streaming && PlanText.factsOf(planners.next(), sql).updates();
            Set<String> dirty = new TreeSet<>();
            ResultFetcher result = planners.executor(
                            step,
                            scan -> {
                                dirty.add(scan.table().getObjectName());
                                return Optional.empty();
                            },
                            gate(job, streaming))
                    .executeStatement(OperationHandle.create(), sql);
            dirty.forEach(table -> connectors.warn(
                    "a SELECT passes over the dirty records of " + table + ", and does not keep them."));
            return new GatewayRows(
                    result,
                    new ResultHeader(
                            result.getResultSchema(),
                            updating,
                            streaming,
                            planners.zone(),
                            Optional.ofNullable(job.get())),
                    ended -> Optional.ofNullable(job.get()).ifPresent(id -> {
                        if (!ended) {
                            destination.clusterOf(id, planners.settings()).ifPresent(cluster -> cluster.cancel(id));
                        } else if (!dirty.isEmpty()) {
                            destination
                                    .clusterOf(id, planners.settings())
                                    .flatMap(cluster -> cluster.deadRecordsAtEnd(id))
                                    .ifPresent(count -> connectors.report(
                                            String.format(Locale.ROOT, "Dirty records passed over: %,d", count)));
                        }
                    }));
        } finally {
            connectors.endJob();
        }
    }
}
