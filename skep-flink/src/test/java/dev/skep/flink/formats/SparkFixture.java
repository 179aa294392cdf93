package dev.skep.flink.formats;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.TableDefinition;
import dev.skep.flink.Session;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.TBase;
import org.apache.thrift.TDeserializer;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TJSONProtocol;

/** A table as a real Spark made it, with the rows that Spark read there. See the README beside the files. */
record SparkFixture(Table table, List<Partition> partitions, List<Map<String, Object>> rows) {
    private static final Path KEPT = Path.of("src", "test", "resources", "spark");
    private static final ObjectMapper JSON = new ObjectMapper();

    static List<String> names() throws IOException {
        try (Stream<Path> files = Files.list(KEPT)) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> name.endsWith(".json"))
                    .map(name -> name.replace(".json", ""))
                    .sorted()
                    .toList();
        }
    }

    /** Puts the table's files under the root. */
    static SparkFixture unpack(String name, Path root) throws IOException, TException {
        JsonNode kept =
                JSON.readTree(Files.readString(KEPT.resolve(name + ".json")).replace("$ROOT", root.toString()));
        for (Map.Entry<String, JsonNode> file : kept.get("files").properties()) {
            Path path = root.resolve(file.getKey());
            Files.createDirectories(path.getParent());
            Files.write(path, file.getValue().binaryValue());
        }
        List<Partition> partitions = new ArrayList<>();
        for (JsonNode partition : kept.get("partitions")) {
            partitions.add(fill(new Partition(), partition));
        }
        return new SparkFixture(
                fill(new Table(), kept.get("table")),
                partitions,
                JSON.convertValue(kept.get("rows"), new TypeReference<>() {}));
    }

    private static <T extends TBase<?, ?>> T fill(T empty, JsonNode json) throws TException {
        new TDeserializer(new TJSONProtocol.Factory())
                .deserialize(empty, json.toString().getBytes(StandardCharsets.UTF_8));
        return empty;
    }

    /** Creates the tables in the session's database, each where Spark would have put it. */
    static void install(Session session, String... names) throws IOException, TException {
        Path database = session.hive.warehouse().resolve(session.database + ".db");
        for (String name : names) {
            SparkFixture fixture = unpack(name, database);
            Table table = fixture.table();
            if (table.getPartitionKeysSize() == 0
                    && !table.getParameters().containsKey("EXTERNAL")
                    && table.getSd().isSetLocation()) {
                Path own = Files.move(database.resolve("warehouse").resolve(name), database.resolve(name));
                table.getSd().setLocation("file:" + own);
                table.getSd().getSerdeInfo().getParameters().replace("path", "file:" + own);
            }
            table.setDbName(session.database);
            table.unsetId();
            new Tables(session.metastore).create(TableDefinition.fromThrift(table));
            for (Partition partition : fixture.partitions()) {
                partition.setDbName(session.database);
                session.metastore.runOnce(client -> client.add_partition(partition));
            }
        }
    }
}
