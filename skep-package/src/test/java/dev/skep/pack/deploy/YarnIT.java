package dev.skep.pack.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.skep.jobs.JavaOptions;
import dev.skep.pack.Program;
import dev.skep.pack.Unpacked;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.MetastoreProxy;
import dev.skep.testing.Surroundings;
import dev.skep.testing.TestHive;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class YarnIT {
    private static final List<String> SMALL_AND_ON_LOOPBACK = List.of(
            "jobmanager.bind-host: 127.0.0.1",
            "taskmanager.bind-host: 127.0.0.1",
            "taskmanager.host: 127.0.0.1",
            "rest.bind-address: 127.0.0.1",
            "env.java.opts.all: -XX:+UseSerialGC -XX:TieredStopAtLevel=1");

    private static TestHadoop hadoop;
    private static TestHive hive;
    private static YarnClient yarn;

    @TempDir
    Path directory;

    @BeforeAll
    static void start(@TempDir Path servers) throws IOException {
        hadoop = new TestHadoop(servers, TestHadoop.yarn(), Map.of());
        hive = TestHive.start(
                HiveRelease.HIVE_4_0,
                Map.of(),
                new Surroundings(Optional.of(TestHadoop.HDFS), hadoop.site, Map.of(), List.of(), List.of()));
        YarnConfiguration site = new YarnConfiguration();
        hadoop.site.forEach(site::set);
        yarn = YarnClient.createYarnClient();
        yarn.init(site);
        yarn.start();
    }

    @AfterAll
    static void stop() {
        yarn.stop();
        hive.close();
        hadoop.close();
    }

    private Project project(String target, String option) throws IOException {
        return new Project(
                directory,
                """
            hive:
              conf-dir: %s
            hadoop:
              conf-dir: %s
            target: %s
            checkpoints: hdfs://lake/checkpoints
            streaming:
              flink:
                yarn.application.queue: streams
            batch:
              flink:
                yarn.application.queue: batches
            flink:
              %s
              %s
            """.formatted(
                        hive.confDir(), hadoop.confDir, target, option, String.join("\n  ", SMALL_AND_ON_LOOPBACK)),
                Map.of());
    }

    private static List<ApplicationReport> running() throws IOException, YarnException {
        return yarn.getApplications(EnumSet.of(YarnApplicationState.RUNNING));
    }

    @Test
    @Order(1)
    void flightsOutliveAFailoverAndBatchesGoToTheirOwnQueue() throws Exception {
        Project project = project("yarn-application", "execution.checkpointing.interval: 2 s");
        Program flights = project.flights().awaitProgress("INSERT INTO flights: started");
        await().atMost(Program.PATIENCE)
                .pollInterval(Duration.ofMillis(300))
                .until(() -> !hive.query("SHOW PARTITIONS flights").isEmpty()
                        || !flights.process().isAlive());
        assertThat(flights.err()).doesNotContain("INSERT INTO flights: finished");

        hadoop.failOver();

        flights.succeeds();
        Project.assertFlightsIn(hive);
        assertThat(project.query("SELECT COUNT(*) FROM flights")).containsExactly("20000");
        assertThat(yarn.getApplications())
                .extracting(report -> report.getQueue().replace("root.", ""))
                .containsExactlyInAnyOrder("streams", "streams", "batches");
    }

    @Test
    @Order(2)
    void anApplicationDetachesStopsAndResumes() throws IOException {
        project("yarn-application", "").assertDetachesStopsAndResumes(hive, "counted");
    }

    @Test
    @Order(3)
    void aKilledApplicationResumesFromItsCheckpointInASession() throws Exception {
        Project project = project("yarn-application", "");
        String script = project.counting("killed", 400);
        project.skep("run", script, "--detach").succeeds();
        await().atMost(Program.PATIENCE)
                .pollInterval(Duration.ofSeconds(2))
                .until(() -> !Project.numbersIn(hive, "killed").isEmpty());
        for (ApplicationReport report : running()) {
            yarn.killApplication(report.getApplicationId());
        }
        assertThat(project.jobs()).contains("killed\tcrashed");

        Project session = project("yarn-session", "yarn.application.id: " + startSession());
        assertThat(session.skep("run", script).succeeds().err()).contains("Resuming", "chk-");
        Project.assertCounted(hive, "killed", 400);
    }

    /** As the distribution's yarn-session.sh does. */
    private String startSession() throws Exception {
        List<Path> shipped = Unpacked.forFlink();
        List<String> options = new ArrayList<>(SMALL_AND_ON_LOOPBACK);
        options.addAll(List.of(
                "jobmanager.memory.process.size: 1600m",
                "taskmanager.memory.process.size: 1728m",
                "env.java.default-opts.all: " + String.join(" ", JavaOptions.OPEN_MODULES),
                "yarn.ship-files: " + shipped));
        Files.write(directory.resolve("config.yaml"), options);
        Program.start(
                        directory,
                        Map.of(
                                "FLINK_CONF_DIR", directory.toString(),
                                "FLINK_LIB_DIR", TestFlink.HOME.resolve("lib").toString(),
                                "HADOOP_CONF_DIR", hadoop.confDir.toString(),
                                "CLASSPATH",
                                        Stream.concat(
                                                        Stream.of(hadoop.confDir, TestFlink.HOME.resolve("lib/*")),
                                                        shipped.stream())
                                                .map(Path::toString)
                                                .collect(Collectors.joining(File.pathSeparator))),
                        List.of(
                                Path.of(System.getProperty("java.home"), "bin", "java")
                                        .toString(),
                                "org.apache.flink.yarn.cli.FlinkYarnSessionCli",
                                "--detached",
                                "--queue",
                                "streams"))
                .succeeds();
        return running().get(0).getApplicationId().toString();
    }

    @Test
    @Order(0)
    void theDoctorPassesThisClusterAndNoticesASlowNameNode() throws IOException {
        Project project = project("yarn-application", "");
        assertThat(project.doctor())
                .allMatch(line -> line.startsWith("pass"))
                .anyMatch(line -> line.contains("yarn-application"));

        try (MetastoreProxy slow = new MetastoreProxy(Integer.parseInt(
                hadoop.site.get("dfs.namenode.rpc-address.lake.a").replace("127.0.0.1:", "")))) {
            slow.delayReplies(Duration.ofMillis(1200));
            assertThat(project.doctor(
                            "-Dexecution.checkpointing.dir=" + slow.uri().replace("thrift", "hdfs") + "/checkpoints"))
                    .anyMatch(line -> line.matches("warn\tcheckpoints\t.* is slow.*"));
        }
    }
}
