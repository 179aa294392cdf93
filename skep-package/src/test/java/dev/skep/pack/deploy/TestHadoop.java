package dev.skep.pack.deploy;

import dev.skep.jobs.JavaOptions;
import dev.skep.testing.Daemon;
import dev.skep.testing.Ports;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;

/** Hadoop's own test clusters in a process apart: HDFS with two NameNodes, and on request YARN. */
final class TestHadoop implements AutoCloseable {
    static final String HDFS = "hdfs://lake";

    final Map<String, String> site = new TreeMap<>();
    final Path confDir;
    private final Daemon process;

    /** Two queues, and room for four small containers. */
    static Map<String, String> yarn() {
        Map<String, String> site = new HashMap<>();
        List<String> addresses = List.of(
                "resourcemanager",
                "resourcemanager.scheduler",
                "resourcemanager.admin",
                "resourcemanager.resource-tracker",
                "resourcemanager.webapp");
        int[] ports = Ports.free(addresses.size());
        for (int i = 0; i < ports.length; i++) {
            site.put("yarn." + addresses.get(i) + ".address", "127.0.0.1:" + ports[i]);
        }
        site.putAll(Map.of(
                "yarn.minicluster.fixed.ports", "true",
                "yarn.minicluster.use-rpc", "true",
                "yarn.minicluster.yarn.nodemanager.resource.memory-mb", "16384",
                "yarn.nodemanager.bind-host", "127.0.0.1",
                "yarn.nodemanager.disk-health-checker.enable", "false",
                "yarn.scheduler.capacity.maximum-am-resource-percent", "1",
                "yarn.scheduler.capacity.root.queues", "streams,batches",
                "yarn.scheduler.capacity.root.streams.capacity", "50",
                "yarn.scheduler.capacity.root.batches.capacity", "50"));
        return site;
    }

    TestHadoop(Path directory, Map<String, String> settings, Map<String, String> environment) throws IOException {
        int[] ports = Ports.free(2);
        site.putAll(Map.of(
                "dfs.nameservices", "lake",
                "dfs.ha.namenodes.lake", "a,b",
                "dfs.namenode.rpc-address.lake.a", "127.0.0.1:" + ports[0],
                "dfs.namenode.rpc-address.lake.b", "127.0.0.1:" + ports[1],
                "dfs.client.failover.proxy.provider.lake",
                        "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider",
                "dfs.replication", "1",
                "hadoop.proxyuser.hive.hosts", "*",
                "hadoop.proxyuser.hive.groups", "*"));
        site.putAll(settings);
        confDir = Files.createDirectories(directory.resolve("conf"));
        Configuration file = new Configuration(false);
        site.forEach(file::set);
        file.set("fs.defaultFS", HDFS);
        // Each part's defaults would override what only core-site.xml says.
        for (String part : List.of("core", "hdfs", "yarn")) {
            try (OutputStream out = Files.newOutputStream(confDir.resolve(part + "-site.xml"))) {
                file.writeXml(out);
            }
        }

        List<String> line = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Dlog4j2.level=info",
                "-Djava.net.preferIPv4Stack=true"));
        line.addAll(JavaOptions.OPEN_MODULES);
        line.add(HadoopMain.class.getName());
        ProcessBuilder builder = new ProcessBuilder(line).directory(directory.toFile());
        builder.environment().putAll(environment);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().put("HADOOP_CONF_DIR", confDir.toString());
        builder.environment().put("CLASSPATH", confDir + File.pathSeparator + System.getProperty("java.class.path"));
        process = new Daemon("hadoop", builder);
        process.await(() -> process.log().contains("Hadoop is ready"));
    }

    /** Stops the active NameNode for good. */
    void failOver() throws IOException {
        process.tell("fail over");
        process.await(() -> process.log().contains("The other NameNode is active"));
    }

    @Override
    public void close() {
        process.close();
    }
}
