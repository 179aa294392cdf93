package dev.skep.cli;

import dev.skep.core.table.TableName;
import dev.skep.jobs.Interruption;
import dev.skep.ops.materialized.MaterializedTable;
import dev.skep.ops.materialized.Refresh;
import dev.skep.ops.sql.PartitionScope;
import dev.skep.sql.SqlSession;
import dev.skep.sql.materialized.Refreshes;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "refresh",
        description = "Recomputes a materialized table in batch, and seals the partitions against its stream.")
final class RefreshCommand extends HomeCommand {
    @Parameters(paramLabel = "TABLE", description = "As database.table.")
    String table = "";

    @Option(
            names = "--partition",
            paramLabel = "SPEC",
            description = "Only these, such as dt=20240520 or dt=20240501..20240507. Default: all.")
    List<String> partitions = new ArrayList<>();

    @Option(names = "--late", description = "The partitions that have had late arrivals, and any --partition.")
    boolean late;

    @Option(names = "--downstream", description = "Goes on with the tables that read this one.")
    boolean downstream;

    @Option(
            names = "--skip-expired",
            description = "Only warns of the partitions that are left alone because their sources have lost rows.")
    boolean skipExpired;

    @Mixin
    SessionOptions options = new SessionOptions();

    @Override
    void run(CommandContext context) {
        List<Refresh.Outcome> outcomes = new ArrayList<>();
        try (SqlSession session = SqlSession.forBatchJobs(context.workspace(), options.config(), console());
                Interruption.Listening listening = console().interruption().listen()) {
            MaterializedTable first = MaterializedTable.get(session.metastore(), TableName.parse(table, "default"));
            Refreshes refreshes = session.refreshes();
            PartitionScope named = late && partitions.isEmpty()
                    ? new PartitionScope(List.of())
                    : PartitionScope.parse(first.table(), partitions);
            PartitionScope scope = late ? named.or(refreshes.late(first)) : named;
            outcomes.addAll(refreshes.refresh(first, scope, named));
            for (MaterializedTable above : downstream ? first.downstream() : List.<MaterializedTable>of()) {
                outcomes.addAll(refreshes.follow(above, scope, named, late));
            }
            if (skipExpired) {
                refreshes.kept().forEach(console()::warn);
            } else {
                refreshes.requireNoneKept();
            }
        } catch (RuntimeException e) {
            Refreshes.report(outcomes, console());
            throw e;
        }
        context.printer()
                .accept(
                        List.of("table", "partition", "inserted", "deleted", "sealed"),
                        outcomes.stream()
                                .map(done -> List.of(
                                        done.table().toString(),
                                        done.partition(),
                                        done.inserted(),
                                        done.deleted(),
                                        done.sealed()))
                                .toList());
    }
}
