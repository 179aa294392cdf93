package dev.skep.flink.compat.planner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.flink.compat.Plans;
import org.apache.flink.table.api.config.OptimizerConfigOptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Takes each path on which the planner's classes and methods are called by name. */
class CheckingPlannerConfigTest {
    private final Plans plans = new Plans(
            "CREATE TABLE texts (s STRING)",
            "CREATE TABLE narrow (s VARCHAR(3))",
            "CREATE TABLE keyed (s VARCHAR(3) PRIMARY KEY NOT ENFORCED)",
            "CREATE TABLE amounts (d DECIMAL(5, 2))");

    @BeforeEach
    void install() {
        CheckingPlannerConfig.install(plans.flink.getConfig());
    }

    private String planOf(String statement) {
        String explained = plans.flink.explainSql(statement);
        return explained.substring(explained.indexOf("== Optimized Execution Plan =="));
    }

    @Test
    void aValueIsCheckedBeforeThePlannersCast() {
        assertThat(planOf("INSERT INTO narrow SELECT s FROM texts"))
                .containsPattern("select=\\[CAST\\(.*FitsColumn.*\\(s, 'narrow.s', 'VARCHAR\\(3\\)', true\\)");
        assertThat(plans.flink
                        .compilePlanSql("INSERT INTO narrow SELECT s FROM texts")
                        .asJsonString())
                .contains("\"dev.skep.flink.narrowing.FitsColumn\"");
    }

    @Test
    void aKeyIsCheckedInAFilter() {
        assertThat(planOf("INSERT INTO keyed SELECT s FROM texts")).containsPattern("where=\\[.*FitsColumn");
    }

    @Test
    void aLiteralThatDoesNotFitIsRefused() {
        assertThatThrownBy(() -> planOf("INSERT INTO amounts SELECT 999.995 FROM texts"))
                .hasStackTraceContaining("'999.995' does not fit amounts.d");
    }

    @Test
    void castsThatTwoSinksShareAreRefused() {
        plans.flink
                .getConfig()
                .set(OptimizerConfigOptions.TABLE_OPTIMIZER_REUSE_OPTIMIZE_BLOCK_WITH_DIGEST_ENABLED, true);
        String insert = "INSERT INTO narrow SELECT s FROM texts; ";

        assertThatThrownBy(() -> planOf("EXECUTE STATEMENT SET BEGIN " + insert + insert + "END"))
                .hasStackTraceContaining("cannot check that the values for narrow fit");
    }

    @Test
    void aConstantIsFoldedUnlessItOverflows() {
        assertThat(planOf("SELECT 3 * 86400000 FROM texts")).contains("259200000");
        assertThat(planOf("SELECT 30 * 86400000 FROM texts")).contains("(30 * 86400000)");
    }
}
