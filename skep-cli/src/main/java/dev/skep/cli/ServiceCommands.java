package dev.skep.cli;

import dev.skep.local.HomeServer;
import dev.skep.local.RunningServer;
import dev.skep.local.RunningService;
import dev.skep.local.Service;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The commands that keep the embedded services running between other commands. */
final class ServiceCommands {
    private ServiceCommands() {}

    @Command(
            name = "up",
            description = "Starts the embedded services and the server, and keeps them running until 'skep down'.")
    static final class Up extends HomeCommand {
        @Option(names = "--hiveserver2", description = "Adds a HiveServer2, for Beeline and BI tools.")
        boolean hiveServer;

        @Override
        void run(CommandContext context) {
            context.services().up(hiveServer ? new Service[] {Service.HIVESERVER2} : new Service[0]);
            new BackgroundServer(context).start();
            printStatus(context);
        }
    }

    @Command(
            name = "down",
            description = "Stops the embedded services, and their jobs with savepoints. The data stays in the home.")
    static final class Down extends HomeCommand {
        @Override
        void run(CommandContext context) {
            context.down();
        }
    }

    @Command(
            name = "status",
            description = "Shows which embedded services run, their addresses, and those of the server.")
    static final class Status extends HomeCommand {
        @Override
        void run(CommandContext context) {
            printStatus(context);
        }
    }

    private static void printStatus(CommandContext context) {
        List<RunningService> running = context.services().running();
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (Service service : Service.values()) {
            Optional<RunningService> found =
                    running.stream().filter(one -> one.service() == service).findFirst();
            if (found.isEmpty() && service == Service.HIVESERVER2) {
                continue;
            }
            rows.add(Arrays.<@Nullable Object>asList(
                    service.name().toLowerCase(Locale.ROOT),
                    found.isPresent() ? "running" : "stopped",
                    found.map(RunningService::address).orElse(null),
                    found.map(RunningService::pid).orElse(null)));
        }
        Optional<RunningServer> server = new HomeServer(context.home()).running();
        for (String endpoint : List.of("sql", "gateway", "console")) {
            rows.add(Arrays.<@Nullable Object>asList(
                    endpoint,
                    server.isPresent() ? "running" : "stopped",
                    server.map(found -> found.addresses().get(endpoint)).orElse(null),
                    server.map(RunningServer::pid).orElse(null)));
        }
        context.printer().accept(List.of("service", "state", "address", "pid"), rows);
    }
}
