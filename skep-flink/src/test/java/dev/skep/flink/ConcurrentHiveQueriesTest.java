package dev.skep.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;

/** Test classes run side by side, and share the Hive that judges them. */
@Tag("long")
class ConcurrentHiveQueriesTest {
    @OnBothHives
    void eachRowKeepsItsPartition(Session session) {
        session.numbers("numbers", 200_000, 10_000_000);
        session.sql(
                "CREATE EXTERNAL TABLE t (n INT) PARTITIONED BY (p INT) STORED AS TEXTFILE",
                "INSERT INTO t SELECT n, MOD(n, 20) FROM numbers");

        for (int round = 0; round < 3; round++) {
            List<CompletableFuture<List<String>>> answers = Stream.generate(() -> CompletableFuture.supplyAsync(
                            () -> session.inHive("SELECT count(*), sum(if(n % 20 = p, 0, 1)) FROM t"),
                            query -> new Thread(query).start()))
                    .limit(4)
                    .toList();

            assertThat(answers).map(CompletableFuture::join).containsOnly(List.of("200000\t0"));
        }
    }
}
