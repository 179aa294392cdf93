package dev.skep.cli;

import dev.skep.cli.output.VerdictOutput;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.materialized.RecentWrites;
import dev.skep.core.metastore.Databases;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.table.TableName;
import dev.skep.jobs.Interruption;
import dev.skep.local.Service;
import dev.skep.ops.compare.ComparisonOptions;
import dev.skep.ops.compare.Verdict;
import dev.skep.ops.materialized.MaterializedTable;
import dev.skep.ops.sql.PartitionScope;
import dev.skep.sql.SqlSession;
import dev.skep.sql.config.Environment;
import dev.skep.sql.config.EnvironmentOptions;
import dev.skep.sql.config.SessionConfig;
import dev.skep.sql.config.Workspace;
import dev.skep.sql.materialized.Refreshes;
import dev.skep.sql.script.SourceText;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "demo",
        description =
                "Runs the shop example on the embedded services: live figures, late orders, and the final figures.")
final class DemoCommand extends HomeCommand {
    private static final String DATABASE = "skep_demo";
    private static final String YESTERDAY = "dt=2024-05-20";
    private static final long EVENTS = 5100;
    private static final long LATE_EVENTS = 3;
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    @Mixin
    SessionOptions.Hive hive = new SessionOptions.Hive();

    @Override
    void run(CommandContext context) {
        SessionConfig config = SessionConfig.of(SessionConfig.Mode.STREAMING).withHive(hive.location(true));
        Workspace workspace = context.workspace().with(Environment.NONE);
        context.services().start(Service.FLINK, Service.KAFKA);
        String database;
        try (MetastoreConnection metastore =
                new MetastoreConnection(new EnvironmentOptions(workspace).settings(config))) {
            database = freeDatabase(metastore);
        }
        try (SqlSession session = new SqlSession(workspace, config.withVariables(Map.of("shop", database)), console());
                Interruption.Listening listening = console().interruption().listen()) {
            session.connect();
            new Story(context, session, database).tell();
        }
        console()
                .progress("To look at the tables:\n  skep sql -e \"SELECT * FROM %s.ads_revenue\"%s"
                        .formatted(database, home == null ? "" : " --home '" + home + "'"));
    }

    /** Each demo gets a database of its own, so it never has to drop or add to a table. */
    private static String freeDatabase(MetastoreConnection metastore) {
        List<String> taken = new Databases(metastore).names();
        return IntStream.iterate(1, number -> number + 1)
                .mapToObj(number -> number == 1 ? DATABASE : DATABASE + "_" + number)
                .filter(name -> !taken.contains(name))
                .findFirst()
                .orElseThrow();
    }

    private static SourceText script(String name) {
        try (InputStream in = Objects.requireNonNull(DemoCommand.class.getResourceAsStream("shop/" + name))) {
            return SourceText.read(in, name);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private final class Story {
        private final CommandContext context;
        private final SqlSession session;
        private final String database;
        private final Refreshes refreshes;

        Story(CommandContext context, SqlSession session, String database) {
            this.context = context;
            this.session = session;

            this.database = database;
            this.refreshes = session.refreshes();
        }

        void tell() {
            try {
                console().progress("1. Defining the layers in " + database + ": Kafka, ODS, DWD, DWS and ADS");
                run(script("shop.sql"));
                console().progress("2. Sending a day and a half of orders, some twice and out of order");
                send("orders.sql", EVENTS);
                show(
                        "SELECT * FROM ads_top_products WHERE dt = '2024-05-21' ORDER BY place; SELECT * FROM ads_revenue ORDER BY dt");
                console().progress("3. Sending three orders of yesterday, whose windows have closed");
                send("late.sql", EVENTS + LATE_EVENTS);
                MaterializedTable sales = table("dws_sales");
                PartitionScope yesterday = PartitionScope.parse(sales.table(), List.of(YESTERDAY));
                console().progress("4. skep reconcile " + sales.name() + " --partition " + YESTERDAY);
                reconcileYesterday(sales, Verdict.State.DIFFERENT);
                console().progress("5. skep refresh " + sales.name() + " --partition " + YESTERDAY + " --downstream");
                Refreshes.report(refreshes.refresh(sales, yesterday), console());
                sales.downstream().forEach(above -> Refreshes.report(refreshes.follow(above, yesterday), console()));
                console().progress("6. Yesterday is final, and today is still live");
                reconcileYesterday(sales, Verdict.State.EQUAL);
                show("SELECT * FROM ads_revenue ORDER BY dt");
            } finally {
                tables().forEach(table ->
                        run(new SourceText("demo", "ALTER MATERIALIZED TABLE " + table.name() + " SUSPEND")));
            }
        }

        private void run(SourceText script) {
            session.executeInteractively(script, console(), context.printer()).await();
            if (console().interruption().isRequested()) {
                throw new SkepException(ErrorCode.INTERRUPTED, "stopped before the end");
            }
        }

        private void show(String queries) {
            run(new SourceText("demo", "SET 'execution.runtime-mode' = 'batch'; " + queries));
        }

        private MaterializedTable table(String name) {
            return MaterializedTable.get(session.metastore(), new TableName(database, name));
        }

        private List<MaterializedTable> tables() {
            return MaterializedTable.all(session.metastore()).stream()
                    .filter(table -> table.name().database().equals(database))
                    .toList();
        }

        /** Returns once the events have gone through all the layers. */
        private void send(String script, long eventsSoFar) {
            run(script(script));
            Instant deadline = Instant.now().plus(PATIENCE);
            MaterializedTable landing = table("ods_orders");
            while (rowsOf(landing) < eventsSoFar) {
                if (Instant.now().isAfter(deadline) || console().interruption().isRequested()) {
                    throw failure("the orders did not reach " + landing.name());
                }
                LockSupport.parkNanos(Duration.ofMillis(500).toNanos());
            }
            landing.downstream().forEach(refreshes::caughtUp);
        }

        private static long rowsOf(MaterializedTable table) {
            try (RecentWrites writes = new RecentWrites(table.metastore().settings(), table.table())) {
                return writes.partitions(any -> true).stream()
                        .mapToLong(part -> writes.after(0, part).inserted())
                        .sum();
            }
        }

        private void reconcileYesterday(MaterializedTable table, Verdict.State expected) {
            List<Verdict> verdicts = session.reconciler(new ComparisonOptions(List.of(), List.of(), BigDecimal.ZERO, 3))
                    .judge(table.name(), List.of(YESTERDAY), null, false);
            VerdictOutput.print(verdicts, context.printer(), format);
            if (verdicts.stream().anyMatch(verdict -> verdict.state() != expected)) {
                throw failure(table.name() + " should have been found " + expected);
            }
        }

        private SkepException failure(String what) {
            return new SkepException(
                    ErrorCode.JOB_FAILED,
                    what,
                    "The logs are in " + context.home().logs());
        }
    }
}
