package dev.skep.flink.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.metastore.Partitions;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.PartitionDefinition;
import dev.skep.core.table.TableName;
import dev.skep.flink.Session;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.StoredFixture;
import dev.skep.testing.TestHive;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.Function;
import org.apache.thrift.TBase;
import org.apache.thrift.TException;
import org.apache.thrift.TSerializer;
import org.apache.thrift.protocol.TJSONProtocol;
import org.junit.jupiter.api.Test;

/**
 * Has Flink's stock connector write the fixture of {@link StockFixtureTest}. It runs only when named, after
 * {@code mvn -Ppeers -DskipTests package}: {@code -Dtest=MakeStockFixture}.
 */
class MakeStockFixture {
    private static final Path KEPT = StockFixtureTest.KEPT;

    @Test
    void keepWhatTheStockConnectorStores() throws Exception {
        TestHive hive = TestHive.of(HiveRelease.HIVE_3_1);
        hive.execute("CREATE DATABASE " + StockFixtureTest.DATABASE);
        ProcessBuilder stock = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Duser.timezone=" + TestHive.ZONE,
                "-Dfile.encoding=UTF-8",
                "--add-opens=java.base/java.net=ALL-UNNAMED",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "--source=17",
                KEPT.resolve("RunScript.java.txt").toString(),
                KEPT.resolve("script.sql").toString(),
                hive.confDir().toString(),
                StockFixtureTest.DATABASE);
        stock.environment()
                .put("CLASSPATH", classPath("stock-connector") + File.pathSeparator + classPath("test-hive-3.1"));
        Path log = Path.of("target", "stock.log");
        assertThat(stock.redirectErrorStream(true)
                        .redirectOutput(log.toFile())
                        .start()
                        .waitFor())
                .as("see %s", log)
                .isZero();

        try (Session session = new Session(hive, StockFixtureTest.DATABASE)) {
            Path warehouse = session.directory("notes").getParent();
            StoredFixture.copy(warehouse, KEPT.resolve("files"), bytes -> bytes);
            List<String> lines = new ArrayList<>();
            for (String name : new Tables(session.metastore).names(session.database)) {
                lines.add(line(session.stored(name), warehouse));
            }
            Partitions clicks = new Partitions(session.metastore, new TableName(session.database, "clicks"));
            for (PartitionDefinition partition : clicks.get(clicks.names())) {
                lines.add(line(partition.thrift(), warehouse));
            }
            Function function = session.metastore.repeatable(client -> client.get_function(session.database, "shout"));
            lines.add(line(function, warehouse));
            Files.write(KEPT.resolve("objects.txt"), lines);
        }
    }

    private static String classPath(String module) throws IOException {
        return Files.readString(Path.of("..", "skep-servers", module, "target", "server", "classpath"))
                .strip();
    }

    private static String line(TBase<?, ?> object, Path warehouse) throws TException {
        return object.getClass().getSimpleName() + " "
                + new String(new TSerializer(new TJSONProtocol.Factory()).serialize(object), UTF_8)
                        .replace("file:" + warehouse, StockFixtureTest.PLACE);
    }
}
