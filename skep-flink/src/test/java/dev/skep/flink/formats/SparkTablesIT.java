package dev.skep.flink.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.core.ErrorCode;
import dev.skep.core.batch.Staging;
import dev.skep.core.commit.FileLoad;
import dev.skep.core.metastore.Partitions;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.TableName;
import dev.skep.flink.Session;
import dev.skep.flink.catalog.MetastoreCatalog;
import dev.skep.testing.HiveRelease;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.thrift.TException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Statements on tables that a real Spark made. That Spark agrees with the results is shown by {@code bench/run spark}. */
class SparkTablesIT {
    private final Session session = new Session(HiveRelease.HIVE_3_1);

    @AfterEach
    void close() {
        session.close();
    }

    @Test
    void whatSparkWouldReadDifferentlyIsRefusedByName() throws IOException, TException {
        SparkFixture.install(session, "bucketed", "csv_external", "variants", "a_view", "streamed");
        Path file = Session.filesUnder(session.directory("bucketed")).get(1);

        session.assertRefused("INSERT INTO bucketed VALUES (4, 'd')", ErrorCode.UNSUPPORTED_TABLE, "Spark's buckets");
        HiveTable bucketed = HiveTable.of(session.definition("bucketed"), session.metastore.version());
        String loaded = Files.copy(file, session.directory("bucketed").resolveSibling("loaded"))
                .toString();
        assertThatThrownBy(() -> new FileLoad(session.metastore.settings(), bucketed, Staging.besideTable(bucketed))
                        .run(new org.apache.hadoop.fs.Path(loaded), "", false, false))
                .hasMessageContaining("Spark's buckets");
        session.assertRefused("SELECT id FROM csv_external", ErrorCode.UNSUPPORTED_TABLE, "(USING csv)");
        session.assertRefused("SELECT id FROM variants", ErrorCode.UNSUPPORTED_TABLE, "only Spark can read");
        session.assertRefused("SELECT * FROM a_view", ErrorCode.UNSUPPORTED_TABLE, "a view of Spark's");
        session.assertRefused(
                "INSERT INTO streamed VALUES (3, 'c', 'z')", ErrorCode.UNSUPPORTED_TABLE, "a stream of Spark's");
        session.assertFails("SELECT * FROM streamed", ErrorCode.UNSUPPORTED_TABLE, "a stream of Spark's");
    }

    @Test
    void aChangeOfATableReachesSparksOwnDefinitionOrIsRefused() throws IOException, TException {
        SparkFixture.install(session, "defaults", "csv");

        session.sql(
                "ALTER TABLE defaults ADD COLUMNS (v VARCHAR(3) COMMENT 'new')",
                "ALTER TABLE defaults RENAME TO renamed");

        Table renamed = session.stored("renamed");
        assertThat(renamed.getParameters()).doesNotContainKey("spark.sql.sources.schema");
        assertThat(renamed.getParameters().get("spark.sql.sources.schema.part.0"))
                .contains("CURRENT_DEFAULT")
                .endsWith("""
                        {"name":"v","type":"string","nullable":true,"metadata":{"__CHAR_VARCHAR_TYPE_STRING":"varchar(3)","comment":"new"}}]}""");
        assertThat(renamed.getSd().getSerdeInfo().getParameters().get("path"))
                .isEqualTo(renamed.getSd().getLocation())
                .endsWith("/renamed");
        assertThat(session.query("SELECT * FROM renamed")).containsExactlyInAnyOrder("1\tnone\tNULL", "2\tNULL\tNULL");
        assertThat(((MetastoreCatalog) session.catalog).columnsWithDefaults(session.path("renamed")))
                .containsExactly("s");
        session.assertRefused(
                "INSERT INTO renamed (id) VALUES (3)", ErrorCode.UNSUPPORTED_OPERATION, "the DEFAULT of s");
        for (String change : List.of(
                "renamed CHANGE id id STRING",
                "renamed CHANGE s s VARCHAR(3)",
                "renamed CHANGE v v STRING",
                "renamed SET FILEFORMAT ORC",
                "csv ADD COLUMNS (n INT)")) {
            session.assertRefused("ALTER TABLE " + change, ErrorCode.UNSUPPORTED_OPERATION, "a table of Spark's");
        }

        session.inHive("ALTER TABLE renamed SET LOCATION '%s-moved'"
                .formatted(renamed.getSd().getLocation()));
        session.assertRefused(
                "SELECT * FROM renamed",
                ErrorCode.UNSUPPORTED_TABLE,
                "Spark reads " + renamed.getSd().getLocation());
        session.sql("ALTER TABLE renamed UNSET TBLPROPERTIES ('spark.sql.sources.provider')");
        assertThat(session.query("SELECT * FROM renamed")).isEmpty();
    }

    @Test
    void aCopyOfATableDoesNotLeadSparkToTheOriginalsFiles() throws IOException, TException {
        SparkFixture.install(session, "bucketed");

        session.sql("CREATE TABLE other LIKE bucketed");

        assertThat(session.stored("other").getParameters().keySet()).noneMatch(key -> key.startsWith("spark."));
        assertThat(session.stored("other").getSd().getSerdeInfo().getParameters())
                .doesNotContainKey("path");
    }

    @Test
    void aWriteWithdrawsSparksStatistics() throws IOException, TException {
        SparkFixture.install(session, "counted", "counted_partitions");
        Partitions partitions =
                new Partitions(session.metastore, new TableName(session.database, "counted_partitions"));
        assertThat(partitions.get(List.of("s=a")).get(0).parameters()).containsKey("spark.sql.statistics.numRows");

        session.sql("INSERT INTO counted VALUES (4, 'a')", "INSERT INTO counted_partitions VALUES (4, 'a')");

        assertThat(List.of(
                        session.stored("counted").getParameters(),
                        session.stored("counted_partitions").getParameters(),
                        partitions.get(List.of("s=a")).get(0).parameters()))
                .allSatisfy(parameters ->
                        assertThat(parameters.keySet()).noneMatch(key -> key.startsWith("spark.sql.statistics")));
    }

    @Test
    void aTimeThatSparkWouldMisreadInOrcStopsTheJob() throws IOException, TException {
        SparkFixture.install(session, "orc_recent");

        session.assertFails(
                "INSERT INTO orc_recent (t) VALUES (TIMESTAMP '0001-01-01 00:00:00')",
                ErrorCode.VALUE_DOES_NOT_FIT,
                "before 1582-10-16");
        session.assertFails(
                "INSERT INTO orc_recent (d) VALUES (CAST('1582-10-14' AS DATE))",
                ErrorCode.VALUE_DOES_NOT_FIT,
                "the date 1582-10-14");
    }

    @Test
    void anOrcFileThatNamesNoCalendarIsJulianAsInSpark() throws IOException, TException {
        SparkFixture.install(session, "orc_recent");
        // Hive 3 stores the proleptic day -719162, which is the third of the Julian year 1.
        session.inHive("INSERT INTO orc_recent (d) VALUES (DATE '0001-01-01')");

        assertThat(session.query("SELECT MIN(d) FROM orc_recent")).containsExactly("0001-01-03");
    }

    @Test
    void aTimestampThatHive4AndSparkCountDifferentlyStopsTheJob() {
        try (Session four = new Session(HiveRelease.HIVE_4_0)) {
            four.sql(
                    "CREATE EXTERNAL TABLE t (t TIMESTAMP) STORED AS PARQUET",
                    "ALTER TABLE t SET TBLPROPERTIES ('spark.sql.sources.schema'='{}')");

            four.assertFails(
                    "INSERT INTO t VALUES (TIMESTAMP '1000-01-01 00:00:00')",
                    ErrorCode.VALUE_DOES_NOT_FIT,
                    "Hive 4 and Spark");
        }
    }
}
