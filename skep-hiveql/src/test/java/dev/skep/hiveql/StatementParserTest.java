package dev.skep.hiveql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.hiveql.statement.Analyze;
import dev.skep.hiveql.statement.Call;
import dev.skep.hiveql.statement.Effect;
import dev.skep.hiveql.statement.MaterializedStatement;
import dev.skep.hiveql.statement.RowChange;
import dev.skep.hiveql.statement.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatementParserTest {
    @Test
    void keywordsInBracketsCasesStringsAndCommentsEndNoClause() {
        Statement merge = parse("""
                        merge into db.`when` using (SELECT * FROM a JOIN b ON x = y) s -- WHEN
                        on k = ' WHEN ' when matched and CASE WHEN p THEN q END then update set v = f(1, 2), w = ARRAY[1, 2]
                        when not matched then insert (k, v) values (s.k, 'a, b')""");

        assertThat(merge)
                .isEqualTo(new RowChange(
                        List.of("db", "when"),
                        "when",
                        new RowChange.Source("(SELECT * FROM a JOIN b ON x = y) s", "k = ' WHEN '"),
                        List.of(
                                new RowChange.Clause(
                                        RowChange.Action.UPDATE,
                                        Optional.of("CASE WHEN p THEN q END"),
                                        List.of("v", "w"),
                                        List.of("f(1, 2)", "ARRAY[1, 2]")),
                                new RowChange.Clause(
                                        RowChange.Action.INSERT,
                                        Optional.empty(),
                                        List.of("k", "v"),
                                        List.of("s.k", "'a, b'")))));
    }

    @Test
    void aHintOnTheTableIsRefused() {
        assertThatThrownBy(() -> parse("UPDATE t /*+ OPTIONS('a'='b') */ SET v = 1"))
                .hasMessageContaining("take no hint");
    }

    @Test
    void aMergeThatIsCutShortAnywhereIsRefused() {
        String merge = "MERGE INTO t USING s ON a WHEN NOT MATCHED THEN INSERT VALUES (1)";
        for (int end = "MERGE".length(); end < merge.length(); end++) {
            String cut = merge.substring(0, end);
            assertThatThrownBy(() -> parse(cut)).as(cut).isInstanceOf(HiveQlException.class);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SET                                                     | ShowOptions            | SESSION
            SET 'a' = 'b'                                           | SetOption              | SESSION
            RESET 'a'                                               | ResetOption            | SESSION
            USE CATALOG c                                           | UseCatalog             | SESSION
            USE catalog                                             | UseNamedDatabase       | SESSION
            USE MODULES hive, core                                  | UseModules             | SESSION
            ADD JAR '/a.jar'                                        | OtherSessionCommand    | SESSION
            CREATE TEMPORARY VIEW v AS SELECT 1                     | Create                 | SESSION
            CREATE TEMPORARY SYSTEM FUNCTION f AS 'F'               | Create                 | SESSION
            CREATE TEMPORARY MODEL m WITH ('a' = 'b')               | Create                 | SESSION
            DROP CATALOG c                                          | Drop                   | SESSION
            CREATE TABLE t (a INT, b AS a + 1) WITH ('k' = 'v')     | Create                 | CHANGE
            CREATE TABLE t WITH ('k' = 'v') AS SELECT 1             | CreateTableAs          | WRITE
            CREATE OR REPLACE TABLE t AS SELECT 1                   | CreateTableAs          | WRITE
            ALTER TABLE t SET ('k' = 'v')                           | Alter                  | CHANGE
            TRUNCATE TABLE t                                        | Other                  | CHANGE
            EXPLAIN INSERT INTO t SELECT 1                          | Description            | DESCRIPTION
            SHOW JOBS                                               | JobCommand             | DESCRIPTION
            STOP JOB 'id'                                           | JobCommand             | CHANGE
            (SELECT 1)                                              | Query                  | QUERY
            WITH q AS (SELECT 'INSERT INTO t') SELECT * FROM q      | Query                  | QUERY
            WITH q AS (SELECT 1) INSERT INTO t SELECT * FROM q      | Insert                 | WRITE
            FROM s INSERT OVERWRITE TABLE t SELECT a                | Insert                 | WRITE
            EXECUTE PLAN '/p.json'                                  | Insert                 | WRITE
            DELETE FROM t                                           | Delete                 | WRITE
            COMPILE PLAN '/p.json' FOR INSERT INTO t SELECT 1       | CompilePlan            | CHANGE
            COMPILE AND EXECUTE PLAN '/p' FOR INSERT INTO t TABLE s | CompilePlan            | WRITE
            CALL sys.show_locks()                                   | Call                   | DESCRIPTION
            CALL sys.compact('t')                                   | Call                   | CHANGE
            ALTER MATERIALIZED TABLE db.t SUSPEND                   | SetSuspended           | CHANGE
            ALTER MATERIALIZED TABLE t AS SELECT 1                  | AlterMaterialized      | CHANGE
            SHOW CREATE MATERIALIZED TABLE t                        | ShowCreateMaterialized | DESCRIPTION
            """)
    void eachStatementOfFlinksHasItsKind(String text, String kind, Effect effect) {
        Statement statement = parse("/* first */ " + text);

        assertThat(statement.getClass().getSimpleName()).isEqualTo(kind);
        assertThat(statement.effect()).isEqualTo(effect);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SET a.b = c d                                                           | SetOption              | HIVE  | false
            RESET                                                                   | ResetOption            | HIVE  | false
            BEGIN STATEMENT SET                                                     | BeginStatementSet      | HIVE  | false
            (SELECT 1)                                                              | Query                  | HIVE  | true
            FROM s SELECT a                                                         | Query                  | HIVE  | true
            WITH q AS (SELECT 1) INSERT INTO t SELECT * FROM q                      | Insert                 | HIVE  | true
            FROM s INSERT OVERWRITE TABLE t SELECT a INSERT INTO u SELECT b         | Insert                 | HIVE  | true
            EXECUTE STATEMENT SET BEGIN INSERT INTO t SELECT 1; END                 | Insert                 | HIVE  | true
            EXPLAIN INSERT INTO t SELECT 1                                          | Description            | HIVE  | true
            DELETE FROM t                                                           | Delete                 | HIVE  | true
            UPDATE t SET a = 1                                                      | HiveRowChange          | HIVE  | true
            WITH s AS (SELECT 1) MERGE INTO t USING s ON a WHEN MATCHED THEN DELETE | HiveRowChange          | HIVE  | true
            CREATE TABLE t STORED AS ORC AS SELECT 1                                | CreateTableAs          | HIVE  | true
            CREATE OR REPLACE VIEW v AS SELECT 1                                    | Create                 | HIVE  | true
            ALTER VIEW v AS SELECT 1                                                | Alter                  | HIVE  | true
            LOAD DATA INPATH '/in' INTO TABLE t                                     | LoadData               | HIVE  | true
            MSCK REPAIR TABLE t                                                     | RepairTable            | HIVE  | true
            USE catalog                                                             | Other                  | HIVE  | true
            USE CATALOG c                                                           | UseCatalog             | FLINK | false
            USE MODULES hive, core                                                  | UseModules             | FLINK | false
            LOAD MODULE hive                                                        | OtherSessionCommand    | FLINK | false
            CREATE CATALOG c WITH ('type' = 'hive')                                 | Create                 | FLINK | false
            CREATE TABLE t (a INT, b AS a + 1) WITH ('k' = 'v')                     | Create                 | FLINK | false
            SHOW JOBS                                                               | JobCommand             | FLINK | false
            SHOW CURRENT DATABASE                                                   | Description            | FLINK | false
            CALL sys.compact('t')                                                   | Call                   | FLINK | false
            ALTER MATERIALIZED TABLE db.t SUSPEND                                   | SetSuspended           | FLINK | false
            SHOW CREATE MATERIALIZED TABLE t                                        | ShowCreateMaterialized | FLINK | false
            """)
    void inAScriptOfHivesOneParseGivesTheKindAndTheTree(String text, String kind, Dialect readBy, boolean hasTree) {
        ParsedStatement parsed = ParsedStatement.of("/* first */ " + text, Dialect.HIVE);

        assertThat(parsed.statement().getClass().getSimpleName()).isEqualTo(kind);
        assertThat(parsed.dialect()).isEqualTo(readBy);
        assertThat(parsed.hiveQl().isPresent()).isEqualTo(hasTree);
    }

    @Test
    void theClausesThatFlinkWouldRefuseBecomeBlanks() {
        String text = "CREATE MATERIALIZED TABLE IF NOT EXISTS db.t (PRIMARY KEY (A,\n`b`) NOT ENFORCED) AS SELECT 1";

        assertThat(parse(text)).isInstanceOfSatisfying(MaterializedStatement.CreateMaterialized.class, create -> {
            assertThat(create.ifAbsent()).isTrue();
            assertThat(create.key()).containsExactly("a", "b");
            assertThat(create.flinkSql())
                    .hasSameSizeAs(text)
                    .hasLineCount(2)
                    .isEqualToNormalizingWhitespace("CREATE MATERIALIZED TABLE db.t AS SELECT 1");
        });
    }

    @Test
    void partitionsKeepTheirKeysAndValues() {
        assertThat(parse("ALTER MATERIALIZED TABLE t REFRESH PARTITION (dt = 'it''s', h = -07)"))
                .isEqualTo(
                        new MaterializedStatement.RefreshMaterialized(List.of("t"), Map.of("dt", "it's", "h", "-7")));
        assertThat(parse("ANALYZE TABLE t PARTITION (dt = DATE '2024-05-20', h) COMPUTE STATISTICS FOR ALL COLUMNS"))
                .isEqualTo(new Analyze(
                        List.of("t"),
                        Map.of("dt", Optional.of("2024-05-20"), "h", Optional.empty()),
                        Optional.empty()));
    }

    @Test
    void translatedDdlOfHivesGivesBackItsParts() {
        String call = ParsedStatement.of(
                        "LOAD DATA LOCAL INPATH '/in' INTO TABLE db.t PARTITION (dt = 'x')", Dialect.HIVE)
                .translation()
                .orElseThrow();

        assertThat(((Call) parse(call)).tableAction())
                .contains(new Call.TableAction(
                        List.of("db", "t"), "load", List.of("dt", "x"), List.of("/in", "copy", "into")));
    }

    @Test
    void theInsertOfAMergeIsNoTarget() {
        ParsedStatement set = ParsedStatement.of(
                "EXECUTE STATEMENT SET BEGIN INSERT INTO TABLE a.b SELECT 1; INSERT OVERWRITE `c` SELECT 2; END",
                Dialect.FLINK);

        assertThat(set.inserts())
                .extracting(ParsedStatement.InsertClause::table)
                .containsExactly(List.of("a", "b"), List.of("c"));
        assertThat(set.withoutTableKeywords().text()).contains("INSERT INTO       a.b");
        assertThat(ParsedStatement.of(
                                "MERGE INTO t USING s ON a WHEN NOT MATCHED THEN INSERT VALUES (1)", Dialect.FLINK)
                        .inserts())
                .isEmpty();
    }

    @Test
    void aStatementLargerThanHivesLimitIsLeftToFlink() {
        assertThat(parse("INSERT INTO t VALUES " + "(1, 'a'), ".repeat(120_000) + "(2, 'b')"))
                .isEqualTo(new Statement.Insert());
    }

    @Test
    void anyWordsGiveAStatementOrAnErrorWithItsPlace() {
        List<String> words = List.of(
                "CREATE DROP ALTER MATERIALIZED TABLE SET = ( ) . , AS INSERT INTO MERGE UPDATE USING ON WHEN CALL SHOW IF NOT EXISTS PRIMARY KEY REFRESH PARTITION t 'x' 1 ;"
                        .split(" ", -1));
        Random random = new Random(7);
        for (int i = 0; i < 5000; i++) {
            String text = random.ints(1 + random.nextInt(9), 0, words.size())
                    .mapToObj(words::get)
                    .collect(Collectors.joining(" "));
            try {
                assertThat(parse(text).effect()).as(text).isNotNull();
            } catch (HiveQlException e) {
                assertThat(e.column()).as(text).isBetween(1, text.length() + 1);
            }
        }
    }

    private static Statement parse(String text) {
        return ParsedStatement.ofFlinkSql(text).statement();
    }
}
