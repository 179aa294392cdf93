package dev.skep.sql.compat;

import dev.skep.flink.compat.deploy.RevocationCheck;
import dev.skep.flink.compat.overflow.OverflowChecks;
import dev.skep.ingest.dirty.CheckedSource.Scan;
import dev.skep.ingest.dirty.DeadLetterTable;
import dev.skep.ingest.dirty.compat.DeadLetters;
import dev.skep.jobs.cluster.Destination;
import dev.skep.jobs.compat.PlannedGraph;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptionsInternal;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.operators.InputFormatOperatorFactory;
import org.apache.flink.streaming.api.transformations.LegacySourceTransformation;
import org.apache.flink.streaming.api.transformations.WithBoundedness;

/** Where the gateway's jobs leave the planner. The cluster is asked for only now, so DDL needs none. */
final class JobEnvironment extends StreamExecutionEnvironment {
    /** The last word on a job. */
    interface Gate {
        void admit(StreamGraph graph, Set<Integer> boundedSources);

        /** Is called once the cluster has the job, before Flink asks for its rows. */
        default void submitted(JobID job) {}
    }

    private final Destination destination;
    private final Gate gate;
    private final OverflowChecks overflow;
    private final Function<Scan, Optional<DeadLetterTable>> deadLetterTables;
    private final Consumer<String> warn;
    private final Set<Integer> boundedSources = new HashSet<>();

    JobEnvironment(
            Configuration configuration,
            ClassLoader classLoader,
            Function<Scan, Optional<DeadLetterTable>> deadLetterTables,
            Consumer<String> warn,
            Destination destination,
            OverflowChecks overflow,
            Gate gate) {
        super(configuration, classLoader);
        this.destination = destination;
        this.deadLetterTables = deadLetterTables;
        this.warn = warn;
        this.gate = gate;
        this.overflow = overflow;
    }

    @Override
    public StreamGraph generateStreamGraph(List<Transformation<?>> sinks) {
        overflow.addTo(sinks, configuration);
        DeadLetters deadLetters = new DeadLetters(sinks, warn);
        List<Transformation<?>> all = new ArrayList<>(sinks);
        all.addAll(deadLetters.sinks(this, deadLetterTables));
        StreamGraph graph = super.generateStreamGraph(all);
        deadLetters.connect(graph);
        for (Transformation<?> sink : sinks) {
            for (Transformation<?> step : sink.getTransitivePredecessors()) {
                if (ends(step)) {
                    boundedSources.add(step.getId());
                }
            }
        }
        return graph;
    }

    /** In streaming mode, Flink calls every input format unbounded. VALUES are read through one, and end. */
    private static boolean ends(Transformation<?> step) {
        return (step instanceof WithBoundedness source && source.getBoundedness() == Boundedness.BOUNDED)
                || (step instanceof LegacySourceTransformation<?> legacy
                        && legacy.getOperatorFactory() instanceof InputFormatOperatorFactory);
    }

    @Override
    public JobClient executeAsync(StreamGraph graph) throws Exception {
        configuration.addAll(destination.clientOptions());
        configuration
                .getOptional(PipelineOptionsInternal.PIPELINE_FIXED_JOB_ID)
                .map(JobID::fromHexString)
                .ifPresent(graph::setJobId);
        RevocationCheck.addTo(graph, configuration);
        gate.admit(graph, boundedSources);
        Optional<JobClient> deployed = destination.deploy(new PlannedGraph(graph), configuration, getUserClassloader());
        JobClient job = deployed.isPresent() ? deployed.get() : super.executeAsync(graph);
        gate.submitted(job.getJobID());
        return job;
    }
}
