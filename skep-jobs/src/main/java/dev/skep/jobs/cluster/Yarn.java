package dev.skep.jobs.cluster;

import dev.skep.core.BundledJars;
import dev.skep.core.HiveSettings;
import dev.skep.flink.deploy.PlannedJob;
import dev.skep.jobs.compat.FlinkOnYarn;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.SecurityOptions;
import org.apache.flink.yarn.configuration.YarnConfigOptions;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** An application runs on the command's own jars, so the nodes need neither Flink nor Skep. It is found again by its tag. */
final class Yarn implements ClusterManager {
    private static final Duration STARTING = Duration.ofMinutes(2);
    private static final EnumSet<YarnApplicationState> ALIVE =
            EnumSet.range(YarnApplicationState.NEW, YarnApplicationState.RUNNING);

    @Override
    public String sessionOption() {
        return YarnConfigOptions.APPLICATION_ID.key();
    }

    @Override
    public Map<String, String> managerOptions(Configuration settings) {
        Map<String, String> managerOptions = new HashMap<>();
        FlinkOnYarn.siteOf(settings)
                .getValByRegex("^yarn\\.resourcemanager\\.(address|hostname|ha\\.enabled|ha\\.rm-ids)\\b")
                .forEach((key, value) -> managerOptions.put("flink.hadoop." + key, value));
        return managerOptions;
    }

    @Override
    public Optional<URI> locate(String cluster, Configuration settings) throws IOException {
        YarnConfiguration site = FlinkOnYarn.siteOf(settings);
        if (!settings.containsKey("flink.hadoop." + YarnConfiguration.RESOURCEMANAGER_CONNECT_MAX_WAIT_MS)) {
            // Hadoop would try for a quarter of an hour.
            site.setLong(YarnConfiguration.RESOURCEMANAGER_CONNECT_MAX_WAIT_MS, 10_000);
            site.setLong(YarnConfiguration.RESOURCEMANAGER_CONNECT_RETRY_INTERVAL_MS, 2000);
        }
        try (YarnClient yarn = YarnClient.createYarnClient()) {
            yarn.init(site);
            yarn.start();
            for (Instant deadline = Instant.now().plus(STARTING); ; ) {
                Optional<ApplicationReport> report = find(yarn, cluster);
                if (report.isEmpty() || report.get().getYarnApplicationState() == YarnApplicationState.RUNNING) {
                    // Flink registers its REST port as the application's.
                    return report.map(running -> URI.create("%s://%s:%d"
                            .formatted(
                                    settings.get(SecurityOptions.SSL_REST_ENABLED) ? "https" : "http",
                                    running.getHost(),
                                    running.getRpcPort())));
                }
                if (Instant.now().isAfter(deadline)) {
                    throw new IOException("%s still waits for room in its queue. 'yarn application -kill' ends it."
                            .formatted(report.get().getApplicationId()));
                }
                LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
            }
        } catch (ApplicationNotFoundException forgotten) {
            return Optional.empty();
        } catch (YarnException e) {
            throw new IOException(e);
        }
    }

    private static Optional<ApplicationReport> find(YarnClient yarn, String cluster) throws IOException, YarnException {
        List<ApplicationReport> reports = cluster.startsWith(ApplicationId.appIdStrPrefix)
                ? List.of(yarn.getApplicationReport(ApplicationId.fromString(cluster)))
                : yarn.getApplications(null, ALIVE, Set.of(cluster));
        return reports.stream()
                .filter(report -> ALIVE.contains(report.getYarnApplicationState()))
                .findFirst();
    }

    @Override
    public void prepare(String cluster, Configuration application) throws IOException {
        application.set(
                YarnConfigOptions.APPLICATION_TAGS,
                cluster + "," + application.get(YarnConfigOptions.APPLICATION_TAGS));
        application.set(
                YarnConfigOptions.APPLICATION_NAME,
                application
                        .getOptional(YarnConfigOptions.APPLICATION_NAME)
                        .or(() -> application.getOptional(PipelineOptions.NAME))
                        .orElse("Skep query"));
        List<String> shipped = new ArrayList<>(
                application.getOptional(YarnConfigOptions.SHIP_FILES).orElse(List.of()));
        // The jars of ADD JAR. An application takes one jar, and has the rest on its class path.
        shipped.addAll(application.getOptional(PipelineOptions.JARS).orElse(List.of()));
        Path main = BundledJars.jarOf(PlannedJob.class);
        Path flink = BundledJars.jarOf(FlinkOnYarn.runtimeClass());
        if (!application.contains(YarnConfigOptions.PROVIDED_LIB_DIRS)) {
            Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                    .map(entry -> Path.of(entry).toAbsolutePath())
                    .filter(jar -> !jar.equals(main) && !jar.equals(flink))
                    .forEach(jar -> shipped.add(jar.toString()));
        }
        application.set(YarnConfigOptions.SHIP_FILES, shipped);
        application.set(PipelineOptions.JARS, List.of(main.toUri().toString()));
        application.set(YarnConfigOptions.FLINK_DIST_JAR, flink.toUri().toString());
        HiveSettings.QUICK_CLOSING.forEach((key, value) ->
                application.setString("flink.hadoop." + key, application.getString("flink.hadoop." + key, value)));
        // Without a keytab, the JobManager has only the tokens that it is given.
        application.set(
                YarnConfigOptions.APP_MASTER_TOKEN_SERVICES,
                application
                        .getOptional(YarnConfigOptions.APP_MASTER_TOKEN_SERVICES)
                        .orElse(List.of("hadoopfs", "skep")));
        // The nodes' own Hadoop jars would be a second copy.
        application.setString("flink.hadoop." + YarnConfiguration.YARN_APPLICATION_CLASSPATH, "$HADOOP_CONF_DIR");
        FlinkOnYarn.setLogSettings(application, logSettings());
    }

    /** Flink tells the logging library from the file's name. */
    private static Path logSettings() throws IOException {
        Path directory = Files.createTempDirectory("skep-yarn-");
        Path file = directory.resolve("log4j.properties");
        try (InputStream in = Objects.requireNonNull(Yarn.class.getResourceAsStream("container-log4j.properties"))) {
            Files.copy(in, file);
        }
        directory.toFile().deleteOnExit();
        file.toFile().deleteOnExit();
        return file;
    }
}
