package dev.skep.flink.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.metastore.Databases;
import dev.skep.flink.Session;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.StoredFixture;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.hadoop.hive.metastore.api.Function;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.TBase;
import org.apache.thrift.TDeserializer;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TJSONProtocol;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Opens what Flink 1.20.1's own Hive connector stored when it ran the script beside the fixture. */
public class StockFixtureTest {
    static final Path KEPT = Path.of("src", "test", "resources", "stored", "stock-1.20");
    static final String DATABASE = "stock";
    static final String PLACE = "@DATABASE@";

    /** The class that the stored function names. */
    public static final class Shout extends ScalarFunction {
        private static final long serialVersionUID = 1L;

        public String eval(String text) {
            return text + "!";
        }
    }

    @ParameterizedTest
    @EnumSource
    void itsTablesViewsAndFunctionsOpenUnchanged(HiveRelease release) throws Exception {
        TestHive hive = TestHive.of(release);
        hive.execute("DROP DATABASE IF EXISTS " + DATABASE + " CASCADE", "CREATE DATABASE " + DATABASE);
        try (Session session = new Session(hive, DATABASE)) {
            restore(session);
            session.set("table.local-time-zone", "UTC");

            assertThat(session.query("SELECT * FROM `large`")).containsExactlyInAnyOrder("2\t4", "3\t6");
            assertThat(session.sql("SHOW CREATE TABLE numbers").get(0))
                    .contains("WATERMARK FOR `ts`", "CONSTRAINT `pk` PRIMARY KEY", "'the id'", "`Doubled` AS");
            assertThat(session.query("SELECT shout(url), ts, tags[1], dt FROM clicks"))
                    .containsExactlyInAnyOrder(
                            "/a!\t2024-03-10T05:15:00.123\tx\t20240310", "/北京!\t2024-03-11T00:00\tz\tNULL");

            session.sql("INSERT INTO clicks SELECT note, CAST(NULL AS TIMESTAMP), ARRAY['n'], '20240310' FROM notes");
            assertThat(session.inHive("SELECT url FROM clicks WHERE dt = '20240310'"))
                    .containsExactlyInAnyOrder("/a", "one", "NULL");
        }
    }

    private static void restore(Session session) throws IOException, TException {
        String place =
                new Databases(session.metastore).find(DATABASE).orElseThrow().location();
        StoredFixture.copy(KEPT.resolve("files"), Path.of(URI.create(place)), bytes -> bytes);
        for (String line : Files.readAllLines(KEPT.resolve("objects.txt"))) {
            String[] parts = line.replace(PLACE, place).split(" ", 2);
            switch (parts[0]) {
                case "Table" -> {
                    Table table = read(new Table(), parts[1]);
                    session.metastore.runOnce(client -> client.create_table(table));
                }
                case "Partition" -> {
                    Partition partition = read(new Partition(), parts[1]);
                    session.metastore.runOnce(client -> client.add_partition(partition));
                }
                default -> {
                    Function function = read(new Function(), parts[1]);
                    session.metastore.runOnce(client -> client.create_function(function));
                }
            }
        }
    }

    private static <T extends TBase<?, ?>> T read(T object, String json) throws TException {
        new TDeserializer(new TJSONProtocol.Factory()).deserialize(object, json.getBytes(UTF_8));
        return object;
    }
}
