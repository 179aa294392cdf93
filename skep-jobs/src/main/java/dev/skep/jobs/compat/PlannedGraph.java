package dev.skep.jobs.compat;

import dev.skep.flink.compat.deploy.JobGraphs;
import dev.skep.jobs.compat.collect.ResultSinkFactory;
import java.io.IOException;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** The graph of a job that is ready to be submitted. */
public final class PlannedGraph {
    private final StreamGraph graph;

    public PlannedGraph(StreamGraph graph) {
        this.graph = graph;
    }

    public JobID id() {
        return graph.getJobID();
    }

    /** The options that travel with the job. A change to them changes the graph. */
    public Configuration jobOptions() {
        return graph.getJobConfiguration();
    }

    /** For the embedded Flink: a query's rows leave the job without a port that another user could connect to. */
    public void keepResultInProcess() {
        ResultSinkFactory.replaceFlinksIn(graph);
    }

    public byte[] serialize() throws IOException {
        return JobGraphs.serialize(graph);
    }
}
