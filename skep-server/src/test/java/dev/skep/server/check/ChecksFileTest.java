package dev.skep.server.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.ops.check.Check;
import dev.skep.ops.check.CheckPlan;
import dev.skep.sql.script.SourceText;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChecksFileTest {
    private static ChecksFile read(String text) {
        return new ChecksFile(new SourceText("checks.yaml", text), UnaryOperator.identity());
    }

    @Test
    void anEntryMayHoldSeveralChecksAndQueriesRunLessOften() {
        CheckPlan plan =
                read("\uFEFFfor: 1m\r\nignore: tmp.*\r\nchecks:\r\n- {table: 'ODS.`Clicks`', freshness: 5 min, unique: [a, b]}\r\n")
                        .plan();

        assertThat(Stream.<Check<?>>concat(plan.ofTables().stream(), plan.ofRows().stream())
                        .map(check -> List.of(check.name(), check.every(), check.sustain())))
                .containsExactly(
                        List.of("ods.clicks freshness", Duration.ZERO, Duration.ofMinutes(1)),
                        List.of("ods.clicks unique", Duration.ofMinutes(10), Duration.ZERO));
        assertThat(plan.ignored()).accepts("tmp.a").rejects("ods.tmp");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "checks: [{table: t, freshnes: 5m}]|Did you mean freshness?",
                "checks: [{table: t, freshness: 5}]|'5' is not a time",
                "checks: [{table: t, freshness: 5m, partition: latest}]|partition does not go with freshness",
                "checks: [{table: t}]|checks nothing",
                "checks: [{freshness: 5m}]|table needs a value",
                "checks: [{table: a.b.c, freshness: 5m}]|not a table's name",
                "checks: [{table: t, min-rows: 5}]|per needs a value",
                "checks: [{table: t, max-drop: 0.5, per: 1h}]|such as 50%",
                "checks: [{table: t, max-drop: 50%, per: 1h, ago: 30d}]|at most 7 days",
                "checks: [{table: t, latest-partition: {dt: YYYY-MM-DD}}]|the year of a week",
                "checks: [{table: t, latest-partition: {dt: yyyy-mm-dd}}]|m a minute",
                "checks: [{table: t, unique: []}]|empty",
                "checks: [{sql: SELECT 1}]|name needs a value",
                "checks: [{table: t, unique: a}, {table: t, unique: b}]|Give this one a name",
                "alerts: [{type: dingtalks, url: 'http://127.0.0.1'}]|Did you mean dingtalk?",
                "alerts: [{url: '${hook}'}]|no value",
                "alerts: [{url: 'hook?key=the-key'}]|begins with http"
            })
    void faultIsNamedWithItsLine(String text, String cause) {
        assertThatThrownBy(() -> read("# mine\n" + text).channels(UnaryOperator.identity()))
                .hasMessageContainingAll("checks.yaml:2: ", cause)
                .hasMessageNotContaining("the-key");
    }
}
