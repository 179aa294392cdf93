package dev.skep.ops.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.table.HiveTable;
import dev.skep.core.table.TableName;
import dev.skep.ops.survey.Accuracy;
import dev.skep.ops.survey.CompactionBacklog;
import dev.skep.ops.survey.JobReading;
import dev.skep.ops.survey.PartitionTimeline;
import dev.skep.ops.survey.TableReading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RulesTest {
    private static final long MINUTE = 60_000;

    /** Each pair is a minute, and the rows written by then. */
    private static RuleOutcome judge(TableRule rule, long... pairs) {
        return judgeWrittenAt(0, rule, pairs);
    }

    private static RuleOutcome judgeWrittenAt(long minute, TableRule rule, long... pairs) {
        List<TableReading.Sample> series = IntStream.range(0, pairs.length / 2)
                .mapToObj(i -> new TableReading.Sample(pairs[2 * i] * MINUTE, 0, 0, 0, 0, pairs[2 * i + 1]))
                .toList();
        return rule.judge(new TableRule.Facts() {
            @Override
            public TableReading reading() {
                return new TableReading(
                        new TableName("d", "t"),
                        series.get(series.size() - 1).time(),
                        HiveTable.Kind.PLAIN,
                        false,
                        0,
                        List.of(),
                        TableReading.Older.NONE,
                        Accuracy.EXACT,
                        minute * MINUTE,
                        0,
                        List.of());
            }

            @Override
            public List<TableReading.Sample> series(long from) {
                return series;
            }

            @Override
            public List<TableReading.Part> partsWith(Map<String, String> values) {
                return List.of();
            }

            @Override
            public CompactionBacklog backlog() {
                return new CompactionBacklog(List.of(), 0);
            }
        });
    }

    @Test
    void rateComesFromTheReadingsAroundItsWindow() {
        TableRule floor = TableRule.minRows(100, Duration.ofMinutes(10));

        assertThat(judge(floor, 5, 0, 10, 9000).status()).isEqualTo(CheckResult.Status.WAITING);
        assertThat(judge(floor, 0, 0, 60, 600))
                .isEqualTo(new RuleOutcome(CheckResult.Status.PASS, "100 rows in the last 10 min; the floor is 100"));
        assertThat(judgeWrittenAt(10, floor, 0, 0, 60, 60_000).message()).startsWith("0 rows");
        assertThat(judge(floor, 0, 0, 50, 9000, 60, 9099).status()).isEqualTo(CheckResult.Status.FAIL);
    }

    @Test
    void dropIsMeasuredAgainstTheSameWindowEarlier() {
        TableRule drop = TableRule.maxDrop(50, Duration.ofMinutes(10), Duration.ofMinutes(60));

        assertThat(judge(drop, 0, 0, 10, 1000, 60, 1000, 70, 1500).status()).isEqualTo(CheckResult.Status.PASS);
        assertThat(judge(drop, 0, 0, 10, 1000, 60, 1000, 70, 1499))
                .isEqualTo(new RuleOutcome(
                        CheckResult.Status.FAIL, "499 rows in the last 10 min, against 1,000 60 min before"));
    }

    @Test
    void newestPartitionGoesByItsTimeWhateverComesFirst() {
        List<String> newestFirst = Stream.of(
                        "z/dt=2024-05-21/hr=10",
                        "a/dt=2024-05-21/hr=10",
                        "z/dt=2024-05-21/hr=9",
                        "z/dt=2024-05-20/hr=23",
                        "z/dt=unknown/hr=23",
                        "z/dt=__HIVE_DEFAULT_PARTITION__/hr=23",
                        "z/dt=9999-12-31/hr=23")
                .map(name -> "city=" + name)
                .toList();
        Random random = new Random(10);
        for (int round = 0; round < 20; round++) {
            List<String> names = new ArrayList<>(newestFirst);
            Collections.shuffle(names, random);
            assertThat(new PartitionTimeline(names).newestFirst()).isEqualTo(newestFirst);
            assertThat(new PartitionTimeline(names).latest()).isEqualTo(newestFirst.subList(0, 2));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "100000,false,80,PASS",
        "100000,false,91,FAIL",
        "10,false,600,PASS",
        "10,false,1900,FAIL",
        "0,false,5,WAITING",
        "0,false,3600,FAIL",
        "100000,true,3000,"
    })
    void sourceHasStoppedOnceItsSilenceIsUnusualForIt(
            long rows, boolean hive, long idleSeconds, CheckResult.Status status) {
        long now = 100 * MINUTE;
        long since = rows == 0 ? now - idleSeconds * 1000 : now - 60 * MINUTE;
        JobReading job = new JobReading(
                "j",
                "j",
                "id",
                "INSERT",
                "running",
                "",
                now,
                new JobReading.Activity(
                        since,
                        null,
                        List.of(new JobReading.Source("s", hive, rows, idleSeconds * 1000)),
                        List.of(),
                        0,
                        0),
                "",
                "");

        assertThat(JobChecks.of(List.of(job), CheckPlan.USUAL).results().stream()
                        .filter(result -> result.kind().equals("input"))
                        .map(CheckResult::status)
                        .findFirst())
                .isEqualTo(Optional.ofNullable(status));
    }
}
