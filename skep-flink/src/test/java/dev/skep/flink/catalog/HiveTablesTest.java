package dev.skep.flink.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.ErrorCode;
import dev.skep.core.metastore.Constraints;
import dev.skep.flink.Session;
import dev.skep.testing.HiveRelease;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.catalog.CatalogPartitionImpl;
import org.apache.flink.table.catalog.CatalogPartitionSpec;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(HiveRelease.class)
class HiveTablesTest {
    @Parameter
    HiveRelease release;

    private Session session;

    @BeforeEach
    void open() {
        session = new Session(release);
    }

    @AfterEach
    void close() {
        session.close();
    }

    @Test
    void sameDdlMakesTheSameTableAsInHive() {
        List<String> statements = List.of(
                """
                CREATE TABLE %s (Id BIGINT NOT NULL COMMENT 'it\\'s', b BOOLEAN, t TINYINT, s SMALLINT, f FLOAT,
                  d DOUBLE, n DECIMAL, m DECIMAL(20,4), c CHAR(3), v VARCHAR(9), bin BINARY, day DATE, ts TIMESTAMP,
                  nest STRUCT<Xs:ARRAY<INT>,y:MAP<STRING,STRUCT<z:DECIMAL(5,2)>>>,
                  PRIMARY KEY (id, day) DISABLE NOVALIDATE RELY)
                COMMENT '点击' PARTITIONED BY (dt STRING COMMENT 'day', hr INT) CLUSTERED BY (id, v) INTO 4 BUCKETS
                STORED AS ORC TBLPROPERTIES ('transactional'='true', 'orc.compress'='SNAPPY', 'team'='web')""",
                """
                CREATE EXTERNAL TABLE %s (a INT, PRIMARY KEY (a) DISABLE NOVALIDATE)
                CLUSTERED BY (a) SORTED BY (a DESC) INTO 2 BUCKETS
                ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\001' ESCAPED BY '\\\\' COLLECTION ITEMS TERMINATED BY "\\t"
                MAP KEYS TERMINATED BY ':' LINES TERMINATED BY '\\n' NULL DEFINED AS '\\\\N'""",
                """
                CREATE EXTERNAL TABLE %s (a STRING) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'
                WITH SERDEPROPERTIES ('quoteChar'='\\'') STORED AS INPUTFORMAT 'org.apache.hadoop.mapred.TextInputFormat'
                OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'""",
                "CREATE TABLE %s (a INT) STORED AS ORC TBLPROPERTIES ('transactional'='false')",
                "CREATE TABLE %s (a INT) STORED AS TEXTFILE"
                        + " TBLPROPERTIES ('transactional'='true', 'transactional_properties'='insert_only')",
                "CREATE EXTERNAL TABLE %s (a INT) STORED AS ORC",
                "CREATE TABLE %s (a INT) STORED AS PARQUET",
                "CREATE TABLE %s (a INT) STORED AS AVRO",
                // Hive 3.1 has the serde, but not yet the short name.
                release == HiveRelease.HIVE_4_0
                        ? "CREATE TABLE %s (a INT) STORED AS JSONFILE"
                        : "CREATE TABLE %s (a INT) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.JsonSerDe'",
                "CREATE TABLE %s (a INT) STORED AS RCFILE",
                "CREATE TABLE %s (a INT) STORED AS SEQUENCEFILE");
        for (int i = 0; i < statements.size(); i++) {
            session.inHive(statements.get(i).formatted("hives" + i));
            session.sql(statements.get(i).formatted("ours" + i));
            // What Flink sees of Hive's table is enough to make it again.
            session.sql("CREATE TABLE copy%d LIKE hives%d".formatted(i, i));

            assertSameTable("ours" + i, "hives" + i);
            Table original = essence("hives" + i);
            original.getParameters().remove("comment"); // Flink's LIKE never copies it.
            // It lets Hive 4 move a table's directory, and says how that table came about, not its copy.
            original.getParameters().remove("TRANSLATED_TO_EXTERNAL");
            assertThat(essence("copy" + i)).isEqualTo(original);
            assertThat(session.stored("copy" + i).getParameters()).doesNotContainKey("COLUMN_STATS_ACCURATE");
        }
    }

    @Test
    void plainTableIsFullAcidOrcInEitherSyntax() {
        session.inHive("CREATE TABLE hives (id INT, name STRING) PARTITIONED BY (dt STRING)"
                + " CLUSTERED BY (id) INTO 2 BUCKETS STORED AS ORC TBLPROPERTIES ('transactional'='true')");
        session.sql(
                "CREATE TABLE a (id INT, name STRING) PARTITIONED BY (dt STRING) CLUSTERED BY (id) INTO 2 BUCKETS",
                "CREATE TABLE b (id INT, name STRING) PARTITIONED BY (dt STRING) CLUSTERED BY (id) INTO 2 BUCKETS STORED AS ORC",
                "CREATE TABLE c (Id INT, name STRING, DT STRING) DISTRIBUTED BY (Id) INTO 2 BUCKETS PARTITIONED BY (DT)");
        String shown = session.sql("SHOW CREATE TABLE c").get(0);
        session.sql("DROP TABLE c", shown);

        assertThat(shown).contains("DISTRIBUTED BY HASH(`id`) INTO 2 BUCKETS");
        List.of("a", "b", "c").forEach(name -> assertSameTable(name, "hives"));
    }

    @Test
    void hiveWritesToTheTableThroughRenameAndStartsCleanAfterDrop() {
        String create = "CREATE TABLE t (id INT NOT NULL, name STRING, dt STRING, PRIMARY KEY (id, dt) NOT ENFORCED)"
                + " DISTRIBUTED BY HASH(id) INTO 2 BUCKETS PARTITIONED BY (dt)";
        session.sql(create);
        session.inHive(
                "INSERT INTO t PARTITION (dt='x') VALUES (1, 'a'), (2, 'b')", "UPDATE t SET name = 'c' WHERE id = 2");

        session.sql("ALTER TABLE t SET ('team'='web')", "ALTER TABLE t RENAME TO Renamed");
        assertThat(session.inHive("SELECT * FROM renamed")).containsExactlyInAnyOrder("1\ta\tx", "2\tc\tx");

        session.sql("ALTER TABLE renamed RENAME TO t");
        Path directory = session.directory("t");
        session.sql("DROP TABLE t");
        assertThat(directory).doesNotExist();

        session.sql(create);
        assertThat(session.inHive("INSERT INTO t PARTITION (dt='x') VALUES (3, 'd')", "SELECT * FROM t"))
                .containsExactly("3\td\tx");
        assertThat(directory.resolve("dt=x")).isDirectoryContaining("glob:**/delta_0000001_0000001_*");
    }

    @Test
    void renameLeavesHiveNoStaleStatisticsToAnswerFrom() {
        session.sql("CREATE TABLE t (id INT)");
        session.inHive(
                "INSERT INTO t VALUES (1)",
                "SET hive.stats.column.autogather=false",
                "INSERT INTO t VALUES (2)",
                "SET hive.stats.column.autogather=true");

        session.sql("ALTER TABLE t SET ('team'='web')", "ALTER TABLE t RENAME TO renamed");

        assertThat(session.inHive("SELECT max(id) FROM renamed")).containsExactly("2");
    }

    @Test
    void externalTableKeepsItsFilesAndClaimsNoStatistics(@TempDir Path temporary) throws IOException {
        Path directory = Files.createDirectory(temporary.resolve("数据 a"));
        Files.writeString(directory.resolve("rows"), "1;a\n2;b\n");
        session.sql(
                "CREATE EXTERNAL TABLE t (id INT, s STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\;' LOCATION '"
                        + directory + "'");

        assertThat(session.inHive("SELECT * FROM t")).containsExactly("1\ta", "2\tb");
        assertThat(session.stored("t").getParameters()).doesNotContainKeys("COLUMN_STATS_ACCURATE", "numRows");
        session.sql("DROP TABLE t");
        assertThat(directory.resolve("rows")).exists();
    }

    @Test
    void flinkSeesHivesTypesAndOnlyTheConstraintsThatHiveTrusts() {
        session.inHive(
                "CREATE TABLE t (A INT NOT NULL COMMENT 'c', b INT NOT NULL DISABLE, ts TIMESTAMP, n DECIMAL, bin BINARY,"
                        + " s STRUCT<x:MAP<CHAR(2),ARRAY<VARCHAR(5)>>,y:DATE>, PRIMARY KEY (b) DISABLE NOVALIDATE)",
                "CREATE TABLE keyed (a INT, b INT, CONSTRAINT k PRIMARY KEY (b, a) DISABLE NOVALIDATE RELY)");

        ResolvedSchema schema = session.flink.from("T").getResolvedSchema();
        assertThat(schema.getColumns())
                .map(Column::asSummaryString)
                .containsExactly(
                        "`a` INT NOT NULL COMMENT 'c'",
                        "`b` INT",
                        "`ts` TIMESTAMP(9)",
                        "`n` DECIMAL(10, 0)",
                        "`bin` BYTES",
                        "`s` ROW<`x` MAP<CHAR(2), ARRAY<VARCHAR(5)>>, `y` DATE>");
        assertThat(schema.getPrimaryKey()).isEmpty();
        assertThat(session.flink.from("keyed").getResolvedSchema().getPrimaryKey())
                .contains(UniqueConstraint.primaryKey("k", List.of("b", "a")));
    }

    @Test
    void tableWithAUnionIsRefusedByNameAndCanBeDropped() {
        session.inHive("CREATE TABLE t (a INT, u ARRAY<UNIONTYPE<INT,STRING>>)");

        session.assertRefused("SELECT a FROM t", ErrorCode.UNSUPPORTED_TYPE, "`u` array<uniontype<int,string>>");
        session.assertRefused("CREATE TABLE c LIKE t", ErrorCode.UNSUPPORTED_TYPE, "uniontype");
        assertThat(session.sql("DROP TABLE t", "SHOW TABLES")).isEmpty();
    }

    @Test
    void refusedCreateLeavesNothing() {
        refused("(dt STRING, a INT) PARTITIONED BY (dt)", ErrorCode.INVALID_TABLE, "do not come last");
        refused("(a INT, b AS a + 1)", ErrorCode.INVALID_TABLE, "computed columns");
        refused("(a INT, b INT METADATA)", ErrorCode.INVALID_TABLE, "metadata columns");
        refused("(ts TIMESTAMP(3), WATERMARK FOR ts AS ts)", ErrorCode.INVALID_TABLE, "watermarks");
        refused("(a INT) WITH ('topic'='clicks')", ErrorCode.INVALID_OPTION, "but no 'connector'");
        refused("(a INT, A INT) WITH ('connector'='hive')", ErrorCode.INVALID_TABLE, "twice");
        refused("(a ARRAY<TIMESTAMP_LTZ(3)>)", ErrorCode.UNSUPPORTED_TYPE, "TIMESTAMP_LTZ(3) in column `a`");
        refused("(a ROW<`x,y` INT>)", ErrorCode.UNSUPPORTED_TYPE, "field name");
        refused("(a INT) DISTRIBUTED INTO 4 BUCKETS", ErrorCode.INVALID_TABLE, "columns to hash");
        refused("(a INT) DISTRIBUTED BY RANGE(a) INTO 4 BUCKETS", ErrorCode.INVALID_TABLE, "columns to hash");
        refused("(a INT) CLUSTERED BY (a) INTO 4097 BUCKETS", ErrorCode.INVALID_TABLE, "at most 4096");
        refused("(a INT) CLUSTERED BY (a) SORTED BY (a) INTO 2 BUCKETS", ErrorCode.INVALID_TABLE, "cannot be sorted");
        refused(
                "(a INT) STORED AS PARQUET TBLPROPERTIES ('transactional'='true')",
                ErrorCode.INVALID_TABLE,
                "must be ORC");
        refused("(a INT) TBLPROPERTIES ('transactional'='yes')", ErrorCode.INVALID_OPTION, "'true' or 'false'");
        refused("(a INT) TBLPROPERTIES ('orc.compress'='GZIP')", ErrorCode.UNSUPPORTED_COMPRESSION, "GZIP");
        refused("(a INT) TBLPROPERTIES ('sink.compression'='zstd')", ErrorCode.INVALID_OPTION, "orc.compress");
        refused("(a INT) LOCATION 'relative'", ErrorCode.INVALID_OPTION, "absolute path");
        session.assertRefused("CREATE TABLE `a/b` (a INT)", ErrorCode.INVALID_TABLE, "its name");
        session.assertRefused("CREATE TABLE `表` (a INT)", ErrorCode.METASTORE_REFUSED, "not a valid");

        assertThat(session.inHive("SHOW TABLES")).isEmpty();
    }

    @Test
    void alterChangesPropertiesAndRefusesTheRest() {
        session.inHive(
                "CREATE TABLE t (a INT NOT NULL COMMENT 'x', s STRUCT<b:INT>) COMMENT 'c' CLUSTERED BY (a) INTO 2 BUCKETS"
                        + " STORED AS ORC TBLPROPERTIES ('transactional'='true', 'old'='1')");

        session.sql("ALTER TABLE t SET ('team'='web')", "ALTER TABLE t RESET ('old')");
        Table altered = session.stored("t");
        assertThat(altered.getParameters())
                .containsAllEntriesOf(Map.of("team", "web", "comment", "c", "transactional", "true"))
                .doesNotContainKeys("old", "connector");

        Map.of(
                        "ADD b INT FIRST",
                        "the columns",
                        "MODIFY a BIGINT NOT NULL",
                        "Its buckets depend on a",
                        "DROP DISTRIBUTION",
                        "the buckets",
                        "ADD PRIMARY KEY (a) NOT ENFORCED",
                        "the primary key",
                        "SET ('bucketing_version'='1')",
                        "'bucketing_version'",
                        "SET ('connector'='kafka')",
                        "'connector'",
                        "SET ('hive.location-uri'='/elsewhere')",
                        "'hive.location-uri'",
                        "RESET ('transactional')",
                        "'transactional'")
                .forEach((change, named) ->
                        session.assertRefused("ALTER TABLE t " + change, ErrorCode.UNSUPPORTED_OPERATION, named));
        assertThat(session.stored("t")).isEqualTo(altered);
    }

    @Test
    void zstdNeedsHive4OrAPromiseThatReadersSupportIt() {
        String zstd = "'orc.compress'='ZSTD'";
        session.sql("CREATE TABLE t (a INT)");
        if (release == HiveRelease.HIVE_3_1) {
            session.assertRefused(
                    "CREATE TABLE z (a INT) WITH (" + zstd + ")", ErrorCode.UNSUPPORTED_COMPRESSION, "ZSTD");
            session.assertRefused("ALTER TABLE t SET (" + zstd + ")", ErrorCode.UNSUPPORTED_COMPRESSION, "ZSTD");
            session.sql("ALTER TABLE t SET ('skep.readers-support-zstd'='true')");
        }

        session.sql("ALTER TABLE t SET (" + zstd + ")");

        assertThat(session.stored("t").getParameters()).containsEntry("orc.compress", "ZSTD");
    }

    @Test
    void partitionsAreAddedListedAndDroppedAsHiveDoes() throws Exception {
        session.sql(
                "CREATE TABLE t (a INT) PARTITIONED BY (s STRING, n INT)",
                "ALTER TABLE t ADD PARTITION (n='01', s='a/b:c') PARTITION (s='x', n=2)",
                "ALTER TABLE t ADD IF NOT EXISTS PARTITION (s='x', n=2)");
        assertThat(session.inHive("SHOW PARTITIONS t")).containsExactly("s=a%2Fb%3Ac/n=1", "s=x/n=2");
        assertThat(session.sql("SHOW PARTITIONS t PARTITION (n=1)")).containsExactly("s=a/b:c/n=1");
        session.assertRefused("ALTER TABLE t ADD PARTITION (s='x', n='one')", ErrorCode.VALUE_DOES_NOT_FIT, "`n` int");

        CatalogPartitionSpec spec = new CatalogPartitionSpec(Map.of("s", "x", "n", "2"));
        session.catalog.alterPartition(
                session.path("t"), spec, new CatalogPartitionImpl(Map.of("k", "v"), null), false);
        assertThat(session.catalog.getPartition(session.path("t"), spec).getProperties())
                .containsEntry("k", "v");

        session.sql("ALTER TABLE t DROP PARTITION (s='x', n=2)", "ALTER TABLE t DROP IF EXISTS PARTITION (s='x', n=2)");
        assertThat(session.inHive("SHOW PARTITIONS t")).containsExactly("s=a%2Fb%3Ac/n=1");
        assertThat(session.directory("t").resolve("s=x/n=2")).doesNotExist();
    }

    private void refused(String definition, ErrorCode code, String words) {
        session.assertRefused("CREATE TABLE t " + definition, code, words);
    }

    private void assertSameTable(String ours, String hives) {
        assertThat(essence(ours)).isEqualTo(essence(hives));
        Constraints actual = Constraints.read(session.metastore, session.definition(ours));
        Constraints expected = Constraints.read(session.metastore, session.definition(hives));
        assertThat(actual)
                .usingRecursiveComparison()
                .ignoringFields("keyName", "notNull")
                .isEqualTo(expected);
        assertThat(actual.notNull()).containsAll(expected.notNull());
    }

    /** The stored table, without its name, times and statistics. */
    private Table essence(String name) {
        Table table = session.stored(name);
        StorageDescriptor storage = table.getSd();
        storage.setLocation(storage.getLocation().replace("/" + name, "/NAME"));
        table.unsetTableName();
        table.unsetId();
        table.setCreateTime(0);
        table.getParameters()
                .keySet()
                .removeAll(List.of(
                        "COLUMN_STATS_ACCURATE",
                        "numFiles",
                        "numFilesErasureCoded",
                        "numRows",
                        "rawDataSize",
                        "totalSize",
                        "transient_lastDdlTime"));
        return table;
    }
}
