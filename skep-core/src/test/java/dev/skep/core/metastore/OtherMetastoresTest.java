package dev.skep.core.metastore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.table.PartitionDefinition;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.MetastoreProxy;
import dev.skep.testing.TestHive;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.metastore.api.ShowCompactRequest;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TProtocolException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Hive 4.0.1 behind a proxy stands in for the metastores of vendors and of later releases. */
class OtherMetastoresTest {
    private final TestHive hive = TestHive.of(HiveRelease.HIVE_4_0);

    @AutoClose
    private final MetastoreProxy proxy = new MetastoreProxy(hive);

    private final HiveSettings settings = HiveSettings.ofMetastore(proxy.uri());

    @AutoClose
    private final MetastoreConnection metastore = new MetastoreConnection(settings);

    private final Tables tables = new Tables(metastore);

    private TableName create(String clauses) {
        TableName name = new TableName(hive.newDatabase(), "t");
        hive.execute("CREATE TABLE " + name + " (n INT) " + clauses);
        return name;
    }

    private StaleStatistics ofWrite(TableName name, long writeId) {
        return new StaleStatistics(
                metastore, name, writeId, new Snapshots(metastore).of(name).writeIds());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void propertiesThatHiveSetsDuringACommitAreKept(boolean transactional) {
        TableName name = create("STORED AS ORC TBLPROPERTIES ('transactional'='" + transactional + "')");
        TableDefinition loaded = tables.get(name);
        assertThat(loaded.parameters()).containsKey("numFiles");
        hive.execute("ALTER TABLE " + name + " SET TBLPROPERTIES ('owner'='sales')");

        (transactional ? ofWrite(name, 9) : StaleStatistics.ofPlain(metastore, name)).withdraw(loaded);

        assertThat(tables.get(name).parameters())
                .containsEntry("owner", "sales")
                .doesNotContainKeys("COLUMN_STATS_ACCURATE", "numFiles");
    }

    @Test
    void aLaterCommitKeepsEvenWhatIsSetAtItsLastMoment() {
        TableName name = create("STORED AS ORC TBLPROPERTIES ('transactional'='true')");
        ofWrite(name, 8).withdraw(tables.get(name));
        TableDefinition loaded = tables.get(name);
        // As an ANALYZE leaves it, with a write id that the commit can see.
        Table analyzed = loaded.thrift().deepCopy();
        analyzed.putToParameters("COLUMN_STATS_ACCURATE", "{\"BASIC_STATS\":\"true\"}");
        analyzed.putToParameters("owner", "sales");
        for (String call : List.of("alter_table_req", "update_table_column_statistics_req")) {
            proxy.before(call, unused -> storeDirectly(name, analyzed));
        }

        new StaleStatistics(metastore, name, 9, new IdSnapshot(8, List.of(), List.of())).withdraw(loaded);

        Table after = tables.get(name).thrift();
        assertThat(after.getParameters()).containsEntry("owner", "sales").doesNotContainKey("COLUMN_STATS_ACCURATE");
        assertThat(after.getWriteId()).isEqualTo(9);
    }

    @Test
    @Tag("long")
    void anAnalyzeDuringALaterCommitStoresNothingAsAccurate() {
        TableName name = create("STORED AS ORC TBLPROPERTIES ('transactional'='true')");
        String analyze = "ANALYZE TABLE " + name + " COMPUTE STATISTICS";
        hive.execute("INSERT INTO " + name + " VALUES (1)");
        for (int commit = 1; commit <= 2; commit++) {
            try (HiveTransaction transaction = HiveTransaction.forWriting(metastore, "commit")) {
                ofWrite(name, transaction.allocateWriteId(name)).withdraw(tables.get(name));
                if (commit == 2) {
                    hive.execute(analyze);
                }
                transaction.commit();
            }
        }

        assertThat(tables.get(name).parameters()).doesNotContainKey("COLUMN_STATS_ACCURATE");
        hive.execute(analyze);
        assertThat(tables.get(name).parameters().get("COLUMN_STATS_ACCURATE")).contains("BASIC_STATS");
    }

    private void storeDirectly(TableName name, Table table) {
        try (MetastoreConnection direct = new MetastoreConnection(HiveSettings.ofMetastore(hive.metastoreUri()))) {
            new TableParameters(direct, name)
                    .changeAsWriter(
                            parameters -> parameters.putAll(table.getParameters()),
                            8,
                            name + ":8:" + Long.MAX_VALUE + "::");
            assertThat(new Tables(direct).get(name).parameters()).containsKey("COLUMN_STATS_ACCURATE");
        } catch (TException e) {
            throw new IllegalStateException(e);
        }
    }

    @Test
    void aHive3WithTransactionalStatisticsGetsWriteIds() {
        TableName whole = create("STORED AS ORC TBLPROPERTIES ('transactional'='true')");
        TableName parted = create("PARTITIONED BY (p STRING) STORED AS ORC TBLPROPERTIES ('transactional'='true')");
        proxy.hide("get_open_txns_req");
        // Such a metastore refuses these on a transactional table.
        proxy.hide("alter_table_with_environment_context");
        proxy.hide("alter_partitions_with_environment_context");
        Partitions partitions = new Partitions(metastore, parted);
        List<PartitionDefinition> stored = partitions.getOrCreate(tables.get(parted), Map.of("p=a", List.of("a")));
        assertThat(metastore.version()).isEqualTo(HiveVersion.HIVE_3);

        ofWrite(whole, 7).withdraw(tables.get(whole));
        ofWrite(parted, 8).withdraw(stored, stored);

        Table changed = tables.get(whole).thrift();
        assertThat(changed.getWriteId()).isEqualTo(7);
        assertThat(changed.getParameters()).doesNotContainKey("COLUMN_STATS_ACCURATE");
        assertThat(partitions.get(List.of("p=a")).get(0).thrift().getWriteId()).isEqualTo(8);
        changed.putToParameters("owner", "sales");
        tables.replace(whole, TableDefinition.fromThrift(changed));
        assertThat(tables.get(whole).parameters()).containsEntry("owner", "sales");
    }

    @Test
    void aCompactionOfAnUnknownTypeIsListed() throws TException {
        TableName name = create("PARTITIONED BY (p STRING) STORED AS ORC TBLPROPERTIES ('transactional'='true')");
        CompactionQueue queue = new CompactionQueue(metastore);
        queue.request(name, "p=a", CompactionKind.MINOR, "idle");
        queue.request(name, "p=b", CompactionKind.MAJOR, "idle");
        // The field after the partition's name is the type, which becomes 5, SMART_OPTIMIZE.
        proxy.editReplies("show_compact", reply -> reply.replace("p=a\10\0\4\0\0\0\1", "p=a\10\0\4\0\0\0\5"));

        List<CompactionEntry> unknown = queue.of(name, "p=a");
        List<CompactionEntry> known = queue.of(name, "p=b");

        assertThat(unknown).singleElement().matches(entry -> entry.kind() == CompactionKind.UNKNOWN);
        assertThat(known).singleElement().matches(entry -> entry.kind() == CompactionKind.MAJOR);
        ShowCompactRequest request = new ShowCompactRequest();
        request.setDbName(name.database());
        assertThatThrownBy(() -> metastore.repeatable(client -> client.show_compact(request)))
                .isInstanceOf(TProtocolException.class);
        assertThat(tables.names(name.database())).containsExactly("t");
        queue.withdraw(unknown.get(0));
        queue.withdraw(known.get(0));
    }

    @Test
    void anotherCatalogIsRefusedByName() {
        try (MetastoreConnection sparks = new MetastoreConnection(settings.with("metastore.catalog.default", "spark"));
                MetastoreConnection hives =
                        new MetastoreConnection(settings.with("metastore.catalog.default", "hive"))) {
            assertThatThrownBy(() -> new Databases(sparks).names())
                    .hasMessageContaining("metastore.catalog.default is 'spark'");
            assertThat(new Databases(hives).find("default")).isPresent();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "service.discovery.mode, zookeeper, 127.0.0.1:2181",
        "uri.resolver, com.example.Consul, consul://127.0.0.1",
        "client.thrift.transport.mode, http, thrift://127.0.0.1",
        "client.auth.mode, PLAIN, thrift://127.0.0.1"
    })
    void otherWaysToReachAMetastoreAreRefusedByName(String key, String value, String uris) {
        for (String prefix : List.of("hive.metastore.", "metastore.")) {
            assertThatThrownBy(() -> MetastoreAddress.listOf(
                            HiveSettings.ofMetastore(uris).with(prefix + key, value)))
                    .isInstanceOfSatisfying(
                            SkepException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.INVALID_CONFIGURATION))
                    .hasMessageContaining(key + " is '" + value);
        }
    }

    @Test
    void anAddressOfOnesOwnNeedsNoDiscovery() {
        assertThat(MetastoreAddress.listOf(settings.with("metastore.service.discovery.mode", "zookeeper")))
                .hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"300, PT5M", "300s, PT5M", "500ms, PT0.5S", "12h, PT12H"})
    void aBareDurationIsInSeconds(String text, Duration duration) {
        assertThat(settings.with("key", text).duration(Duration.ZERO, "key")).isEqualTo(duration);
    }

    @Test
    void s3DirectoryMarkersAreRemovedUnlessTheSiteKeepsThem() {
        String key = "fs.s3a.directory.marker.retention";

        assertThat(settings.hadoop().get(key)).isEqualTo("delete");
        assertThat(settings.with(key, "keep").hadoop().get(key)).isEqualTo("keep");
    }

    @Test
    @Tag("long")
    void partitionsAreFetchedWithinTheMetastoresLimit() {
        try (TestHive limited = TestHive.start(HiveRelease.HIVE_4_0, Map.of("metastore.limit.partition.request", "3"));
                MetastoreConnection direct =
                        new MetastoreConnection(HiveSettings.ofMetastore(limited.metastoreUri()))) {
            limited.execute("CREATE TABLE t (n INT) PARTITIONED BY (p INT)");
            IntStream.range(0, 7).forEach(p -> limited.execute("ALTER TABLE t ADD PARTITION (p=" + p + ")"));
            Partitions partitions = new Partitions(direct, new TableName("default", "t"));
            List<String> names = partitions.names();

            assertThatThrownBy(() -> direct.repeatable(client -> client.get_partitions_by_names("default", "t", names)))
                    .hasMessageContaining("exceeds limit");
            assertThat(partitions.get(names)).hasSize(7).doesNotHaveDuplicates();
        }
    }
}
