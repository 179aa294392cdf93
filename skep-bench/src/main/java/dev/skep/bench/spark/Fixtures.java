package dev.skep.bench.spark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Partitions;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.PartitionDefinition;
import dev.skep.core.table.TableName;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.TBase;
import org.apache.thrift.TException;
import org.apache.thrift.TSerializer;
import org.apache.thrift.protocol.TJSONProtocol;

/** Keeps a table as Spark made it, for tests that have no Spark: its definition, partitions, files and rows. */
record Fixtures(MetastoreConnection metastore, Spark spark, Path directory) {
    private static final ObjectMapper JSON = new ObjectMapper();

    void keep(String name, JsonNode rows) throws IOException, TException {
        Table table = new Tables(metastore).get(new TableName("default", name)).thrift();
        table.unsetOwner();
        ObjectNode fixture = JSON.createObjectNode();
        fixture.set("rows", rows);
        fixture.set("table", asJson(table));
        ArrayNode kept = fixture.putArray("partitions");
        Partitions partitions = new Partitions(metastore, new TableName("default", name));
        for (PartitionDefinition partition :
                partitions.get(table.getPartitionKeysSize() == 0 ? List.of() : partitions.names())) {
            kept.add(asJson(partition.thrift()));
        }
        Path root = Objects.requireNonNull(spark.hive().warehouse().getParent());
        ObjectNode files = fixture.putObject("files");
        for (Path parent : List.of(spark.hive().warehouse(), spark.externalFiles())) {
            for (Path file : filesUnder(parent.resolve(name))) {
                files.put(root.relativize(file).toString(), Files.readAllBytes(file));
            }
        }
        Files.writeString(
                Files.createDirectories(directory).resolve(name + ".json"),
                JSON.writeValueAsString(fixture).replace(root.toString(), "$ROOT") + "\n");
    }

    private static JsonNode asJson(TBase<?, ?> object) throws IOException, TException {
        return JSON.readTree(
                new String(new TSerializer(new TJSONProtocol.Factory()).serialize(object), StandardCharsets.UTF_8));
    }

    /** Without Hadoop's checksums. */
    private static List<Path> filesUnder(Path directory) throws IOException {
        try (Stream<Path> all = Files.exists(directory) ? Files.walk(directory) : Stream.empty()) {
            return all.filter(Files::isRegularFile)
                    .filter(file -> !file.toString().endsWith(".crc"))
                    .sorted()
                    .toList();
        }
    }
}
