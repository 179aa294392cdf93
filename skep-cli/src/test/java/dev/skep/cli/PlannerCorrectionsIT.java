package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries that Flink's planner gets wrong or fails on by itself. */
class PlannerCorrectionsIT extends WithHome {
    private static final String W = "WITH w AS (SELECT * FROM (VALUES ('x', 1, 40), ('x', 2, 30), ('x', 3, 20),"
            + " ('x', 4, CAST(NULL AS INT))) AS v (g, a, b)) ";

    private List<String> in(String dialect, String statements) {
        return sql("SET 'execution.runtime-mode' = 'batch'; SET table.sql-dialect=" + dialect + "; " + statements);
    }

    @ParameterizedTest
    @ValueSource(strings = {"default", "hive"})
    void eachWindowKeepsItsOwnConstants(String dialect) {
        assertThat(in(dialect, W + """
                        SELECT a, row_number() OVER (ORDER BY a), lag(a, 1) OVER (ORDER BY a DESC), ntile(2) OVER (ORDER BY a DESC),
                          sum(a) OVER (PARTITION BY g ORDER BY a ROWS BETWEEN 2 PRECEDING AND CURRENT ROW) FROM w"""))
                .containsExactlyInAnyOrder("1\t1\t2\t2\t1", "2\t2\t3\t2\t3", "3\t3\t4\t1\t6", "4\t4\tNULL\t1\t9");
    }

    @Test
    void windowsThatDifferOnlyInAConstantAreNotShared() {
        assertThat(
                        in(
                                "default",
                                W
                                        + "SELECT lag(a, 2) OVER (ORDER BY a) FROM w UNION ALL SELECT lag(a, 3) OVER (ORDER BY a) FROM w"))
                .filteredOn(row -> !row.equals("NULL"))
                .containsExactlyInAnyOrder("1", "2", "1");
    }

    @Test
    void exceptAllComparesTheColumnsThatAreNotSelected() {
        assertThat(in("default", W + "SELECT a FROM (SELECT a, b FROM w EXCEPT ALL SELECT a, 30 FROM w)"))
                .containsExactlyInAnyOrder("1", "3", "4");
    }

    @Test
    void aNullIsNotEqualToItselfUnderAnotherName() {
        assertThat(in("default", W + "SELECT a FROM (SELECT a, b, b AS c FROM w) WHERE b = c"))
                .containsExactlyInAnyOrder("1", "2", "3");
    }

    @Test
    void aProductWithNoRowsHasNoGroups() {
        assertThat(in(
                        "default",
                        "CREATE TABLE ${t} (n INT); CREATE TABLE ${t}_none (n INT); INSERT INTO ${t} VALUES (1), (1);"
                                + " SELECT x.n FROM ${t} x, ${t} y, ${t}_none z GROUP BY x.n"))
                .isEmpty();
    }

    @Test
    void distinctStandsBesideACollection() {
        assertThat(
                        in(
                                "hive",
                                W
                                        + "SELECT g, count(DISTINCT a % 2), sum(DISTINCT a % 3), sort_array(collect_set(b)) FROM w GROUP BY g"))
                .containsExactly("x\t2\t3\t[20,30,40]");
    }

    @Test
    @Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void theOptimizerEndsForAFilterOnADistinctAverage() {
        assertThat(
                        in(
                                "hive",
                                W
                                        + "SELECT a, count(DISTINCT b), avg(DISTINCT IF(b > 25, 1, 0)) v FROM w GROUP BY a HAVING v > 0"))
                .containsExactlyInAnyOrder("1\t1\t1.0", "2\t1\t1.0");
    }

    @Test
    @Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void theOptimizerEndsForConditionsWithACommonPart() {
        assertThat(in("hive", W + """
                        SELECT b FROM (SELECT b FROM w GROUP BY g, b WITH ROLLUP HAVING b <= 20 OR size(collect_set(a)) > 1) s
                        WHERE b >= b OR b <= 20""")).containsExactly("20");
    }

    @Test
    void anAggregateFollowsASortedSubquery() {
        assertThat(in("hive", W + """
                        SELECT g, count(*) FROM (SELECT g, a, b FROM w ORDER BY b NULLS FIRST, a, g LIMIT 3) s GROUP BY g""")).containsExactly("x\t3");
    }

    @Test
    void aRollupNeedsNoAggregate() {
        assertThat(in("hive", W + "SELECT g FROM w GROUP BY ROLLUP (g)")).containsExactlyInAnyOrder("x", "NULL");
    }

    @Test
    void aBridgedFunctionTakesABareNull() {
        assertThat(in("hive", "SELECT width_bucket(3, NULL, 10, 5), width_bucket(3, 0, 10, 5)"))
                .containsExactly("NULL\t2");
    }

    @Test
    void aCorrelatedSubqueryKeepsTheOuterRowsWithANull() {
        assertThat(in("hive", W + """
                        SELECT a, (SELECT count(*) FROM w z WHERE z.b = w.b + 10) FROM w
                        WHERE EXISTS (SELECT 1 FROM w y WHERE y.b > w.b OR y.a = w.a - 3)""")).containsExactlyInAnyOrder("2\t1", "3\t1", "4\t0");
    }

    @Test
    void soDoesOneInFlinksDialect() {
        assertThat(
                        in(
                                "default",
                                "CREATE TABLE ${t} AS " + W
                                        + "SELECT * FROM w; SELECT a FROM ${t} w WHERE EXISTS (SELECT 1 FROM ${t} y WHERE y.b > w.b OR y.a = w.a - 3)"))
                .containsExactlyInAnyOrder("2", "3", "4");
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SELECT a FROM w WHERE NOT (b < b) OR a < a                                             | 1 2 3
            SELECT a FROM w WHERE b = b                                                            | 1 2 3
            SELECT a FROM (SELECT a, b, CASE WHEN 1 = 1 THEN b ELSE a END AS c FROM w) WHERE b = c | 1 2 3
            SELECT a FROM (SELECT a, b FROM w EXCEPT ALL SELECT a, 30 FROM w)                      | 1 3 4
            SELECT SUM(a) FROM (SELECT a, g, g AS h FROM w) GROUP BY GROUPING SETS ((g), (h)) HAVING h IS NULL | 10
            SELECT a FROM w WHERE NOT EXISTS (SELECT 1 FROM w y WHERE y.b > w.b OR y.a = w.a - 3)  | 1
            SELECT a + (SELECT MAX(y.b) FROM w y WHERE y.b < COALESCE(w.b, 99) + 1) FROM w         | 41 32 23 44
            SELECT a + (SELECT COUNT(*) FROM w y WHERE y.b IS NOT DISTINCT FROM w.b) FROM w        | 2 3 4 5
            SELECT a FROM w WHERE a IN (SELECT y.a FROM w y WHERE w.b IS NULL OR y.g <> w.g)       | 4
            """)
    void bothModesHaveTheCorrections(String query, String rows) {
        sql("CREATE TABLE ${t} AS " + W + "SELECT * FROM w");
        for (String mode : List.of("batch", "streaming")) {
            String copy = "${t}_" + mode;
            assertThat(sql("""
                            CREATE TABLE %2$s (n BIGINT PRIMARY KEY NOT ENFORCED); SET 'execution.runtime-mode' = '%1$s';
                            INSERT INTO %2$s WITH w AS (SELECT * FROM ${t}) SELECT COALESCE(n, 0) FROM (%3$s) AS q (n);
                            SET 'execution.runtime-mode' = 'batch'; SELECT * FROM %2$s""".formatted(mode, copy, query))).as(mode).containsExactlyInAnyOrder(rows.split(" "));
        }
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(strings = {"y.g = LOWER(w.g)", "y.b > w.b AND w.b > w.b"})
    void aStreamsPlanThatIsRightStaysAsItIs(String link) {
        assertThat(String.join("\n", sql("""
                        CREATE TABLE ${t} (g STRING, b INT); SET 'execution.runtime-mode' = 'streaming';
                        EXPLAIN SELECT (SELECT MAX(y.b) FROM ${t} y WHERE %s) FROM ${t} w""".formatted(link))))
                .contains("Optimized Physical Plan")
                .doesNotContain("CASE(", "COALESCE(");
    }

    @Tag("long")
    @Test
    void aDeleteSparesTheRowsThatItsQueryDoesNotFind() {
        assertThat(in("hive", "CREATE TABLE ${t} STORED AS ORC TBLPROPERTIES ('transactional' = 'true') AS " + W + """
                        SELECT * FROM w;
                        DELETE FROM ${t} WHERE NOT EXISTS (SELECT 1 FROM ${t} y WHERE y.b > ${t}.b OR y.a = ${t}.a - 3);
                        SELECT a FROM ${t}"""))
                .containsExactlyInAnyOrder("2", "3", "4");
    }

    @Tag("long")
    @Test
    void aStreamsWindowsThatDifferOnlyInAConstantAreNotShared() {
        String sum = "SELECT SUM(a) OVER (ORDER BY pt ROWS %d PRECEDING) FROM s";
        assertThat(sql("""
                        SET 'execution.runtime-mode' = 'streaming';
                        CREATE TEMPORARY TABLE s (a INT, pt AS TO_TIMESTAMP_LTZ(a * 1000, 3), WATERMARK FOR pt AS pt) WITH ('connector' = 'datagen',
                          'fields.a.kind' = 'sequence', 'fields.a.start' = '1', 'fields.a.end' = '3', 'scan.parallelism' = '1');
                        %s UNION ALL %s""".formatted(sum.formatted(1), sum.formatted(2))))
                .containsExactlyInAnyOrder("1", "3", "5", "1", "3", "6");
    }

    @Test
    void aKeyOfTextHasTheDefaultPartitionsNameInHivesDialectAlone() {
        String name = "__HIVE_DEFAULT_PARTITION__";
        assertThat(in("hive", """
                        CREATE TABLE ${t} (n INT) PARTITIONED BY (dt STRING); INSERT INTO ${t} VALUES (1, '2024'), (2, NULL);
                        CREATE VIEW ${t}_view AS SELECT * FROM ${t};
                        SELECT max(dt) FROM ${t}_view UNION ALL SELECT string(n) FROM ${t} WHERE dt = '%s'
                        UNION ALL SELECT string(-n) FROM ${t} WHERE dt IS NOT NULL
                        UNION ALL SELECT string(a.n * 10) FROM ${t} a LEFT JOIN ${t} b ON a.n = b.n - 1 WHERE b.dt IS NULL""".formatted(name))).containsExactlyInAnyOrder(name, "2", "-1", "20");
        assertThat(in("default", "SELECT max(dt) FROM ${t}_view")).containsExactly("2024");
        assertThat(String.join("\n", in("hive", "EXPLAIN SELECT n FROM ${t} WHERE dt = '2024'")))
                .as("the filter by which the source prunes")
                .containsPattern("filter=\\[[^]]*=\\(dt, _UTF-16LE'2024'");
    }
}
