package dev.skep.cli;

import dev.skep.flink.procedure.CleanProcedure;
import dev.skep.hiveql.Dialect;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.AbandonedRuns;
import dev.skep.sql.SqlSession;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.script.SourceText;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "clean", description = "Lists what abandoned jobs left in the home and the warehouse.")
final class CleanCommand extends HomeCommand {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS").withZone(ZoneId.systemDefault());

    @Option(
            names = "--older-than",
            paramLabel = "AGE",
            description = "How long unused counts as abandoned. Default: 7d.")
    String olderThan = "7d";

    @Option(names = "--delete", description = "Removes it. Those jobs' checkpoints and savepoints are then useless.")
    boolean delete;

    @Mixin
    SessionOptions options = new SessionOptions();

    @Override
    void run(CommandContext context) {
        Instant before = CleanProcedure.ago(olderThan);
        AbandonedRuns runs;
        try (Clusters clusters = context.options().clusters(SessionConfig.of(SessionConfig.Mode.STREAMING))) {
            runs = AbandonedRuns.sweep(context.workspace().runs(), clusters, before, delete);
        }
        String spared = String.join(", ", runs.tablesInUse());
        if (!spared.isEmpty()) {
            console().progress("Sparing the tables that unfinished runs write to: " + spared);
        }
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (AbandonedRuns.Run run : runs.abandoned()) {
            rows.add(Arrays.asList(
                    String.join(", ", run.tables()),
                    "run",
                    run.name(),
                    TIME.format(run.lastUsed()),
                    run.bytes(),
                    delete));
        }
        // The arguments are variables, so that they stay text.
        SessionConfig config =
                options.config().withDialect(Dialect.FLINK).withVariables(Map.of("age", olderThan, "spared", spared));
        try (SqlSession session = new SqlSession(context.workspace(), config, console())) {
            session.execute(
                            new SourceText("clean", "CALL sys.clean('${age}', " + delete + ", '${spared}')"),
                            console(),
                            columns -> row -> rows.add(new ArrayList<>(row)))
                    .await();
        }
        context.printer().accept(List.of("table", "kind", "name", "last_used", "bytes", "deleted"), rows);
    }
}
