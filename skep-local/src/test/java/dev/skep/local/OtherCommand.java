package dev.skep.local;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A second command in its own JVM. It prints the services' addresses, and keeps its leases until its input ends. */
final class OtherCommand {
    private OtherCommand() {}

    static Process start(Home home, Service... services) throws IOException {
        Stream<String> command = Stream.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                OtherCommand.class.getName(),
                home.root().toString());
        return new ProcessBuilder(Stream.concat(command, Stream.of(services).map(Service::name))
                        .toList())
                .redirectErrorStream(true)
                .start();
    }

    public static void main(String[] args) throws IOException {
        Service[] wanted = Stream.of(args).skip(1).map(Service::valueOf).toArray(Service[]::new);
        try (Services services = new Services(Home.open(Path.of(args[0])), message -> {})) {
            services.start(wanted);
            for (Service service : wanted) {
                System.out.println(services.address(service));
            }
            System.in.transferTo(OutputStream.nullOutputStream());
        }
    }
}
