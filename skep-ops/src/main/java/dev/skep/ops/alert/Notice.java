package dev.skep.ops.alert;

import dev.skep.ops.history.RecordType;
import java.time.Duration;

/**
 * That a check has begun to fail, or has ceased to.
 *
 * @param id the same each time that this notice is sent
 */
public record Notice(String id, boolean firing, String check, String kind, String subject, String message, long time) {
    public static final RecordType<Notice> KEPT = new RecordType<>("notices", Notice.class, Duration.ofDays(30));
}
