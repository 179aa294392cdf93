package dev.skep.cli;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.jobs.Target;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.Runs;
import dev.skep.sql.JobListing;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "jobs", description = "Lists the jobs of this home's runs, and any others that are running.")
final class JobsCommand extends HomeCommand {
    @Mixin
    TargetOption where = new TargetOption();

    @Override
    void run(CommandContext context) {
        try (Clusters clusters = context.options().clusters(where.config())) {
            JobListing listing = new JobListing(context.workspace().runs(), clusters);
            Target target = context.options().targetOfStreams(where.config(), clusters);
            try {
                print(context, listing.lines(target));
            } catch (SkepException e) {
                // An outage is when the runs' causes are wanted most.
                if (e.code() == ErrorCode.FLINK_UNREACHABLE) {
                    Optional.of(listing.linesOfRuns(target))
                            .filter(lines -> !lines.isEmpty())
                            .ifPresent(lines -> print(context, lines));
                }
                throw e;
            }
        }
    }

    private static void print(CommandContext context, List<JobListing.Line> lines) {
        context.printer()
                .accept(
                        List.of("name", "state", "statement", "job", "cause", "note"),
                        lines.stream().map(JobsCommand::rowOf).toList());
    }

    private static List<@Nullable String> rowOf(JobListing.Line line) {
        Runs.Job job = line.job();
        boolean hasJob = !job.id().isEmpty();
        return Arrays.<@Nullable String>asList(
                job.run().orElse(null),
                job.state(),
                hasJob ? job.statement() : null,
                hasJob ? job.id() : null,
                line.cause().orElse(null),
                line.note().orElse(null));
    }
}
