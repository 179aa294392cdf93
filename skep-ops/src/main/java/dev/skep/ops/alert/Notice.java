package dev.skep.ops.alert;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.ops.history.RecordType;
import java.time.Duration;

/**
 * A message that a check has begun to fail, or passes again.
 *
 * @param id the same each time that this notice is sent
 */
public record Notice(
        @JsonProperty("id") String id,
        @JsonProperty("firing") boolean firing,
        @JsonProperty("check") String check,
        @JsonProperty("kind") String kind,
        @JsonProperty("subject") String subject,
        @JsonProperty("message") String message,
        @JsonProperty("time") long time) {
    public static final RecordType<Notice> KEPT = new RecordType<>("notices", Notice.class, Duration.ofDays(30));
}
