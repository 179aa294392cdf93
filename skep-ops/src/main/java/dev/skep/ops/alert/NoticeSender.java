package dev.skep.ops.alert;

import dev.skep.ops.history.HistoryDatabase;
import dev.skep.ops.history.RecordType;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * Delivers one channel's notices in order. A notice leaves the outbox only once the channel has accepted it, so a
 * lost reply repeats it.
 */
public final class NoticeSender {
    private static final Duration TIMEOUT = Duration.ofSeconds(15);
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(TIMEOUT)
            .build();
    private final Channel channel;
    private final HistoryDatabase history;
    private final Clock clock;
    private final List<Notice> unsaved = new CopyOnWriteArrayList<>();

    /** The ids of the delivered notices that could not be removed from the outbox, because the database failed. */
    private final Set<String> delivered = new HashSet<>();

    private Instant next = Instant.MIN;
    private int failures;
    private volatile Optional<String> trouble = Optional.empty();

    public NoticeSender(Channel channel, HistoryDatabase history, Clock clock) {
        this.channel = channel;
        this.history = history;
        this.clock = clock;
    }

    static RecordType<Notice> outbox(Channel channel) {
        return new RecordType<>("outbox of " + channel.key(), Notice.class, Duration.ofDays(1));
    }

    public Channel channel() {
        return channel;
    }

    /** Why the notices that are waiting have not been delivered. */
    public Optional<String> trouble() {
        return trouble;
    }

    /** Queues a notice in memory only. It is for the alert that the database cannot be written. */
    public void sendUnsaved(Notice notice) {
        unsaved.add(notice);
    }

    /** Sends one message, if one is due. */
    public void deliver() throws InterruptedException {
        if (clock.instant().isBefore(next)) {
            return;
        }
        List<Notice> waiting = unsaved.isEmpty()
                ? history.all(outbox(channel)).stream()
                        .filter(notice -> !delivered.contains(notice.id()))
                        .toList()
                : List.copyOf(unsaved);
        if (waiting.isEmpty()) {
            return;
        }
        Channel.Message message = channel.message(waiting, clock.instant());
        HttpRequest request = HttpRequest.newBuilder(message.url())
                .timeout(TIMEOUT)
                .header("Content-Type", "application/json; charset=utf-8")
                .POST(HttpRequest.BodyPublishers.ofString(message.body()))
                .build();
        try {
            HttpResponse<String> reply = http.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                    .get(2 * TIMEOUT.toSeconds(), TimeUnit.SECONDS);
            if (channel.accepted(reply.statusCode(), reply.body())) {
                failures = 0;
                trouble = Optional.empty();
                next = clock.instant().plus(channel.pause());
                unsaved.removeAll(message.notices());
                message.notices().forEach(notice -> delivered.add(notice.id()));
                history.inTransaction(() -> delivered.forEach(id -> history.remove(outbox(channel), id)));
                delivered.clear();
            } else {
                failed(
                        "it answers %d %.200s".formatted(reply.statusCode(), reply.body()),
                        NumberUtils.toInt(
                                reply.headers().firstValue("Retry-After").orElse("")));
            }
        } catch (ExecutionException | TimeoutException e) {
            failed("no answer: " + ExceptionUtils.getRootCauseMessage(e), 0);
        }
    }

    private void failed(String why, int askedSeconds) {
        trouble = Optional.of(why.replace(
                        channel.url().getRawPath().length() > 1
                                ? channel.url().getRawPath()
                                : channel.url().toString(),
                        "")
                .strip());
        Duration pause =
                Collections.min(List.of(channel.pause().multipliedBy(1L << Math.min(++failures, 10)), LONGEST_PAUSE));
        next = clock.instant().plus(Collections.max(List.of(pause, Duration.ofSeconds(Math.min(askedSeconds, 3600)))));
    }
}
