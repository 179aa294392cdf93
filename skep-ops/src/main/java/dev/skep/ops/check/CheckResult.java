package dev.skep.ops.check;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.ops.history.HistoryDatabase;
import dev.skep.ops.history.RecordType;
import java.time.Duration;
import java.util.Locale;

/**
 * What a check found.
 *
 * @param subject a table, a job, or empty
 */
public record CheckResult(
        @JsonProperty("check") String check,
        @JsonProperty("kind") String kind,
        @JsonProperty("subject") String subject,
        @JsonProperty("status") Status status,
        @JsonProperty("message") String message,
        @JsonProperty("time") long time) {
    public static final RecordType<CheckResult> KEPT =
            new RecordType<>("results", CheckResult.class, Duration.ofDays(30));

    /** The results of {@code skep check}, which no later round brings up to date. */
    public static final RecordType<CheckResult> ONE_OFF =
            new RecordType<>("one-off results", CheckResult.class, Duration.ofDays(2));

    /** Only FAIL and ERROR are faults. */
    public enum Status {
        @JsonProperty("PASS")
        PASS,
        @JsonProperty("FAIL")
        FAIL,
        /** The check could not run. */
        @JsonProperty("ERROR")
        ERROR,
        /** The check needs more history. */
        @JsonProperty("WAITING")
        WAITING;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public boolean faulty() {
        return status == Status.FAIL || status == Status.ERROR;
    }

    /** Saves this as the check's latest result. The check's series gets it only if the status has changed. */
    public void keepIn(HistoryDatabase history) {
        if (history.get(KEPT, check).filter(last -> last.status == status).isEmpty()) {
            history.append(KEPT, check, time, this);
        }
        history.put(KEPT, check, this);
    }
}
