package dev.skep.ingest.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class KafkaCompactionTest {
    private static final long HOUR = Duration.ofHours(1).toMillis();

    private final KafkaCompaction upserts = new KafkaCompaction(24 * HOUR, false);
    private final KafkaPosition saved = KafkaPosition.of(new TopicPartition("t", 0), 5, KafkaPosition.NO_STOP)
            .surveyed(0)
            .caughtUp(HOUR);

    private static List<ConsumerRecord<String, String>> at(long offset, String value) {
        return List.of(new ConsumerRecord<>("t", 0, offset, "key", value));
    }

    @Test
    void onlyAGapThatIsMetAfterTheRetentionCanHideADelete() {
        KafkaPosition split = upserts.begin(saved, 2 * HOUR);

        assertThat(upserts.mayHaveMissedADelete(split, at(7, "row"), 8, 26 * HOUR))
                .isTrue();
        assertThat(upserts.mayHaveMissedADelete(split, at(5, "row"), 6, 26 * HOUR))
                .isFalse();
        assertThat(upserts.mayHaveMissedADelete(split, at(7, null), 8, 24 * HOUR))
                .isFalse();
    }

    @Test
    void aChangelogsTombstoneAfterAGapHasReplacedItsDelete() {
        KafkaCompaction changelog = new KafkaCompaction(24 * HOUR, true);
        KafkaPosition split = changelog.begin(saved, HOUR + 1);

        assertThat(changelog.mayHaveMissedADelete(split, at(6, null), 7, HOUR + 1))
                .isTrue();
        assertThat(changelog.mayHaveMissedADelete(split, at(5, null), 6, HOUR + 1))
                .isFalse();
    }

    @Test
    void aGapThatEndsAPollCountsForTheNextEvenAfterARestart() throws IOException {
        KafkaCompaction changelog = new KafkaCompaction(24 * HOUR, true);
        KafkaPosition split = changelog.begin(restored(saved.pastGap(6, Optional.empty())), HOUR + 1);

        assertThat(changelog.mayHaveMissedADelete(split, at(6, null), 7, HOUR + 1))
                .isTrue();
        assertThat(changelog.mayHaveMissedADelete(split.at(7, Optional.empty()), at(7, null), 8, HOUR + 1))
                .isFalse();
    }

    @Test
    void aDeleteThatWasCompactedBeforeTheJobBeganIsNoLoss() throws IOException {
        TopicPartition partition = saved.partition();
        MockConsumer<String, String> log = new MockConsumer<>("earliest");
        KafkaSurvey survey = new KafkaSurvey(log, List.of(saved), Map.of(partition, 11L));
        at(5, "row").forEach(log::addRecord);
        assertThat(survey.advance()).isTrue();
        List.of(at(8, null), at(9, "delete"), at(10, null)).forEach(one -> one.forEach(log::addRecord));
        assertThat(survey.advance()).isFalse();
        assertThat(survey.compactedBefore()).isEqualTo(Map.of(partition, 9L));

        KafkaCompaction changelog = new KafkaCompaction(24 * HOUR, true);
        KafkaPosition split = changelog.begin(restored(saved.surveyed(9)), 2 * HOUR);

        assertThat(changelog.mayHaveMissedADelete(split, at(8, null), 9, 2 * HOUR))
                .isFalse();
        assertThat(changelog.mayHaveMissedADelete(split, at(10, null), 11, 2 * HOUR))
                .isTrue();
    }

    private static KafkaPosition restored(KafkaPosition split) throws IOException {

        return KafkaPosition.fromBytes(split.toBytes());
    }

    @Test
    void aReaderThatStaysBehindIsAsOldAsTheEndThatItHasPassed() {
        KafkaPosition split = upserts.afterPoll(saved, 10, 2 * HOUR);
        assertThat(split.caughtUpAt()).isEqualTo(HOUR);

        assertThat(upserts.afterPoll(split.at(15, Optional.empty()), 10, 3 * HOUR)
                        .caughtUpAt())
                .isEqualTo(2 * HOUR);
    }

    @Test
    void theEarlierStoredFormsOfAPositionAreRead() throws IOException {
        String stored = """
                {"formatVersion":%d,"value":{"topic":"t","partition":0,"offset":5,"stop":-9223372036854775808,
                "topicId":"id","leaderEpoch":3,"skipped":2%s}}""";

        KafkaPosition first = KafkaPosition.fromBytes(stored.formatted(1, "").getBytes(UTF_8));
        KafkaPosition second = KafkaPosition.fromBytes(
                stored.formatted(2, ",\"caughtUpAt\":9,\"deleted\":true").getBytes(UTF_8));

        assertThat(List.of(first.offset(), first.skipped(), first.caughtUpAt(), first.deleted()))
                .containsExactly(5L, 2L, 0L, false);
        assertThat(List.of(second.offset(), second.caughtUpAt(), second.deleted()))
                .containsExactly(5L, 9L, true);
        assertThat(List.of(first.gaps(), second.gaps())).containsOnly(new KafkaPosition.Gaps(-1, 0));
    }
}
