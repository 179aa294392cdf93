package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Streams with a real backlog, which a function makes slow until the test deletes its brake. */
@Tag("long")
class TuningIT extends WithStreams {

    private static final String BOUNDS = """
            SET 'skep.tuning.max-parallelism' = '4';
            SET 'skep.tuning.window' = '20 s';
            """;
    private static final String COPY = BOUNDS + EVENTS + "INSERT INTO ${t} SELECT ${t}_f(id) FROM events;";

    private Path brake() {
        return directory.resolve("brake");
    }

    /** Each task of the function leaves a file with its number, and then runs the given statements. */
    private void createSlowFunction(String atStart) throws IOException {
        Files.createFile(brake());
        createFunction("""
                public void open(org.apache.flink.table.functions.FunctionContext context) throws Exception {
                    String task = context.getMetricGroup().getAllVariables().get("<subtask_index>");
                    new java.io.File("%s", "task" + task).createNewFile();
                    %s
                }
                public Integer eval(Integer id) throws Exception {
                    if (new java.io.File("%s").exists()) {
                        Thread.sleep(2);
                    }
                    return id;
                }""".formatted(directory, atStart, brake()));
    }

    @Test
    void aStreamThatIsBehindGrowsToItsPartitionsAndKeepsThatSizeThroughACrash() throws Exception {
        createTopic(2);
        send(300_000);
        createSlowFunction("");
        skep("run", script(COPY), "--detach").succeeds();

        eventually(() -> assertThat(listed(name).note()).contains("rescaled from 1 to 2", "the backlog in"));
        eventually(() -> assertThat(listed(name).note()).contains("not rescaled: no more than 2 tasks can read"));
        assertThat(log(name)).containsSubsequence("rescaled from 1 to 2", "/savepoint-", "stays at a parallelism of 2");

        Listed grown = listed(name);
        Files.delete(directory.resolve("task1"));
        kill("console");
        kill("flink");
        awaitAnotherJob(grown);
        Files.delete(brake());

        awaitEachRowOnce(name);
        assertThat(directory.resolve("task1")).exists();
        assertThat(directory.resolve("task2")).doesNotExist();
    }

    @Test
    void aSizeThatDoesNotStartIsTakenBackAndNotTriedAgain() throws Exception {
        createTopic(2);
        send(200_000);
        createSlowFunction("if (task.equals(\"1\")) throw new IllegalStateException(\"too many connections\");");
        skep("run", script(COPY), "--detach").succeeds();

        eventually(() -> assertThat(listed(name).note()).contains("rescaled back from 2 to 1", "JOB_FAILED"));
        eventually(() -> assertThat(listed(name).note()).contains("not rescaled: a larger size has been tried"));
        Files.delete(brake());

        awaitEachRowOnce(name);
        assertThat(log(name)).contains("too many connections").containsOnlyOnce("rescaled from 1 to 2");
    }

    @Test
    void aMaterializedTableWhoseAggregationIsTooSlowGrowsToItsBound() throws IOException {
        createSlowFunction("");
        sql("""
                CREATE TABLE ${t} (id INT, note STRING);
                CREATE TEMPORARY TABLE numbers (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '1000000',
                  'number-of-rows' = '200000', 'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '200000');
                INSERT INTO ${t} SELECT n, REPEAT('x', 200) FROM numbers""");
        String run = materialize(
                BOUNDS.replace("'4'", "'2'"),
                name + "_copy",
                "(PRIMARY KEY (id) NOT ENFORCED) FRESHNESS = INTERVAL '2' SECOND AS"
                        + " SELECT id, ${t}_f(CHAR_LENGTH(MAX(note))) AS n FROM ${t} GROUP BY id");

        eventually(() -> assertThat(listed(run).note()).contains("rescaled from 1 to 2", "had not caught up"));
        eventually(() -> assertThat(listed(run).note()).contains("not rescaled: its bound is a parallelism of 2"));
        Files.delete(brake());

        awaitEachRowOnce(name + "_copy", 200_000);
    }
}
