package dev.skep.cli;

import dev.skep.cli.output.Console;
import dev.skep.local.Home;
import dev.skep.local.KeeperProcess;
import dev.skep.local.Service;
import dev.skep.local.Services;
import dev.skep.sql.config.ProjectFile;
import dev.skep.sql.materialized.Keeper;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import picocli.CommandLine.Command;

@Command(name = "keep", hidden = true, description = "Internal. Keeps the materialized tables until 'skep down'.")
final class KeepCommand extends HomeCommand {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(200);

    /** Runs this command in the background, unless that is being done. */
    static void launch(Home home) {
        new KeeperProcess(home).launch(Skep.class, "keep", "--home", home.root().toString());
    }

    /** Each table knows its own environment. */
    @Override
    Optional<ProjectFile> project(Console console) {
        return Optional.empty();
    }

    @Override
    void run(CommandContext context) {
        Services services = context.services();
        new KeeperProcess(context.home()).become(() -> {
            if (!services.isHeld()) {
                return;
            }
            // With these leases, they wait for the last savepoint.
            services.start(Service.METASTORE, Service.FLINK);
            try (Keeper keeper = new Keeper(context.workspace(), console())) {
                while (services.isHeld()) {
                    keeper.round();
                    LockSupport.parkNanos(POLL_INTERVAL.toNanos());
                }
            } finally {
                services.close();
            }
        });
    }
}
