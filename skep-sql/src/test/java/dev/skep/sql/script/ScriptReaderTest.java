package dev.skep.sql.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.hiveql.Dialect;
import dev.skep.jobs.run.ScriptStep;
import java.io.ByteArrayInputStream;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptReaderTest {
    private static final String LOAD = """
            CREATE TEMPORARY TABLE f (a INT) WITH ('path' = '${v}', 'topic' = '${run_id}');
            CREATE TEMPORARY VIEW w AS SELECT * FROM f;
            INSERT INTO t SELECT * FROM w""";

    private static List<Step> read(String text, String value) {
        return reader(value, "one").read(new SourceText("a.sql", text));
    }

    private static ScriptReader reader(String value, String runId) {
        return new ScriptReader(
                new Variables(Map.of("v", value), Set.of("password"), () -> "broker", runId), Dialect.FLINK);
    }

    private static String lastKey(List<Step> steps) {
        return steps.get(steps.size() - 1).key();
    }

    @Test
    void valueStaysTextWhereverItIsQuoted() {
        String text = "SELECT '${v}', `${v}`, '$${v}' /* ${no} */ FROM t /*+ OPTIONS('a'='${v}') */ -- ${no}";

        assertThat(read(text, "a'`\\").get(0).sql())
                .isEqualTo("SELECT 'a''`\\', `a'``\\`, '${v}' /* ${no} */ FROM t /*+ OPTIONS('a'='a''`\\') */");
    }

    @Test
    void valueStaysTextInHivesDdlToo() {
        assertThat(read("CREATE TABLE t (a INT) COMMENT '${v}' STORED AS ORC", "it's C:\\new\\")
                        .get(0)
                        .sql())
                .contains("COMMENT 'it''s C:\\new\\'");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE TEMPORARY TABLE k (a INT) WITH ('connector' = 'kafka', 'topic-pattern' = '%s')",
                "CREATE CATALOG c WITH ('type' = 'hive', 'hive-conf-dir' = '%s')",
                "CALL sys.compact('%s')"
            })
    void valueStaysTextWhereAScriptOfHivesHoldsAStatementOfFlinks(String statement) {
        List<Step> steps = read("SET 'table.sql-dialect' = 'hive';" + statement.formatted("${v}"), "it's \"a\"\\d+\\");

        assertThat(steps.get(1).sql()).isEqualTo(statement.formatted("it''s \"a\"\\d+\\"));
    }

    @Test
    void valueStaysTextInBothPartsOfHivesCreateTableAsWithAQueryOfFlinks() {
        String sql = read("CREATE TABLE t COMMENT '${v}' STORED AS ORC AS SELECT '${v}' AS a", "x' a\\b\\")
                .get(0)
                .sql();

        assertThat(sql).contains("COMMENT 'x'' a\\b\\'").endsWith("SELECT 'x'' a\\b\\' AS a");
    }

    @Test
    void noValueChangesWhoseStatementItIs() {
        assertThat(read("ALTER TABLE t ADD PARTITION (a = '${v}') LOCATION '/x'", "it's")
                        .get(0)
                        .sql())
                .contains("'it''s'", "'hive.location-uri'");
        assertThat(read("CREATE TABLE t (a INT) COMMENT '${v}'", "x' WITH (")
                        .get(0)
                        .sql())
                .contains("COMMENT 'x'' WITH ('");
    }

    @Test
    void layoutAfterAValueWithABackslashChangesNoInsertKey() {
        String script = "SET 'table.sql-dialect' = 'hive';"
                + "CREATE TABLE k (a INT) WITH ('p'='${v}',%s'connector'='kafka'); INSERT INTO t SELECT * FROM k";

        assertThat(read(script.formatted("  "), "C:\\").get(2).insertKeys())
                .hasSize(1)
                .isEqualTo(read(script.formatted(""), "C:\\").get(2).insertKeys());
    }

    @Test
    void valueStaysTextAfterAnEscapedQuoteInHivesDdl() {
        assertThat(read("CREATE TABLE t (a INT COMMENT 'it\\'s') COMMENT '${v}'", "a'b\\")
                        .get(0)
                        .sql())
                .contains("COMMENT 'it''s'", "COMMENT 'a''b\\'");
    }

    @Test
    void onlyStatementsWithABuiltInVariableAreParsedAgainAfterTheDraft() {
        SourceText script = new SourceText("a.sql", LOAD);
        List<Step> draft = reader("x", "draft").read(script);

        List<Step> steps = reader("x", "one").reread(script, draft);

        assertThat(steps.get(0).options()).containsEntry("topic", "one");
        assertThat(steps.get(2).written()).isSameAs(draft.get(2).written());
        assertThat(lastKey(steps)).isEqualTo(lastKey(read(LOAD, "x")));
    }

    @Test
    void filesAsEditorsSaveThemMeanTheSame() {
        String saved = "\uFEFF-- 航班\r\n\r\n" + LOAD.replace("\n", "\r\n\t") + ";;\r\n";

        assertThat(lastKey(read(saved, "x"))).isEqualTo(lastKey(read(LOAD, "x")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16", "UTF-16LE", "GBK"})
    void otherEncodingsAreRefused(String charset) {
        byte[] bytes = "SELECT '北京'".getBytes(Charset.forName(charset));

        assertThatThrownBy(() -> SourceText.read(new ByteArrayInputStream(bytes), "a.sql"))
                .hasMessageContaining("a.sql is not UTF-8");
    }

    @Test
    void keyFollowsWhatAStatementDependsOnAndNothingElse() {
        String key = lastKey(read(LOAD, "x"));

        assertThat(lastKey(read(LOAD, "y"))).isNotEqualTo(key);
        assertThat(lastKey(read("USE other;" + LOAD, "x"))).isNotEqualTo(key);
        assertThat(lastKey(read("SET 'a' = 'b'; CREATE TABLE u (a INT);" + LOAD, "x")))
                .isEqualTo(key);
        assertThat(lastKey(reader("x", "two").read(new SourceText("b.sql", LOAD))))
                .isEqualTo(key);
    }

    @Test
    void repeatedStatementIsAStepOfItsOwn() {
        assertThat(read("INSERT INTO t VALUES (1); INSERT INTO t VALUES (1)", ""))
                .extracting(Step::key)
                .hasSize(2)
                .doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "set parallelism.default=2|SESSION",
                "DROP TEMPORARY VIEW v|SESSION",
                "EXPLAIN INSERT INTO t VALUES (1)|DESCRIPTION",
                "(SELECT 1)|QUERY",
                "CREATE TABLE t (a INT) STORED AS ORC|CHANGE",
                "CREATE TABLE t (a INT, b AS a + 1) WITH ()|CHANGE",
                "CREATE TABLE t AS SELECT 1|WRITE",
                "BEGIN STATEMENT SET; INSERT INTO t VALUES (1); END|WRITE",
                "EXECUTE STATEMENT SET BEGIN INSERT INTO t VALUES (1); END|WRITE"
            })
    void kindIsKnownWithoutACatalog(String text, ScriptStep.Kind kind) {
        assertThat(read(text, "")).extracting(Step::kind).containsExactly(kind);
    }

    @Test
    void positionInAStatementSetIsTheUsersOwn() {
        Step set = read("BEGIN STATEMENT SET;\n\n  INSERT INTO ${v} SELECT x;\nEND;", "a_long_name")
                .get(0);

        assertThat(set.failure(new RuntimeException("From line 2, column 32 to line 2, column 32"))
                        .location())
                .hasToString("a.sql:3:27");
    }

    @Test
    void statementSetWithoutItsEndIsRefused() {
        assertThatThrownBy(() -> read("BEGIN STATEMENT SET; INSERT INTO t VALUES (1);", ""))
                .rootCause()
                .hasMessageContaining("has no END");
    }

    @Test
    void secretStaysAName() {
        String create = "CREATE TABLE t (a INT) WITH ('password' = '${password}')";

        assertThat(read(create, "x").get(0).sql()).isEqualTo(create);
        assertThatThrownBy(() -> read("SELECT '${password}'", "x")).hasStackTraceContaining("is a secret");
    }

    private static ScriptReader hiveClient(Dialect dialect) {
        Variables variables = new Variables(Map.of("own", "1", "project", "2"), Set.of(), () -> "broker", "one");
        return new ScriptReader(variables.forHiveClient(Set.of("own")), dialect, true);
    }

    @Test
    void aHiveClientsStringTakesOnlyItsOwnVariablesAndItsOptionsTakeAll() {
        ScriptReader reader = hiveClient(Dialect.HIVE);
        List<Step> steps = reader.read(new SourceText("a.sql", """
                SELECT '${own} $${own} ${HOME} $${amount}', ${project};
                CREATE TABLE t (n INT) WITH ('connector' = '${kafka} ${project} $${own}');
                SET hivevar:run_id=${run_id};
                SELECT '${run_id}'"""));

        assertThat(steps.get(0).written().text()).isEqualTo("SELECT '1 $1 ${HOME} $${amount}', 2");
        assertThat(steps.get(1).written().text()).endsWith("'broker 2 ${own}')");
        assertThat(steps.get(3).written().text()).isEqualTo("SELECT 'one'");
        for (String name : List.of("project", "hivevar:project", "kafka")) {
            assertThatThrownBy(() -> reader.read(new SourceText("a.sql", "SELECT '${" + name + "}'")))
                    .hasStackTraceContaining("may be text, or the server's variable");
        }
    }
}
