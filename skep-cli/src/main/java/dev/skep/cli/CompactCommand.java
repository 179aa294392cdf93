package dev.skep.cli;

import dev.skep.hiveql.Dialect;
import dev.skep.sql.SqlSession;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.script.SourceText;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "compact", description = "Merges a table's small files now, and waits.")
final class CompactCommand extends HomeCommand {
    @Parameters(paramLabel = "TABLE", description = "As database.table.")
    String table = "";

    @Option(names = "--partition", paramLabel = "SPEC", description = "Only these, such as dt=20240520. Default: all.")
    String partition = "";

    @Option(names = "--major", description = "Rewrites each partition whole, instead of merging its deltas.")
    boolean major;

    @Mixin
    SessionOptions options = new SessionOptions();

    @Override
    void run(CommandContext context) {
        // The arguments are variables, so that they stay text.
        SessionConfig config = options.config()
                .withDialect(Dialect.FLINK)
                .withVariables(Map.of("table", table, "partition", partition, "type", major ? "major" : "minor"));
        try (SqlSession session = new SqlSession(context.workspace(), config, console())) {
            session.execute(
                            new SourceText("compact", "CALL sys.compact('${table}', '${partition}', '${type}')"),
                            console(),
                            context.printer())
                    .await();
        }
    }
}
