package dev.skep.ops.alert;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.ops.check.Check;
import dev.skep.ops.check.CheckResult;
import dev.skep.ops.check.CheckRound;
import dev.skep.ops.history.HistoryDatabase;
import dev.skep.ops.history.RecordType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;

/**
 * Decides when a check's results become an alert, and when the alert ends. A check's state changes in the transaction
 * that queues its notices, so a restart neither repeats nor loses a notice.
 */
public final class Alerts {
    private static final RecordType<State> STATES = new RecordType<>("alerts", State.class, Duration.ofDays(365));

    private static final RecordType<String> CHANNELS = new RecordType<>("channels", String.class, Duration.ofDays(365));

    /**
     * The alert of one check.
     *
     * @param lane the name of the loop that runs the check
     * @param failingSince 0 while the check passes
     * @param told the status that has been announced, or PASS
     */
    record State(
            @JsonProperty("lane") String lane,
            @JsonProperty("last") CheckResult last,
            @JsonProperty("failingSince") long failingSince,
            @JsonProperty("told") CheckResult.Status told) {
        boolean fired() {
            return told != CheckResult.Status.PASS;
        }
    }

    private final HistoryDatabase history;
    private final List<Channel> channels;

    public Alerts(HistoryDatabase history, List<Channel> channels) {
        this.history = history;
        this.channels = channels;
        history.inTransaction(() -> channels.forEach(this::register));
    }

    /** Queues the alerts that are already firing for a channel that is new, or whose address has changed. */
    private void register(Channel channel) {
        if (history.get(CHANNELS, channel.key()).isEmpty()) {
            history.all(STATES).stream()
                    .filter(State::fired)
                    .map(state -> notice(
                            true,
                            state.last(),
                            messageOf(state.last()),
                            state.last().time()))
                    .forEach(notice -> history.put(NoticeSender.outbox(channel), notice.id(), notice));
        }
        history.put(CHANNELS, channel.key(), "");
    }

    public boolean isDue(Check<?> check, long now) {
        return check.every().isZero()
                || history.get(STATES, check.name())
                        .filter(state ->
                                now - state.last().time() < check.every().toMillis())
                        .isEmpty();
    }

    /** Saves the round's results, and returns those that have now become alerts. */
    public List<CheckResult> take(String lane, CheckRound round, long now) {
        List<CheckResult> fired = new ArrayList<>();
        history.inTransaction(() -> {
            Map<String, State> absent = new HashMap<>();
            history.all(STATES).stream()
                    .filter(state -> state.lane().equals(lane))
                    .forEach(state -> absent.put(state.last().check(), state));
            for (CheckRound.Entry entry : round.entries()) {
                CheckResult result = entry.result();
                State before = Objects.requireNonNullElse(
                        absent.remove(result.check()), new State(lane, result, 0, CheckResult.Status.PASS));
                State after = next(before, entry);
                result.keepIn(history);
                history.put(STATES, result.check(), after);
                if (after.told() != before.told()) {
                    announce(after.fired(), result, messageOf(result), now);
                    Optional.of(result).filter(any -> after.fired()).ifPresent(fired::add);
                }
            }
            absent.values().stream()
                    .filter(state -> !round.stillExists().test(state.last()))
                    .forEach(state -> {
                        history.remove(STATES, state.last().check());
                        history.remove(CheckResult.KEPT, state.last().check());
                        if (state.fired()) {
                            announce(
                                    false,
                                    state.last(),
                                    state.last().kind().equals("readable")
                                            ? "it can be read again"
                                            : "no longer checked",
                                    now);
                        }
                    });
        });
        return fired;
    }

    /** Only a pass resolves an alert. A FAIL after an ERROR is announced, but an ERROR after a FAIL is not. */
    private static State next(State before, CheckRound.Entry entry) {
        CheckResult result = entry.result();
        if (!result.faulty()) {
            return new State(
                    before.lane(),
                    result,
                    0,
                    result.status() == CheckResult.Status.WAITING ? before.told() : CheckResult.Status.PASS);
        }
        long since = before.failingSince() == 0 ? result.time() : before.failingSince();
        boolean announces = before.told() != CheckResult.Status.FAIL
                && result.time() - since >= entry.sustain().toMillis();
        return new State(before.lane(), result, since, announces ? result.status() : before.told());
    }

    private static String messageOf(CheckResult result) {
        return (result.status() == CheckResult.Status.ERROR ? "cannot be checked: " : "") + result.message();
    }

    private static Notice notice(boolean firing, CheckResult result, String message, long now) {
        return new Notice(
                UUID.randomUUID().toString(), firing, result.check(), result.kind(), result.subject(), message, now);
    }

    private void announce(boolean firing, CheckResult result, String message, long now) {
        Notice notice = notice(firing, result, message, now);
        history.append(Notice.KEPT, "", now, notice);
        channels.forEach(channel -> history.put(NoticeSender.outbox(channel), notice.id(), notice));
    }
}
