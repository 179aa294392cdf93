package dev.skep.sql.script;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.hiveql.Dialect;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InsertKeysTest {
    private static final String INSERT = "INSERT INTO t SELECT a AS b FROM f WHERE c = 'x';";
    private static final String SCRIPT = """
            CREATE TABLE t (b INT);
            CREATE TEMPORARY TABLE f (a INT, c STRING) WITH ('connector' = 'filesystem', 'path' = 'in.csv');
            """ + INSERT;

    private static List<String> keys(String text) {
        return new ScriptReader(new Variables(Map.of("v", "in.csv"), Set.of(), () -> "broker", "one"), Dialect.FLINK)
                .read(new SourceText("a.sql", text)).stream()
                        .flatMap(step -> step.insertKeys().stream())
                        .toList();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "INSERT INTO t SELECT|insert into T /* all */ select",
                "INTO t|INTO TABLE `t`",
                "INTO t|INTO hive.`default`.t",
                "a AS b|a b",
                "CREATE TEMPORARY TABLE|create temporary table if not exists",
                "CREATE TABLE t (b INT)|CREATE TABLE IF NOT EXISTS t (b BIGINT COMMENT 'new') STORED AS ORC",
                "CREATE TABLE t (b INT)|USE CATALOG hive; USE `default`; SET 'a' = 'b'",
                "'connector' = 'filesystem', 'path' = 'in.csv'|'path'='in.csv','connector'='filesystem'",
                "in.csv|${v}",
                "INSERT INTO|INSERT INTO u VALUES (1); INSERT INTO",
                "INSERT INTO|SET table.sql-dialect = hive; INSERT INTO",
                INSERT + "|BEGIN STATEMENT SET; INSERT INTO u VALUES (1); " + INSERT + " END;",
                INSERT + "|EXECUTE STATEMENT SET BEGIN " + INSERT + " INSERT INTO u VALUES (1); END;"
            })
    void insertIsRecognisedAfterAnEditThatLeavesItsRows(String from, String to) {
        assertThat(SCRIPT).contains(from);
        assertThat(keys(SCRIPT.replace(from, to))).contains(keys(SCRIPT).get(0));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {"'x'|'X'", "in.csv|IN.csv", "WHERE|WHERE NOT", "INTO t|INTO other.t", "INSERT|USE other; INSERT"})
    void insertOfOtherRowsIsAnother(String from, String to) {
        assertThat(keys(SCRIPT.replace(from, to))).hasSize(1).doesNotContainAnyElementsOf(keys(SCRIPT));
    }

    @Test
    void externalTableOverOtherFilesIsAnother() {
        String script = "CREATE EXTERNAL TABLE f (a INT, c STRING) LOCATION '/%s';" + INSERT;

        assertThat(keys(script.formatted("monday"))).isNotEqualTo(keys(script.formatted("tuesday")));
    }

    @Test
    void insertThatPassesOnTheRunsOwnTopicLeavesTheRefusalToTheOneThatFillsIt() {
        String script = """
                CREATE TEMPORARY TABLE own (a INT) WITH ('connector' = 'kafka', '%s' = 'x-${run_id}');
                CREATE TEMPORARY VIEW w AS SELECT a FROM own;
                INSERT INTO own SELECT a FROM f;
                INSERT INTO own SELECT a FROM g;
                INSERT INTO t SELECT a FROM w;""";

        assertThat(keys(script.formatted("topic"))).hasSize(2);
        assertThat(keys(script.formatted("properties.group.id"))).hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "BEGIN STATEMENT SET; %s; %s; END",
                "SET table.sql-dialect = hive; BEGIN STATEMENT SET; %s; %s; END"
            })
    void insertThatReadsTheRunsOwnTopicLeavesTheOthersOfItsSetTheirKeys(String set) {
        String filled = """
                CREATE TEMPORARY TABLE own (a INT) WITH ('connector' = 'kafka', 'topic' = 'x-${run_id}');
                INSERT INTO own SELECT a FROM f;
                """;
        for (String other : List.of("INSERT INTO u SELECT a FROM g", "INSERT INTO TABLE own SELECT a FROM g")) {
            assertThat(keys(filled + set.formatted("INSERT INTO t SELECT a FROM own", other)))
                    .hasSize(2)
                    .isEqualTo(keys(filled + other));
        }
    }

    @Test
    void eachInsertAfterHivesLeadingFromCounts() {
        String script = "SET table.sql-dialect = hive; FROM %s INSERT INTO t SELECT a INSERT INTO u SELECT %s";
        List<String> first = keys(script.formatted("f", "a"));

        assertThat(keys(script.formatted("f", "b"))).filteredOn(first::contains).hasSize(1);
        assertThat(keys(script.formatted("g", "a"))).doesNotContainAnyElementsOf(first);
    }

    @ParameterizedTest
    @ValueSource(strings = {"INSERT OVERWRITE t SELECT 1", "DELETE FROM t", "SELECT 1", "EXPLAIN " + INSERT})
    void statementThatAddsNoRowsTwiceHasNoKey(String statement) {
        assertThat(keys(statement)).isEmpty();
    }
}
