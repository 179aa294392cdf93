package dev.skep.local.compat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.clusterframework.ApplicationStatus;
import org.apache.flink.runtime.dispatcher.ExecutionGraphInfoStore;
import org.apache.flink.runtime.dispatcher.MemoryExecutionGraphInfoStore;
import org.apache.flink.runtime.entrypoint.component.DispatcherResourceManagerComponentFactory;
import org.apache.flink.runtime.highavailability.HighAvailabilityServices;
import org.apache.flink.runtime.highavailability.JobResultEntry;
import org.apache.flink.runtime.highavailability.JobResultStore;
import org.apache.flink.runtime.highavailability.nonha.embedded.EmbeddedHaServices;
import org.apache.flink.runtime.highavailability.nonha.embedded.EmbeddedJobResultStore;
import org.apache.flink.runtime.jobmanager.ExecutionPlanStore;
import org.apache.flink.runtime.jobmanager.StandaloneExecutionPlanStore;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.graph.ExecutionPlan;

/** Flink's MiniCluster with one task manager, which tells of each job's start and end. */
public final class InProcessCluster {
    /** Is told how a job has ended, before Flink discards the job's checkpoints. */
    public interface EndListener {
        void ended(JobID job, JobStatus status) throws IOException;
    }

    /** MiniCluster would keep every job that has ended, and a query's last rows with it. */
    private static final int ENDED_JOBS_KEPT = 300;

    private final MiniCluster cluster;

    /** @param beforeJob is given a job's options before any of the job's code runs */
    public InProcessCluster(
            Configuration configuration, int slots, BiConsumer<JobID, Configuration> beforeJob, EndListener afterJob) {
        MiniClusterConfiguration shape = new MiniClusterConfiguration.Builder()
                .setConfiguration(configuration)
                .setNumTaskManagers(1)
                .setNumSlotsPerTaskManager(slots)
                .build();
        JobResultStore results = resultStore(afterJob);
        this.cluster = new MiniCluster(shape) {
            @Override
            protected DispatcherResourceManagerComponentFactory createDispatcherResourceManagerComponentFactory() {
                DispatcherResourceManagerComponentFactory stock =
                        super.createDispatcherResourceManagerComponentFactory();
                ExecutionGraphInfoStore latest =
                        new MemoryExecutionGraphInfoStore(Duration.ZERO, ENDED_JOBS_KEPT, null, null);
                return (options,
                        id,
                        io,
                        rpc,
                        ha,
                        blobs,
                        heartbeats,
                        tokens,
                        metrics,
                        unbounded,
                        queries,
                        enrichers,
                        fatal) -> stock.create(
                        options,
                        id,
                        io,
                        rpc,
                        ha,
                        blobs,
                        heartbeats,
                        tokens,
                        metrics,
                        latest,
                        queries,
                        enrichers,
                        fatal);
            }

            @Override
            protected HighAvailabilityServices createHighAvailabilityServices(Configuration unused, Executor executor) {
                return new EmbeddedHaServices(executor) {
                    @Override
                    public JobResultStore getJobResultStore() {
                        return results;
                    }

                    @Override
                    public ExecutionPlanStore getExecutionPlanStore() {
                        return planStore(beforeJob);
                    }
                };
            }
        };
    }

    private static JobResultStore resultStore(EndListener afterJob) {
        return new EmbeddedJobResultStore() {
            @Override
            public void createDirtyResultInternal(JobResultEntry entry) {
                try {
                    afterJob.ended(
                            entry.getJobId(),
                            entry.getJobResult().getApplicationStatus().deriveJobStatus());
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
                // It is kept for good, in order to refuse the same job again. That needs no rows and no failure.
                super.createDirtyResultInternal(new JobResultEntry(new JobResult.Builder()
                        .jobId(entry.getJobId())
                        .applicationStatus(ApplicationStatus.UNKNOWN)
                        .netRuntime(0)
                        .build()));
            }
        };
    }

    private static ExecutionPlanStore planStore(BiConsumer<JobID, Configuration> beforeJob) {
        return new StandaloneExecutionPlanStore() {
            @Override
            public void putExecutionPlan(ExecutionPlan job) {
                beforeJob.accept(job.getJobID(), job.getJobConfiguration());
            }
        };
    }

    public void start() throws Exception {
        cluster.start();
    }

    public boolean isRunning() {
        return cluster.isRunning();
    }

    public int registeredSlots() {
        return cluster.getResourceOverview().join().getNumberRegisteredSlots();
    }
}
