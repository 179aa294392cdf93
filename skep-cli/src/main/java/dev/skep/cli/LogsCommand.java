package dev.skep.cli;

import dev.skep.jobs.Secrets;
import dev.skep.sql.KeptRuns;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "logs", description = "Prints a run's log: its progress, its errors, and what the supervisor did.")
final class LogsCommand extends HomeCommand {

    @Parameters(paramLabel = "NAME", description = "The run's name, as 'skep jobs' lists it.")
    String name = "";

    @Override
    void run(CommandContext context) {
        String log = new KeptRuns(context.workspace()).find(name).readLog();
        if (log.isEmpty()) {
            console().progress(name + " has no log yet. It gets one when it is next run.");
        } else {
            context.printer().printText(Secrets.hide(log).stripTrailing());
        }
    }
}
