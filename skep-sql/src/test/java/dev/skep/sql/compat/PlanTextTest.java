package dev.skep.sql.compat;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.flink.input.Resource;
import dev.skep.sql.engine.PlanFacts;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** If one of these fails after an upgrade, Flink words its plans differently, and {@link PlanText} must follow. */
class PlanTextTest {
    private static final InMemoryEngine SESSION = new InMemoryEngine();

    @AfterAll
    static void close() {
        SESSION.close();
    }

    @BeforeAll
    static void declareTables() {
        SESSION.execute("""
                CREATE TABLE plain (k INT, v STRING, arrival AS PROCTIME()) WITH ('connector' = 'datagen');
                CREATE TABLE timed (k INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts) WITH ('connector' = 'datagen');
                CREATE TABLE dimension (k INT, v STRING) WITH ('connector' = 'lookup-stand-in');
                CREATE VIEW today AS SELECT k FROM plain WHERE CURRENT_DATE > DATE '2020-01-01'""");
    }

    private static PlanFacts factsOf(String query) {
        return SESSION.engine().factsOf(InMemoryEngine.read(query).get(0));
    }

    private static PlanFacts.Optimized optimized(String query) {
        return SESSION.engine().optimizedFactsOf(query);
    }

    @Test
    void aPlainQueryHasNoneOfTheMarks() {
        String query = "SELECT k, v FROM plain WHERE v <> 'RAND() watermark= LookupJoin(table=[x])'";

        assertThat(optimized(query)).isEqualTo(new PlanFacts.Optimized(false, Optional.empty(), false, Set.of()));
        assertThat(factsOf(query).reads()).isEmpty();
        assertThat(factsOf(query).constant()).isFalse();
        assertThat(factsOf("SELECT 1").constant()).isTrue();
    }

    @Test
    void anAggregationUpdatesItsResult() {
        assertThat(optimized("SELECT k, COUNT(*) FROM plain GROUP BY k").updates())
                .isTrue();
    }

    @Test
    void theDateIsSeenThroughAView() {
        assertThat(factsOf("SELECT * FROM today").reads()).containsExactly(Resource.DATE);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CURRENT_TIME",
                "CURRENT_TIMESTAMP",
                "CURRENT_ROW_TIMESTAMP()",
                "LOCALTIME",
                "LOCALTIMESTAMP",
                "NOW()",
                "UNIX_TIMESTAMP()"
            })
    void theTimeIsAnInputAndNotDeterministic(String call) {
        String query = "SELECT k, " + call + " FROM plain";

        assertThat(factsOf(query).reads()).containsExactly(Resource.TIME);
        assertThat(optimized(query).nondeterministicCall()).contains(call.replace("()", ""));
    }

    @ParameterizedTest
    @CsvSource({"RAND(), RAND", "RAND_INTEGER(5), RAND_INTEGER", "UUID(), UUID", "CURRENT_DATE, CURRENT_DATE"})
    void otherCallsThatAreNotDeterministicAreNamed(String call, String name) {
        assertThat(optimized("SELECT k, " + call + " FROM plain").nondeterministicCall())
                .contains(name);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT k, ts FROM timed",
                "SELECT window_start, COUNT(*) FROM TABLE(TUMBLE(TABLE plain, DESCRIPTOR(arrival), INTERVAL '1' HOUR)) GROUP BY window_start, window_end",
                "SELECT k, window_start FROM TABLE(TUMBLE(TABLE plain, DESCRIPTOR(arrival), INTERVAL '1' HOUR))"
            })
    void watermarksAndWindowsAreSeen(String query) {
        assertThat(optimized(query).windowed()).isTrue();
    }

    @Test
    void aLookupJoinNamesItsTable() {
        assertThat(optimized("SELECT d.v FROM plain p JOIN dimension FOR SYSTEM_TIME AS OF p.arrival d ON p.k = d.k")
                        .lookupTables())
                .containsExactly("default_catalog.default_database.dimension");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT n FROM t                                                    | false | false
            SELECT n + RAND() FROM t                                           | true  | false
            SELECT n FROM t a WHERE EXISTS (SELECT 1 FROM t b WHERE b.n > a.n) | false | true
            """)
    void randomCallsAndCorrelationsShowInTheLogicalPlan(String query, boolean random, boolean correlated) {
        TableEnvironment planner = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
        planner.executeSql("CREATE TABLE t (n INT) WITH ('connector' = 'datagen')");

        PlanText plan = PlanText.of(List.of(planner.sqlQuery(query).getQueryOperation()));

        assertThat(plan.isRandom()).isEqualTo(random);
        assertThat(plan.isCorrelated()).isEqualTo(correlated);
    }
}
