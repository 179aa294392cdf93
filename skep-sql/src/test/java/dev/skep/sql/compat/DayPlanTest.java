package dev.skep.sql.compat;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.table.TableName;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The plans are Flink's, without the terms that do not matter here. */
class DayPlanTest {
    private static boolean keepsToTheDay(String plan) {
        return new DayPlan("== Optimized Physical Plan ==\n" + plan, Map.of("dt", "2024-05-02"))
                .keepsToTheDayOf(new TableName("db", "s"), List.of("db.s", "db.cities"));
    }

    @Test
    void aJoinKeepsToTheDayIfEachScanOfTheSourceDoes() {
        String plan = """
                SortAggregate(isMerge=[false], groupBy=[dt], select=[dt, SUM(amount) AS total])
                +- NestedLoopJoin(joinType=[LeftOuterJoin], where=[=(u, u0)])
                   :- Calc(select=[u], where=[=(dt, '2024-05-02')])
                   :  +- TableSourceScan(table=[[hive, db, s, project=[u, dt]]], fields=[u, dt])
                   +- Exchange(distribution=[broadcast])
                      +- Calc(select=[u, amount], where=[%s])
                         +- TableSourceScan(table=[[hive, db, %s]], fields=[u, amount, dt])
                """;

        assertThat(keepsToTheDay(plan.formatted("=(dt, '2024-05-02')", "s"))).isTrue();
        assertThat(keepsToTheDay(plan.formatted("=(FROM_UNIXTIME(/(ms, 1000), 'yyyy-MM-dd'), '2024-05-02')", "s")))
                .isTrue();
        assertThat(keepsToTheDay(plan.formatted("=(next_day(dt), '2024-05-02')", "s")))
                .isFalse();
        assertThat(keepsToTheDay(plan.formatted(">(u, 0)", "cities"))).isTrue();
        assertThat(keepsToTheDay(plan.formatted(">(u, 0)", "s_timed"))).isFalse();
        assertThat(keepsToTheDay(plan.formatted("AND(=(u, 1), <=(dt, '2024-05-02'))", "s")))
                .isFalse();
        assertThat(keepsToTheDay(plan.formatted("=(+(dt, 86400000:INTERVAL DAY TO SECOND), 2024-05-02)", "s")))
                .isFalse();
    }

    @Test
    void aRankingKeepsToTheDayIfItIsByDay() {
        String plan = """
                Calc(select=[u, w$o5 AS place], where=[AND(<(w$o5, 3), =($f3, '2024-05-02'))])
                +- OverAggregate(partitionBy=[%s], orderBy=[dt ASC], window#0=[ROW_NUMBER(*) AS w$o5])
                   +- Exchange(distribution=[single])
                      +- TableSourceScan(table=[[hive, db, s]], fields=[u, dt])
                """;

        assertThat(keepsToTheDay(plan.formatted("u, dt"))).isTrue();
        assertThat(keepsToTheDay(plan.formatted("u"))).isFalse();
    }

    @Test
    void aWindowKeepsToTheDayIfItIsNoLonger() {
        String plan = """
                Calc(select=[window_start], where=[=(DATE_FORMAT(window_start, 'yyyy-MM-dd'), '2024-05-02')])
                +- WindowTableFunction(window=[%s])
                   +- Calc(select=[CAST(ts AS TIMESTAMP(3)) AS at_time])
                      +- TableSourceScan(table=[[hive, db, s_timed, project=[ts]]], fields=[ts])
                """;

        assertThat(keepsToTheDay(plan.formatted("TUMBLE(time_col=[at_time], size=[1 d])")))
                .isTrue();
        assertThat(keepsToTheDay(plan.formatted("TUMBLE(time_col=[at_time], size=[7 d])")))
                .isFalse();
        assertThat(keepsToTheDay(plan.formatted("HOP(time_col=[at_time], size=[2 h], slide=[1 h])")))
                .isFalse();
    }
}
