package dev.skep.ops.alert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.skep.ops.history.HistoryDatabase;
import dev.skep.testing.Receiver;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NoticeSenderTest {
    private Receiver receiver;
    private HistoryDatabase history;
    private Instant now = Instant.ofEpochSecond(1_700_000_000);

    private final Clock clock = new Clock() {
        @Override
        public Instant instant() {
            return now;
        }

        @Override
        public ZoneId getZone() {
            return ZoneOffset.UTC;
        }

        @Override
        public Clock withZone(ZoneId zone) {
            return this;
        }
    };

    @BeforeEach
    void open(@TempDir Path directory) throws IOException {
        receiver = new Receiver();
        history = new HistoryDatabase(directory.resolve("history.db"));
    }

    @AfterEach
    void close() {
        receiver.close();
        history.close();
    }

    private NoticeSender sender(Channel.Type type, String secret, List<String> messages) {
        Channel channel = new Channel(type, URI.create(receiver.url()), secret, "[Skep]");
        history.inTransaction(() -> IntStream.range(0, messages.size())
                .forEach(i -> history.put(
                        NoticeSender.outbox(channel),
                        "n" + i,
                        new Notice("n" + i, true, "c" + i, "k", "s", messages.get(i), 0))));
        return new NoticeSender(channel, history, clock);
    }

    private void deliverFor(NoticeSender sender, int seconds) throws InterruptedException {
        for (int tick = 0; tick < 4 * seconds; tick++) {
            sender.deliver();
            now = now.plusMillis(250);
        }
    }

    private JsonNode body(int request) throws IOException {
        return new ObjectMapper().readTree(receiver.requests().get(request).body());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "WECOM|/text/content|/msgtype|text|＜!all＞ & \"北京\"",
                "DINGTALK|/text/content|/msgtype|text|＜!all＞ & \"北京\"",
                "FEISHU|/content/text|/msg_type|text|＜!all＞ & \"北京\"",
                "SLACK|/text|/mrkdwn|false|&lt;!all&gt; &amp; \"北京\"",
                "WEBHOOK|/text|/alerts/0/status|firing|<!all> & \"北京\""
            })
    void eachChatGetsItsFormAndValuesStayText(Channel.Type type, String place, String field, String value, String text)
            throws Exception {
        deliverFor(sender(type, "", List.of("<!all> &\n\"北京\"")), 10);

        assertThat(receiver.requests()).hasSize(1);
        assertThat(body(0).at(place).asText()).isEqualTo("[Skep] FIRING c0: " + text);
        assertThat(body(0).at(field).asText()).isEqualTo(value);
    }

    @ParameterizedTest
    @CsvSource({"WECOM,2048,20", "DINGTALK,20000,20", "FEISHU,20000,100", "SLACK,4000,60"})
    void stormStaysWithinSizeAndRateAndLosesNothing(Channel.Type type, int bytes, int aMinute) throws Exception {
        Random random = new Random(10);
        List<String> pieces = List.of("仓", "<", "\"", "😀", "a");
        NoticeSender sender = sender(
                type,
                "",
                IntStream.range(0, 120)
                        .mapToObj(i -> pieces.get(i % pieces.size()).repeat(random.nextInt(1500)))
                        .toList());

        deliverFor(sender, 60);
        assertThat(receiver.requests()).hasSizeLessThanOrEqualTo(aMinute);
        deliverFor(sender, 400);

        assertThat(receiver.requests())
                .allMatch(request -> request.body().getBytes(StandardCharsets.UTF_8).length <= bytes);
        assertThat(receiver.requests().stream()
                        .flatMap(request -> Pattern.compile("FIRING c(\\d+)")
                                .matcher(request.body())
                                .results())
                        .map(match -> Integer.valueOf(match.group(1))))
                .containsExactlyElementsOf(IntStream.range(0, 120).boxed().toList());
    }

    /** The signatures are those that openssl gives. */
    @Test
    void robotsGetTheirSignatures() throws Exception {
        sender(Channel.Type.DINGTALK, "SEC1", List.of("m")).deliver();
        sender(Channel.Type.FEISHU, "SEC1", List.of("m")).deliver();

        assertThat(receiver.requests().get(0).address().getQuery())
                .isEqualTo("key=the-key&timestamp=1700000000000&sign=ukR4+WoOOBTGaOauYqugxVrMSFyr92q4hPxJxuOkiio=");
        assertThat(body(1).path("timestamp").asText()).isEqualTo("1700000000");
        assertThat(body(1).path("sign").asText()).isEqualTo("s3Va4ru9IQUY6HTJcYx7OEVyXl0V0S/y32v4ZbfOHCI=");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"500|down|3", "200|{\"errcode\":45009}|3", "200|<html>|3", "429|later|1"})
    void refusedMessageIsTriedAgainEverMoreSlowly(int status, String answer, int tries) throws Exception {
        receiver.answer(status, answer);
        NoticeSender sender = sender(Channel.Type.WECOM, "", List.of("m"));

        deliverFor(sender, 30);
        assertThat(receiver.requests()).hasSize(tries);
        assertThat(sender.trouble().orElseThrow()).contains(answer);

        receiver.answer(200, "{\"errcode\":0}");
        deliverFor(sender, 700);
        assertThat(receiver.requests()).hasSize(tries + 1);
        assertThat(sender.trouble()).isEmpty();
        assertThat(sender.channel().toString()).doesNotContain("the-key");
    }

    @Test
    void newsOfABrokenHistoryArrivesOnceWithoutIt() throws Exception {
        NoticeSender sender = sender(Channel.Type.WEBHOOK, "", List.of());
        history.close();

        sender.sendUnsaved(new Notice("id", true, "the history", "monitor", "", "it is full", 0));
        for (int second = 0; second < 3; second++, now = now.plusSeconds(2)) {
            assertThatThrownBy(sender::deliver).hasMessageContaining("cannot keep results");
        }

        assertThat(receiver.requests()).singleElement().asString().contains("it is full");
    }
}
