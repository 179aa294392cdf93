package dev.skep.core.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.HiveSettings;
import dev.skep.core.batch.CommitPosition;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.materialized.Baselines;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.materialized.Progress;
import dev.skep.core.materialized.ProgressFiles;
import dev.skep.core.materialized.VouchedWrites;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.Test;

/** Users' warehouses hold records in these forms: if this fails, migrate them. */
class StoredMaterializedTest {
    private static final Path KEPT =
            Path.of("src", "test", "resources", "stored", "materialized-v1").toAbsolutePath();

    @Test
    void aDefinitionOpensWholeAndOnlyUnderItsOwnName() throws IOException {
        Table stored = new Table();
        stored.setDbName("shop");
        stored.setTableName("sales");
        stored.putToParameters("skep.materialized", Files.readString(KEPT.resolve("definition.json")));

        assertThat(MaterializedDefinition.of(TableDefinition.fromThrift(stored)))
                .contains(new MaterializedDefinition(
                        "ecd0cc6f",
                        new TableName("shop", "sales"),
                        "SELECT `n`, `dt` FROM `hive`.`shop`.`orders`",
                        60,
                        true,
                        true,
                        new MaterializedDefinition.Sources(
                                List.of(new TableName("shop", "orders")),
                                List.of("the jdbc table shop.cities"),
                                List.of(),
                                true),
                        new MaterializedDefinition.Surroundings(
                                Map.of("table.local-time-zone", "Asia/Shanghai"), List.of("hive", "core")),
                        Map.of("dt", "yyyyMMdd")));
        stored.setTableName("copy");
        assertThat(MaterializedDefinition.of(TableDefinition.fromThrift(stored)))
                .isEmpty();
    }

    @Test
    void sealsOpenWhole() throws IOException {
        assertThat(Seals.FORM.fromText(Files.readString(KEPT.resolve("seals.json"))))
                .isEqualTo(new Seals(
                        "ecd0cc6f",
                        Map.of("dt=20240520", new Seals.Seal(3, 1, true, Map.of("shop.orders", 7L), 1000))));
    }

    @Test
    void progressOpensWhole() {
        ProgressFiles files = new ProgressFiles(
                new Storage(HiveSettings.ofMetastore("thrift://localhost:9083")),
                new org.apache.hadoop.fs.Path(KEPT.resolve("progress").toUri()));

        assertThat(files.latest())
                .contains(new Progress(
                        "540a731f",
                        new CommitPosition(4, "e2f04a25"),
                        Map.of("shop.orders", new IdSnapshot(9, List.of(8L), List.of(3L))),
                        2000));
        assertThat(files.failure()).contains("the disk is full");
        assertThat(files.baselines().partitions())
                .isEqualTo(
                        Map.of("dt=20240520", Map.of("shop.orders", new Baselines.Baseline(true, 7, 5000, 24, 1000))));
        assertThat(files.vouched()).isEqualTo(VouchedWrites.of(List.of("dt=20240520"), new VouchedWrites.Span(7, 9)));
    }

    @Test
    void aFailedRefreshTakesItsSealsBackUnlessTheStreamHasHeededThem() {
        List<String> days = List.of("dt=1", "dt=2", "dt=3");
        Seals before = new Seals("id", Map.of("dt=1", new Seals.Seal(3, 1, false, Map.of("shop.orders", 7L), 1000)));
        Seals begun = before.begun(days);

        Seals after = begun.holdingBack(Map.of("dt=3", 1L)).abandoned(days, before, begun);

        assertThat(after.partitions()).containsOnlyKeys("dt=1", "dt=3").containsAllEntriesOf(before.partitions());
        assertThat(begun.finished(days, begun, Map.of())
                        .abandoned(days, before, begun)
                        .partitions())
                .containsOnlyKeys(days);
    }

    @Test
    void twoRefreshesThatOverlapLeaveWhatCameAfterBothCounted() {
        List<String> day = List.of("dt=1");
        Seals begun = new Seals("id", Map.of()).holdingBack(Map.of("dt=1", 5L)).begun(day);

        Seals after = begun.holdingBack(Map.of("dt=1", 3L))
                .finished(day, begun, Map.of())
                .finished(day, begun, Map.of());

        assertThat(after.partitions().get("dt=1").uncovered()).isEqualTo(3);
    }
}
