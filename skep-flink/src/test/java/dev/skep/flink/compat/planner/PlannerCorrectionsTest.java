package dev.skep.flink.compat.planner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.hiveql.compat.PlannerCorrections;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** It is in this module because the corrections need Flink's planner in its own class loader. */
class PlannerCorrectionsTest {
    /** A rule, a phase or a private field that the corrections miss gives a LinkageError with its name. */
    @ParameterizedTest
    @EnumSource(names = {"BATCH", "STREAMING"})
    void flinksOptimizerHasAllThatTheCorrectionsReplace(RuntimeExecutionMode mode) {
        Configuration settings = new Configuration().set(ExecutionOptions.RUNTIME_MODE, mode);
        TableEnvironment flink = PlannerCorrections.install(TableEnvironment.create(settings));

        assertThat(flink.explainSql("SELECT n FROM (VALUES (1), (2)) AS t (n) WHERE n > 1"))
                .contains("Optimized Execution Plan");
        assertThat(flink.getConfig().getPlannerConfig().getClass().getSimpleName())
                .isEqualTo("CorrectedPrograms");
    }
}
