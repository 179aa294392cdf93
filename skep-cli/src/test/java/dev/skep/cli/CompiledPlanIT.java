package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A plan that is read from a file does not tell its sink whether the query updates. */
@Tag("long")
class CompiledPlanIT extends WithHome {

    private List<String> rowsAfter(String declarations, String query) throws IOException {
        sql("""
                CREATE TABLE ${t} (id INT PRIMARY KEY NOT ENFORCED, a INT, v INT) TBLPROPERTIES ('sink.version-column' = 'v');
                INSERT INTO ${t} VALUES (1, 0, 9)""");
        String plan = "COMPILE PLAN '%1$s' FOR INSERT INTO ${t} %2$s; EXECUTE PLAN '%1$s'";
        skep("run", script(declarations + plan.formatted(directory.resolve("plan.json"), query)))
                .succeeds();
        return sql("SELECT * FROM ${t}");
    }

    @Test
    void aRankingWinsOverVersions() throws IOException {
        assertThat(rowsAfter("", """
                SELECT id, a, v FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY a DESC) n
                FROM (VALUES (1, 1, 9), (1, 2, 3), (2, 1, 1)) log (id, a, v)) WHERE n = 1""")).containsExactlyInAnyOrder("1\t2\t3", "2\t1\t1");
    }

    @Test
    void aChangelogThatOnlyLendsColumnsLeavesVersionsInForce() throws IOException {
        Files.writeString(directory.resolve("dim.json"), """
                {"op": "c", "before": null, "after": {"id": 1, "a": 7}}
                {"op": "c", "before": null, "after": {"id": 2, "a": 8}}
                """);
        Files.writeString(directory.resolve("log.csv"), "1\n2\n");

        assertThat(rowsAfter("""
                CREATE TEMPORARY TABLE dim (id INT PRIMARY KEY NOT ENFORCED, a INT, t AS TO_TIMESTAMP_LTZ(id, 3), WATERMARK FOR t AS t)
                WITH ('connector' = 'filesystem', 'format' = 'debezium-json', 'path' = 'dim.json');
                CREATE TEMPORARY TABLE log (v INT, t AS TO_TIMESTAMP_LTZ(v, 3), WATERMARK FOR t AS t)
                WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = 'log.csv');
                """, """
                SELECT k.id, j.a, j.v FROM (SELECT dim.a, log.v FROM log JOIN dim FOR SYSTEM_TIME AS OF log.t ON log.v = dim.id) j
                JOIN (VALUES (1), (2)) k (id) ON j.v = k.id""")).containsExactlyInAnyOrder("1\t0\t9", "2\t8\t2");
    }
}
