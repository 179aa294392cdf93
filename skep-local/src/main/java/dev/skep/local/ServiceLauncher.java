package dev.skep.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skep.core.BundledJars;
import dev.skep.jobs.JavaOptions;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Launches the process of a service, apart from the command's terminal. */
public final class ServiceLauncher {

    private static final String KERBEROS = "java.security.krb5.conf";

    // Ctrl-C, Ctrl-Z and a closing terminal signal the whole process group. A signal that is ignored
    // before exec stays ignored, also by the JVM.
    private static final List<String> IGNORING_TERMINAL_SIGNALS =
            List.of("/bin/sh", "-c", "trap '' INT HUP TSTP; exec \"$@\"", "skep-service");

    // The command's own exit statuses end at 2. Java cannot start in a directory that has been deleted or replaced.
    // Any other will do, unless that had a project: without its file, the server would use another Hive.
    private static final String RESTARTING = """
            trap '' INT HUP TSTP; hold=$1; shift
            place=$PWD; needed=$hold
            [ -e skep.yaml ] && needed=$place/skep.yaml
            while "$@"; status=$?; [ $status -gt 2 ] && sleep 2 && [ -e "$hold" ]; do
              [ -e "$needed" ] || echo "Skep: the server waits for $needed"
              until [ -e "$needed" ]; do sleep 2; [ -e "$hold" ] || exit; done
              cd "$place" 2>/dev/null || cd "${hold%/*}"
            done
            exit $status""";

    private ServiceLauncher() {}

    static Process launch(HomeLayout home, Service service) throws IOException {
        List<String> arguments = new ArrayList<>(tuning(service));
        arguments.addAll(List.of(
                OutOfMemoryWatch.JVM_OPTION,
                "-Djava.io.tmpdir=" + home.temporary(service),
                "-Dlog4j.configurationFile=classpath:dev/skep/local/service-log4j2.properties",
                ServiceMain.class.getName(),
                service.name(),
                home.root().toString()));
        ProcessBuilder builder = java(arguments, home.directory(service), home.log(service));
        if (service == Service.METASTORE || service == Service.HIVESERVER2) {
            // These would point it at the database of the user's real Hive.
            builder.environment()
                    .keySet()
                    .removeIf(
                            name -> Stream.of("HIVE_", "HADOOP_", "METASTORE_").anyMatch(name::startsWith));
        }
        builder.environment().put("CLASSPATH", classPath(service));
        builder.environment()
                .put(
                        OutOfMemoryWatch.FILE_VARIABLE,
                        home.outOfMemoryExits(service).toString());
        return builder.start();
    }

    /** Runs the server, and runs it again after a kill or a lack of memory, for as long as {@code skep up} holds. */
    static Process launchServer(
            HomeLayout home, Path log, Path directory, Map<String, String> environment, List<String> arguments)
            throws IOException {
        List<String> line = new ArrayList<>(List.of("-XX:+UseSerialGC", "-Xss4m"));
        Optional.ofNullable(System.getProperty("skep.root")).ifPresent(root -> line.add("-Dskep.root=" + root));
        line.addAll(List.of(StringUtils.split(environment.getOrDefault("SKEP_JAVA_OPTS", ""))));
        line.addAll(arguments);
        ProcessBuilder builder = java(line, directory, log);
        builder.command().set(2, RESTARTING);
        builder.command().add(4, home.hold().toString());
        builder.environment().putAll(environment);
        builder.environment().put("CLASSPATH", classPath(Service.FLINK));
        return builder.start();
    }

    private static ProcessBuilder java(List<String> arguments, Path directory, Path log) throws IOException {

        List<String> command = new ArrayList<>(IGNORING_TERMINAL_SIGNALS);
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(JavaOptions.OPEN_MODULES);
        command.addAll(
                List.of("-XX:+ExitOnOutOfMemoryError", "-Dfile.encoding=UTF-8", "-Djava.net.preferIPv4Stack=true"));
        Optional.ofNullable(System.getProperty(KERBEROS)).ifPresent(file -> command.add("-D" + KERBEROS + "=" + file));
        command.addAll(arguments);
        return new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectInput(new File("/dev/null"))
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
    }

    /** Opens a file that the build made from one of the modules in skep-servers. */
    static InputStream resource(String name) throws IOException {
        InputStream in = ServiceLauncher.class.getResourceAsStream(name);
        if (in == null) {
            throw new FileNotFoundException("This build of Skep lacks " + name);
        }
        return in;
    }

    private static List<String> tuning(Service service) {
        return switch (service) {
            case METASTORE, KAFKA -> List.of("-Xms128m", "-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");
            case HIVESERVER2 ->
                List.of(
                        "-Xms256m",
                        "-Xmx2g",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "--add-opens=java.base/java.util.regex=ALL-UNNAMED",
                        "--add-opens=java.sql/java.sql=ALL-UNNAMED");
            case FLINK -> List.of("-Xms256m", "-XX:MaxRAMPercentage=40", "-XX:+UseParallelGC");
        };
    }

    private static String classPath(Service service) throws IOException {
        if (service == Service.FLINK) {
            return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                    .map(entry -> Path.of(entry).toAbsolutePath().toString())
                    .collect(Collectors.joining(File.pathSeparator));
        }
        try (InputStream jars = resource(service.fileName() + "/classpath")) {
            return (service == Service.HIVESERVER2 ? "." + File.pathSeparator : "")
                    + Stream.concat(
                                    Stream.of(BundledJars.jarOf(ServiceMain.class)),
                                    BundledJars.locate(new String(jars.readAllBytes(), UTF_8)).stream())
                            .map(Path::toString)
                            .collect(Collectors.joining(File.pathSeparator));
        }
    }
}
