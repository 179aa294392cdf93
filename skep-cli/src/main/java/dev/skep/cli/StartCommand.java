package dev.skep.cli;

import dev.skep.sql.KeptRuns;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "start", description = "Resumes a run from the script that it has kept, or a materialized table.")
final class StartCommand extends HomeCommand {

    @Parameters(paramLabel = "NAME", description = "The run's name, as 'skep jobs' lists it.")
    String name = "";

    @Override
    void run(CommandContext context) {
        new KeptRuns(context.workspace()).start(name, console(), context.printer());
    }
}
