package dev.skep.cli;

import dev.skep.flink.procedure.CleanProcedure;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.jobs.run.AbandonedRuns;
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
    void run(Workspace workspace) {
        Instant before = CleanProcedure.ago(olderThan);
        AbandonedRuns runs;
        try (Clusters clusters = workspace.clusters()) {
            runs = AbandonedRuns.sweep(workspace.home().runs(), clusters, before, delete);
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
        Session.call(
                workspace,
                options,
                new SourceText("clean", "CALL sys.clean('${age}', " + delete + ", '${spared}')"),
                Map.of("age", olderThan, "spared", spared),
                (runner, call) -> runner.collect(call, rows::add));
        workspace.printer().accept(List.of("table", "kind", "name", "last_used", "bytes", "deleted"), rows);
    }
}
