package dev.skep.core.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.HiveVersion;
import java.util.List;
import java.util.Map;
import org.apache.orc.TypeDescription;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Savepoints hold these texts, and a job resumes only if its table still gives the same. */
class TableShapeTest {
    private static HiveTable table(
            Bucketing buckets, HiveTable.Kind kind, StorageFormat format, Map<String, String> properties) {
        return new HiveTable(
                new TableName("ods", "orders"),
                7,
                "file:/orders",
                List.of(
                        new Column("id", TypeDescription.createLong()),
                        new Column("price", TypeDescription.fromString("decimal(9,2)"))),
                List.of(new Column("dt", TypeDescription.createString())),
                buckets,
                Map.of(),
                HiveVersion.HIVE_4,
                kind,
                new FileEncoding(format, "struct<id:bigint,price:decimal(9,2)>", properties));
    }

    @Test
    void aBucketedAcidTableKeepsItsStoredTexts() {
        Bucketing buckets = new Bucketing(List.of("id", "price"), 64, 2);

        assertThat(TableShape.of(table(buckets, HiveTable.Kind.FULL_ACID, StorageFormat.ORC, Map.of())))
                .isEqualTo(new TableShape(
                        "ods.orders",
                        7,
                        List.of("id bigint", "price decimal(9,2)"),
                        List.of("dt string"),
                        "64 buckets by (id, price), bucketing version 2",
                        null));
    }

    @ParameterizedTest
    @CsvSource({
        "INSERT_ONLY, ORC, INSERT_ONLY ORC",
        "PLAIN, PARQUET, PLAIN PARQUET",
        "PLAIN, TEXT, PLAIN TEXT",
        "PLAIN, CSV, PLAIN CSV",
        "PLAIN, JSON, PLAIN JSON",
        "PLAIN, OTHER, PLAIN OTHER"
    })
    void eachKindAndFormatKeepsItsStoredText(HiveTable.Kind kind, StorageFormat format, String stored) {
        TableShape shape = TableShape.of(table(Bucketing.NONE, kind, format, Map.of()));

        assertThat(shape.storage()).isEqualTo(stored);
        assertThat(shape.bucketing()).isEqualTo("no buckets");
    }

    @Test
    void theFormatsPropertiesAreStoredInTheOrderOfTheirKeys() {
        Map<String, String> properties = Map.of("serialization.format", "1", "field.delim", ",");

        assertThat(TableShape.of(table(Bucketing.NONE, HiveTable.Kind.PLAIN, StorageFormat.TEXT, properties))
                        .storage())
                .isEqualTo("PLAIN TEXT {field.delim=,, serialization.format=1}");
    }

    @Test
    void aTablesNameReadsTheSameInMessagesAndInStoredRecords() {
        TableName name = new TableName("ODS", "Orders");

        assertThat(name).hasToString("ods.orders");
        assertThat(name.qualified()).isEqualTo("ods.orders");
    }
}
