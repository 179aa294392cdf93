package dev.skep.cli;

import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.Runs;
import java.util.Arrays;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "jobs", description = "Lists the jobs of this home's runs, and any others that are running.")
final class JobsCommand extends HomeCommand {
    @Mixin
    TargetOption where = new TargetOption();

    @Override
    void run(Workspace workspace) {
        try (Clusters clusters = workspace.clusters()) {
            List<Runs.Job> jobs =
                    new Runs(workspace.home().runs(), clusters).jobs(where.ofStreams(workspace, clusters));
            workspace
                    .printer()
                    .accept(
                            List.of("name", "state", "statement", "job"),
                            jobs.stream()
                                    .map(job -> Arrays.asList(
                                            job.run().orElse(null), job.state(), job.statement(), job.id()))
                                    .toList());
        }
    }
}
