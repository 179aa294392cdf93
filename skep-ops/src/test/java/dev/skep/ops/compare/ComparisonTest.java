package dev.skep.ops.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.core.materialized.JobRole;
import dev.skep.core.table.TableName;
import dev.skep.ops.sql.PartitionScope;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Compares the tables {@code hive.db.t} and {@code other}. Both have the columns id, name, amount and dt. */
class ComparisonTest {
    private static final ComparisonOptions BY_ID = new ComparisonOptions(List.of("id"), List.of(), BigDecimal.ZERO, 5);
    private static final ComparisonOptions WHOLE_ROWS = new ComparisonOptions(List.of(), List.of(), BigDecimal.ZERO, 5);

    private SqliteBatchSql sql;

    @BeforeEach
    void open() throws SQLException {
        sql = new SqliteBatchSql();
    }

    @AfterEach
    void close() throws SQLException {
        sql.close();
    }

    private void given(String own, String other) {
        sql.create("t", "id INT, name TEXT, amount DOUBLE, dt TEXT", own);
        sql.create("other", "id INT, name TEXT, amount DOUBLE, dt TEXT", other);
    }

    private Verdict verdict(ComparisonOptions rules) {
        return TablePair.compare(sql, new TableName("db", "t"), "other", PartitionScope.ALL, rules);
    }

    private Map<List<Object>, ComparisonResult> byDay(PartitionScope scope) {
        return new Comparison(
                        Comparison.Side.of(sql, "t", "SELECT * FROM t"),
                        Comparison.Side.of(sql, "other", "SELECT * FROM other"),
                        List.of("dt"),
                        BY_ID,
                        false)
                .run(sql, scope, JobRole.NONE);
    }

    private static List<Long> counts(ComparisonResult findings) {
        return List.of(findings.rows(), findings.missing(), findings.extra(), findings.different());
    }

    @Test
    void equalRowsAgreeEvenWithNullsAndRepeatedKeys() {
        given(
                "(1, 'a', 1, 'd'), (1, 'b', NULL, 'd'), (1, 'a', 1, 'd')",
                "(1, 'b', NULL, 'd'), (1, 'a', 1, 'd'), (1, 'a', 1, 'd')");

        Verdict verdict = verdict(BY_ID);

        assertThat(verdict.state()).isEqualTo(Verdict.State.EQUAL);
        assertThat(verdict.isFault()).isFalse();
        assertThat(counts(verdict.findings())).containsExactly(3L, 0L, 0L, 0L);
    }

    @Test
    void rowsOfOneKeyArePairedAndOnlyTheirDifferingColumnsShown() {
        given(
                "(1, 'a', 1, 'd'), (2, 'b', 2, 'd'), (3, 'own', 3, 'd')",
                "(1, 'A', 1, 'd'), (2, 'B', 9, 'd'), (4, 'theirs', 4, 'd'), (5, 'theirs', 5, 'd')");

        Verdict verdict = verdict(BY_ID);

        assertThat(verdict.isFault()).isTrue();
        assertThat(counts(verdict.findings())).containsExactly(3L, 2L, 1L, 2L);
        assertThat(verdict.findings().byColumn()).isEqualTo(Map.of("name", 2L, "amount", 1L));
        assertThat(verdict.findings().samples())
                .contains(new ComparisonResult.Sample(
                        "different", Map.of("id", 1), Map.of("name", "a"), Map.of("name", "A")))
                .filteredOn(sample -> !sample.kind().equals("different"))
                .extracting(sample -> sample.kind() + " " + sample.actual().get("id") + " "
                        + sample.expected().get("id"))
                .containsExactlyInAnyOrder("extra 3 null", "missing null 4", "missing null 5");
    }

    @Test
    void fewerSamplesLeaveTheCountsWhole() {
        given("(1, 'a', 1, 'd')", "(1, 'a', 1, 'd'), (2, 'b', 2, 'd'), (3, 'c', 3, 'd')");

        for (int samples = 0; samples < 2; samples++) {
            ComparisonResult findings = verdict(
                            new ComparisonOptions(List.of("id"), List.of(), BigDecimal.ZERO, samples))
                    .findings();

            assertThat(findings.missing()).isEqualTo(2);
            assertThat(findings.samples()).hasSize(samples);
        }
    }

    @Test
    void ignoredColumnsAndNumbersWithinTheToleranceAreNoDifference() {
        given("(1, 'a', 1.0, 'd'), (2, 'b', 2.0, 'd')", "(1, 'A', 1.25, 'd'), (2, 'B', 2.75, 'd')");

        ComparisonResult findings = verdict(
                        new ComparisonOptions(List.of("id"), List.of("name"), new BigDecimal("0.5"), 5))
                .findings();

        assertThat(counts(findings)).containsExactly(2L, 0L, 0L, 1L);
        assertThat(findings.byColumn()).isEqualTo(Map.of("amount", 1L));
    }

    @Test
    void aRowIsLookedForOnlyInItsOwnPartitionAndScope() {
        given("(1, 'a', 1, 'mon'), (2, 'b', 2, 'wed')", "(1, 'a', 1, 'tue')");

        Map<List<Object>, ComparisonResult> findings =
                byDay(new PartitionScope(List.of(Map.of("dt", new PartitionScope.Range("mon", "tue")))));

        assertThat(findings).containsOnlyKeys(List.of(List.of("mon"), List.of("tue")));
        assertThat(counts(findings.get(List.of("mon")))).containsExactly(1L, 0L, 1L, 0L);
        assertThat(counts(findings.get(List.of("tue")))).containsExactly(0L, 1L, 0L, 0L);
    }

    @Test
    void anEmptyStringIsNullOnlyInAPartitionKey() {
        given("(1, 'a', 1, NULL), (2, NULL, 2, NULL)", "(1, 'a', 1, ''), (2, '', 2, '')");

        assertThat(byDay(PartitionScope.ALL).values())
                .extracting(ComparisonResult::byColumn)
                .containsExactly(Map.of("name", 1L));
    }

    @Test
    void rulesThatDoNotFitTheTablesAreRefused() {
        sql.create("t", "id INT, name TEXT, note TEXT", "(1, '1', 'x')");
        sql.create("other", "id INT, name INT", "(1, 1)");

        assertThatThrownBy(() -> verdict(new ComparisonOptions(List.of(), List.of(), BigDecimal.ONE, 5)))
                .hasMessageContaining("--tolerance needs a --key");
        assertThatThrownBy(() -> verdict(new ComparisonOptions(List.of("id"), List.of("name"), BigDecimal.ZERO, 5)))
                .hasMessageContaining("other has no column 'note'");
        assertThatThrownBy(() -> verdict(new ComparisonOptions(List.of("id"), List.of("note"), BigDecimal.ZERO, 5)))
                .hasMessageContaining("cannot compare name");
        assertThatThrownBy(() -> verdict(
                        new ComparisonOptions(List.of("id"), List.of("name", "note", "nmae"), BigDecimal.ZERO, 5)))
                .hasMessageContaining("db.t has no column 'nmae'");
    }

    @Test
    void everyUnmatchedRowOfTwoRandomBagsIsCountedOnce() {
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            List<String> own = randomRows(random);
            List<String> other = randomRows(random);
            given(String.join(", ", own), String.join(", ", other));
            List<String> extra = new ArrayList<>(own);
            other.forEach(extra::remove);
            long missing = (long) other.size() - own.size() + extra.size();

            ComparisonResult whole = verdict(WHOLE_ROWS).findings();
            ComparisonResult keyed = verdict(BY_ID).findings();

            assertThat(counts(whole))
                    .as("%s against %s", own, other)
                    .containsExactly((long) own.size(), missing, (long) extra.size(), 0L);
            assertThat(List.of(keyed.missing() + keyed.different(), keyed.extra() + keyed.different()))
                    .as("%s against %s", own, other)
                    .containsExactly(missing, (long) extra.size());
            assertThat(keyed.agree()).isEqualTo(missing == 0 && extra.isEmpty());
        }
    }

    private static List<String> randomRows(Random random) {
        return random.ints(1 + random.nextInt(6), 0, 6)
                .mapToObj(n -> "(%d, %s, 1, 'd')".formatted(n / 2, n % 2 == 0 ? "NULL" : "'a'"))
                .toList();
    }
}
