package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.testing.TestHive;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class EmbeddedHiveServerIT extends WithHome {
    private static final int CLIENTS = 4;
    private static final int PARTITIONS = 20;
    private static final int ROWS = 200_000;

    /** A task learns its rows' partition from state that Hive keeps once for the whole JVM. */
    @Test
    void clientsThatQueryAtOnceGetEachRowWithItsOwnPartition() throws InterruptedException, ExecutionException {
        launch("up", "--hiveserver2").succeeds();
        int port = Integer.parseInt(addressOf("hiveserver2").replaceAll(".*:", ""));
        sql("""
                CREATE TEMPORARY TABLE numbers (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '10000000',
                  'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '%d', 'number-of-rows' = '%d');
                CREATE EXTERNAL TABLE ${t} (n INT) PARTITIONED BY (p INT) STORED AS TEXTFILE;
                INSERT INTO ${t} SELECT n, MOD(n, %d) FROM numbers
                """.formatted(ROWS, ROWS, PARTITIONS));
        String misplaced = "SELECT count(*), sum(if(n %% %d = p, 0, 1)) FROM %s".formatted(PARTITIONS, name);
        List<Callable<List<String>>> visits = Stream.of(
                        "USE default",
                        "SET tez.queue.name=etl",
                        "SET tez.job.name=nightly",
                        "SET hive.execution.engine=mr")
                .<Callable<List<String>>>map(first -> () -> TestHive.queryAt(port, first, misplaced))
                .flatMap(visit -> Collections.nCopies(CLIENTS, visit).stream())
                .toList();
        // A query that fails must give up its turn.
        assertThatThrownBy(() -> TestHive.queryAt(port, "SELECT assert_true(n < 0) FROM " + name))
                .hasMessageContaining("ASSERT_TRUE");

        ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
        try {
            for (Future<List<String>> answer : clients.invokeAll(visits)) {
                assertThat(answer.get()).containsExactly(ROWS + "\t0");
            }
        } finally {
            clients.shutdownNow();
        }
    }
}
