package dev.skep.cli;

import dev.skep.hiveql.Dialect;
import dev.skep.sql.config.HiveOptions;
import dev.skep.sql.script.SourceText;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "translate",
        description = "Prints a HiveQL script as Flink SQL, for the tables as they are now. Runs nothing.")
final class TranslateCommand extends HomeCommand {
    @Parameters(paramLabel = "FILE.sql", description = "The script.")
    String file = "";

    @Mixin
    SessionOptions options = new SessionOptions();

    @Override
    void run(CommandContext context) {
        if (!spec.commandLine().getParseResult().hasMatchedOption("--dialect")) {
            options.dialect = Dialect.HIVE;
        }
        List<String> statements = new ArrayList<>();
        new DryRun(context, options.config())
                .check(
                        SourceText.read(console().workingDirectory().resolve(file), file),
                        step -> {
                            if (step.setting()
                                    .filter(setting -> HiveOptions.isOnlyForHive(setting, step.dialect()))
                                    .isEmpty()) {
                                statements.add(step.sql() + ";");
                            }
                        },
                        failure -> {
                            throw failure;
                        });
        context.printer().printText(String.join("\n\n", statements));
    }
}
