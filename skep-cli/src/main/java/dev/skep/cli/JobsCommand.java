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
    boolean canGoThroughServer() {
        return true;
    }

    @Override
    void run(CommandContext context) {
        try (Clusters clusters = context.options().clusters(where.config())) {
            List<Runs.Job> jobs = new Runs(context.workspace().runs(), clusters)
                    .jobs(context.options().targetOfStreams(where.config(), clusters));
            context.printer()
                    .accept(
                            List.of("name", "state", "statement", "job"),
                            jobs.stream()
                                    .map(job -> Arrays.asList(
                                            job.run().orElse(null), job.state(), job.statement(), job.id()))
                                    .toList());
        }
    }
}
