package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.HiveSettings;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.PartitionCatalog;
import dev.skep.core.table.TableName;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the commands add to Flink's statements: checks for overflow, Hive's partitions, MERGE, ANALYZE and dry runs. */
class StatementsIT extends WithHome {
    /** Each is a key's type and a value for it. */
    private static final List<String> KEYS = List.of(
            "STRING 05",
            "STRING '05'",
            "STRING 1.50",
            "STRING 1e3",
            "STRING DATE '2024-5-1'",
            "INT '05'",
            "DECIMAL(5,2) '01.50'",
            "DECIMAL(5,2) 1.555",
            "DOUBLE 1",
            "BOOLEAN 'no'",
            "DATE '2024-5-1'",
            "TIMESTAMP '2024-05-02 10:00:00.50'",
            "CHAR(3) 05");

    @Test
    void aSumThatLeavesItsTypeStopsAndHivesIntegersWrapAsInHive() {
        String rows = " FROM (VALUES (2000000000), (2000000000), (1)) AS v (n)";

        assertThat(skep("sql", "-e", "SELECT SUM(n)" + rows).fails())
                .startsWith("error[VALUE_DOES_NOT_FIT]: 2000000000 + 2000000000 does not fit INT");
        assertThat(skep("sql", "-e", "SELECT 30 * 24 * 60 * 60 * 1000").fails())
                .contains("2592000 * 1000 does not fit INT");
        assertThat(sql("SET table.sql-dialect=hive; SELECT min(n + n) FROM (SELECT explode(array(2000000000, 1)) n) v"))
                .containsExactly("-294967296");
    }

    @ParameterizedTest
    @ValueSource(strings = {"flink", "hive"})
    void aDryRunFollowsTablesThatAreMadeFromEachOther(String dialect) throws IOException {
        String statements = """
                CREATE TABLE ${t}_a AS SELECT 1 AS N, 'x' AS s;
                CREATE TABLE ${t}_b AS SELECT n + 1 AS m, s FROM ${t}_a;
                CREATE VIEW ${t}_v AS SELECT m FROM ${t}_b;
                ALTER TABLE ${t}_b CHANGE s t STRING;
                SELECT v.m, b.t FROM ${t}_v v JOIN ${t}_b b ON v.m = b.m;
                ANALYZE TABLE ${t}_b COMPUTE STATISTICS;
                SET table.sql-dialect=default;
                ALTER TABLE ${t}_b ADD extra INT;
                CREATE TEMPORARY VIEW later AS SELECT extra FROM ${t}_b /*+ OPTIONS('streaming-source.enable' = 'false') */;
                CREATE OR REPLACE TABLE ${t}_a AS SELECT extra FROM later;
                SELECT extra FROM ${t}_a;
                SELECT n FROM ${t}_a;
                ANALYZE TABLE ${t}_c COMPUTE STATISTICS;
                """;

        Invocation run = skep(
                "run",
                "--dry-run",
                script(statements),
                "--dialect",
                dialect,
                "--mode=batch",
                "--format=tsv",
                "--no-header");

        run.fails();
        assertThat(run.out().lines())
                .satisfiesExactly(
                        line -> assertThat(line).contains("\t12\t", "'n' not found"),
                        line -> assertThat(line).contains("\t13\t", "there is no table"));
    }

    @Test
    void analyzeCountsEachPartition() {
        sql("""
                CREATE TABLE ${t} (n INT, s STRING, a ARRAY<INT>) PARTITIONED BY (dt STRING, hr INT) STORED AS ORC;
                INSERT INTO ${t} (n, s, dt, hr) VALUES (1, 'a', '2024-05-20', 1), (7, 'abc', '2024-05-20', 1), (3, 'a', '', 2);
                ALTER TABLE ${t} ADD PARTITION (dt = 'empty', hr = 1);
                SET 'execution.runtime-mode' = 'streaming';
                ANALYZE TABLE ${t} COMPUTE STATISTICS FOR ALL COLUMNS""");

        assertThat(stored("thrift://" + addressOf("metastore"), "default", "numRows"))
                .containsExactlyInAnyOrder("2", "1", "0");
        assertThat(stored("thrift://" + addressOf("metastore"), "default", "skep.statistics.n"))
                .containsExactlyInAnyOrder("long,2,0,1,7", "long,1,0,3,3", "long,0,0,,");
    }

    private List<String> stored(String uri, String database, String parameter) {
        try (MetastoreConnection metastore = new MetastoreConnection(HiveSettings.ofMetastore(uri))) {
            TableName table = new TableName(database, name);
            PartitionCatalog partitions = new PartitionCatalog(metastore);
            return partitions.list(table).stream()
                    .map(values -> partitions
                            .find(table, values)
                            .orElseThrow()
                            .parameters()
                            .get(parameter))
                    .toList();
        }
    }

    @Tag("long")
    @ParameterizedTest
    @EnumSource
    void analyzeTakesHivesFormsAndLeavesHivesCountsRight(HiveRelease release) {
        TestHive hive = TestHive.of(release);
        hive.execute(
                "CREATE TABLE " + name
                        + " (n INT, `a b` DECIMAL(5,2)) PARTITIONED BY (dt STRING, hr INT) STORED AS ORC TBLPROPERTIES ('transactional'='true')",
                "INSERT INTO " + name + " PARTITION (dt = 'a', hr = 1) VALUES (1, 1.5), (2, NULL)");

        inHivesDialect(hive, """
                ANALYZE TABLE ${t} PARTITION (dt = "a", hr = 01) COMPUTE STATISTICS NOSCAN;
                ANALYZE TABLE ${t} PARTITION (hr) COMPUTE STATISTICS FOR COLUMNS N, `a b`;
                ANALYZE TABLE default.${t} COMPUTE STATISTICS FOR COLUMNS""").succeeds();

        assertThat(stored(hive.metastoreUri(), "default", "skep.statistics.a b"))
                .containsExactly("double,1,1,1.5,1.5");
        assertThat(hive.query("SELECT count(*), max(n) FROM " + name)).containsExactly("2\t2");
        assertThat(inHivesDialect(hive, "ANALYZE TABLE ${t} PARTITION (dt = 'b') COMPUTE STATISTICS")
                        .fails())
                .contains("has no partition");
    }

    @Tag("long")
    @ParameterizedTest
    @EnumSource
    void everyStatementNamesThePartitionThatHiveNames(HiveRelease release) throws IOException {
        TestHive hive = TestHive.of(release);
        Path file = Files.writeString(directory.resolve("row"), "2\n");
        String partition = " PARTITION (" + keys("k%1$d = %3$s") + ")";
        hive.execute(
                "CREATE EXTERNAL TABLE %s (n INT) PARTITIONED BY (%s) TBLPROPERTIES ('external.table.purge'='true')"
                        .formatted(name, keys("k%1$d %2$s")),
                "INSERT INTO " + name + partition + " VALUES (0)");
        List<String> hives = hive.query("SHOW PARTITIONS " + name);

        for (String statement : List.of(
                "INSERT OVERWRITE TABLE ${t}%s SELECT 1",
                "LOAD DATA LOCAL INPATH '" + file + "' INTO TABLE ${t}%s", "ALTER TABLE ${t} ADD%s")) {
            inHivesDialect(hive, "ALTER TABLE ${t} DROP" + partition).succeeds();
            assertThat(hive.query("SHOW PARTITIONS " + name)).isEmpty();
            inHivesDialect(hive, statement.formatted(partition)).succeeds();
            assertThat(hive.query("SHOW PARTITIONS " + name)).as(statement).isEqualTo(hives);
        }
        // Hive 3.1 has kept the files of the dropped partitions.
        hive.execute("INSERT OVERWRITE TABLE " + name + partition + " VALUES (3), (4)");
        inHivesDialect(hive, "ANALYZE TABLE ${t}" + partition + " COMPUTE STATISTICS FOR COLUMNS n")
                .succeeds();
        assertThat(stored(hive.metastoreUri(), "default", "skep.statistics.n")).containsExactly("long,2,0,3,4");
        assertThat(inHivesDialect(hive, "SHOW PARTITIONS ${t}" + partition).lines())
                .hasSize(1);
        Invocation whole = inHivesDialect(hive, "TRUNCATE TABLE ${t}" + partition);
        if (release == HiveRelease.HIVE_4_0) {
            assertThat(whole.fails())
                    .as("with every key named, Hive 4 looks for the number as it was typed")
                    .contains("has no partition {k0=05");
            inHivesDialect(hive, "TRUNCATE TABLE ${t}" + partition.replaceFirst(", k12 = 05", ""))
                    .succeeds();
        } else {
            whole.succeeds();
        }
        assertThat(hive.query("SELECT n FROM " + name)).isEmpty();
    }

    private static String keys(String form) {
        return IntStream.range(0, KEYS.size())
                .mapToObj(i -> form.formatted(
                        i, KEYS.get(i).split(" ", 2)[0], KEYS.get(i).split(" ", 2)[1]))
                .collect(Collectors.joining(", "));
    }

    private Invocation inHivesDialect(TestHive hive, String statements) {
        return skep(
                "sql",
                "--hive-conf-dir=" + hive.confDir(),
                "--dialect=hive",
                "--format=tsv",
                "--no-header",
                "--var",
                "t=" + name,
                "-e",
                statements);
    }

    @Test
    void aMergedRowTakesOneClauseWhateverIsRandom() {
        sql("""
   CREATE TABLE ${t} (id INT, v STRING, r DOUBLE);
   CREATE TEMPORARY TABLE ids (id INT) WITH ('connector' = 'datagen', 'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '400',
                  'number-of-rows' = '400');
   INSERT INTO ${t} SELECT id, 'old', 0 FROM ids WHERE id <= 200;
   MERGE INTO ${t} t USING (SELECT id, RAND() AS r FROM ids) s ON t.id = s.id
   WHEN MATCHED AND RAND() < 0.3 THEN DELETE
   WHEN MATCHED AND s.r < 0.5 THEN UPDATE SET v = 'low', r = s.r
   WHEN MATCHED THEN UPDATE SET v = 'high', r = s.r
   WHEN NOT MATCHED AND RAND() < 0.5 THEN INSERT (id, v) VALUES (s.id, 'one')
   WHEN NOT MATCHED THEN INSERT (id, v) VALUES (s.id, 'other')""");

        assertThat(sql("SELECT COUNT(*) - COUNT(DISTINCT id), COUNT(*) FILTER (WHERE id > 200), COUNT(DISTINCT v),"
                        + " COUNT(*) FILTER (WHERE v = 'old' OR (v = 'low') <> (r < 0.5)) FROM ${t}"))
                .containsExactly("0\t200\t4\t0");
    }

    @Test
    @Tag("long")
    void aClauseSeesOnlyItsOwnRowsAndMayHaveSubqueries() {
        assertThat(sql("""
   CREATE TABLE ${t} (id INT, v VARCHAR(3), d DECIMAL(5,2), c CHAR(2), x STRUCT<a:ARRAY<INT>,m:MAP<STRING,TIMESTAMP>>);
   INSERT INTO ${t} (id, v, c, x) SELECT id, 'old', 'c', ROW(ARRAY[id], MAP['k', TIMESTAMP '2024-05-20 10:00:00']) FROM (VALUES (1), (2), (3), (4)) AS v (id);
   CREATE TABLE ${t}_s AS SELECT * FROM (VALUES (1, 'too long', 0), (2, 'new', 4), (3, 'x', 1), (5, 'add', 2)) AS s (k, w, n);
   CREATE TEMPORARY VIEW s AS SELECT * FROM ${t}_s;
   MERGE INTO ${t} USING s ON id = k
   WHEN MATCHED AND k IN (SELECT k FROM s WHERE n = 0) THEN DELETE
   WHEN MATCHED AND EXISTS (SELECT 1 FROM s AS o WHERE o.n = s.k) THEN UPDATE SET v = w, d = 10 / n
   WHEN NOT MATCHED THEN INSERT (id, v, d, x) VALUES (k, w, (SELECT MAX(n) FROM s), ROW(ARRAY[0], MAP['z', LOCALTIMESTAMP]));
   UPDATE ${t} SET c = NULL, d = 1.005 WHERE id = 4 AND RAND() < 2;
   SELECT id, v, d, c, x.a[1], x.m['k'] IS NULL FROM ${t}"""))
                .containsExactlyInAnyOrder(
                        "2\tnew\t2.00\tc\t2\tfalse",
                        "3\told\tNULL\tc\t3\tfalse",
                        "4\told\t1.01\tNULL\t4\tfalse",
                        "5\tadd\t4.00\tNULL\t0\ttrue");
        assertThat(skep(
                                "sql",
                                "-e",
                                "MERGE INTO " + name
                                        + " USING (VALUES (2, 'long')) s (k, w) ON id = k WHEN MATCHED THEN UPDATE SET v = w")
                        .fails())
                .startsWith("error[VALUE_DOES_NOT_FIT]");
        assertThat(skep(
                                "sql",
                                "-e",
                                "MERGE INTO %1$s t USING %1$s s ON t.id = s.id WHEN MATCHED AND RAND() < 0.5 THEN DELETE WHEN MATCHED AND EXISTS (SELECT 1 FROM %1$s o WHERE o.id = s.id) THEN DELETE"
                                        .formatted(name))
                        .fails())
                .contains("only once");
        assertThat(sql("""
                MERGE INTO ${t} USING (VALUES (2), (3), (6)) s (k) ON id = k
                WHEN MATCHED AND k IN (SELECT id + 1 FROM ${t}) THEN DELETE
                WHEN MATCHED THEN UPDATE SET d = 1 / (k - 3)
                WHEN NOT MATCHED THEN INSERT (id, c, x) VALUES (k, 'n', ROW(ARRAY[9], MAP['k', LOCALTIMESTAMP]));
                SELECT id, d, c, x.a[1] FROM ${t} WHERE id NOT IN (4, 5)""")).containsExactlyInAnyOrder("2\t-1.00\tc\t2", "6\tNULL\tn\t9");
    }
}
