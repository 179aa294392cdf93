package dev.skep.cli;

import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.Runs;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "stop", description = "Stops a run with a savepoint, from which 'skep start' or 'skep run' resumes.")
final class StopCommand extends HomeCommand {
    @Parameters(paramLabel = "NAME", description = "The run's name, or the id of a job that has no run.")
    String name = "";

    @Mixin
    TargetOption where = new TargetOption();

    @Override
    void run(CommandContext context) {
        try (Clusters clusters = context.options().clusters(where.config())) {
            new Runs(context.workspace().runs(), clusters)
                    .stop(name, context.options().targetOfStreams(where.config(), clusters), console()::progress);
        }
    }
}
