package dev.skep.core.key;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.skep.core.HiveSettings;
import dev.skep.core.HiveVersion;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.TableDefinition;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeletedVersionsTest {
    private static final Duration WEEK = Duration.ofDays(7);

    private final Storage storage = new Storage(new HiveSettings(Map.of()));

    @TempDir
    File directory;

    private HiveTable table(String keyType) {
        StorageDescriptor files = new StorageDescriptor();
        files.setCols(List.of(new FieldSchema("id", keyType, ""), new FieldSchema("v", "string", "")));
        files.setLocation(new File(directory, "t").toURI().toString());
        files.setInputFormat("org.apache.hadoop.hive.ql.io.orc.OrcInputFormat");
        files.setOutputFormat("org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat");
        files.setSerdeInfo(new SerDeInfo(null, "org.apache.hadoop.hive.ql.io.orc.OrcSerde", Map.of()));
        Table table = new Table();
        table.setDbName("d");
        table.setTableName("t");
        table.setSd(files);
        table.setPartitionKeys(List.of());
        table.setParameters(Map.of("transactional", "true"));
        return HiveTable.of(TableDefinition.fromThrift(table), HiveVersion.HIVE_4);
    }

    private static TableKey key(Duration retention) {
        return new TableKey(List.of("id"), "v", new KeyRules(KeyRules.Kind.CHANGES, null, retention.toMillis()));
    }

    private void delete(long writeId, IdSnapshot before, Duration retention, String key, String version)
            throws IOException {
        TombstoneFiles files = new TombstoneFiles(storage, table("string"), key(retention));
        Path work = new Path(new File(directory, "work").toURI());
        try (LocalStore versions = new LocalStore(directory.getPath())) {
            versions.put(key.getBytes(UTF_8), version.getBytes(UTF_8));
            files.tidy(before, writeId, work);
            files.publish(files.draft(versions, new byte[0], writeId, work), work);
        }
    }

    private DeletedVersions cache() {
        return new DeletedVersions(storage, key(WEEK), directory.getPath());
    }

    private String versionOf(DeletedVersions cache, IdSnapshot writeIds, String key) throws IOException {
        cache.catchUp(table("string"), writeIds);
        return new String(cache.versionOf(key.getBytes(UTF_8)), UTF_8);
    }

    private File files() {
        return new File(directory, "t/_skep_deleted_keys");
    }

    @Test
    void aVersionCountsOnlyIfItsWriteHasCommitted() throws IOException {
        delete(1, IdSnapshot.upTo(0), WEEK, "a", "5");
        IdSnapshot aborted = new IdSnapshot(1, List.of(), List.of(1L));
        try (DeletedVersions cache = cache()) {
            assertThat(versionOf(cache, new IdSnapshot(1, List.of(1L), List.of()), "a"))
                    .isEmpty();
            assertThat(versionOf(cache, aborted, "a")).isEmpty();

            delete(2, aborted, WEEK, "b", "5");

            assertThat(files().list()).hasSize(1);
            assertThat(versionOf(cache, aborted.with(2), "b")).isEqualTo("5");
        }
    }

    @Test
    void manyCommitsLeaveFewFilesAndEveryVersion() throws IOException {
        try (DeletedVersions running = cache();
                DeletedVersions later = cache()) {
            for (int id = 1; id <= 100; id++) {
                delete(id, IdSnapshot.upTo(id - 1), WEEK, "k" + id % 60, "%03d".formatted(id));
                assertThat(versionOf(running, IdSnapshot.upTo(id), "k1")).isEqualTo(id > 60 ? "061" : "001");
                assertThat(files().list()).hasSizeLessThanOrEqualTo(16);
            }
            for (int id = 41; id <= 100; id++) {
                assertThat(versionOf(later, IdSnapshot.upTo(100), "k" + id % 60))
                        .isEqualTo("%03d".formatted(id));
            }

            TombstoneFiles.forgetAll(storage, table("string"));
            assertThat(versionOf(running, IdSnapshot.upTo(100), "k1")).isEmpty();
        }
    }

    @Test
    void aVersionAndItsFileGoWhenTheirTimeIsUp() throws IOException {
        try (DeletedVersions cache = cache()) {
            delete(1, IdSnapshot.upTo(0), WEEK, "a", "5");
            delete(2, IdSnapshot.upTo(1), Duration.ofMillis(300), "b", "5");
            await().until(() -> versionOf(cache, IdSnapshot.upTo(2), "b").isEmpty());

            delete(3, IdSnapshot.upTo(2), WEEK, "c", "5");

            assertThat(files().list()).hasSize(2);
            assertThat(versionOf(cache, IdSnapshot.upTo(3), "a")).isEqualTo("5");
        }
    }

    /** Users' tables hold files in this form: if this fails, migrate it. */
    @Test
    void aStoredFileOpensForKeysOfItsOwnKindAlone() throws IOException {
        Files.createDirectories(files().toPath());
        Files.write(
                files().toPath().resolve("5c0114db_commit_1_99999999999999"),
                HexFormat.of().parseHex("00000001" + "0000000161" + "0000000135" + "00005af3107a3fff" + "ffffffff"));
        try (DeletedVersions cache = cache()) {
            assertThat(versionOf(cache, IdSnapshot.upTo(1), "a")).isEqualTo("5");
            cache.catchUp(table("varchar(9)"), IdSnapshot.upTo(1));
            assertThat(cache.versionOf(new byte[] {'a'})).containsExactly('5');
            cache.catchUp(table("int"), IdSnapshot.upTo(1));
            assertThat(cache.versionOf(new byte[] {'a'})).isEmpty();
        }
    }
}
