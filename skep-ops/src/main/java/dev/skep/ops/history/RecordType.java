package dev.skep.ops.history;

import dev.skep.core.StoredForm;
import java.time.Duration;
import java.util.List;

/** One kind of record in the {@link HistoryDatabase}. A record that is not written again is deleted after the retention. */
public record RecordType<T>(String name, Class<T> type, Duration retention, List<StoredForm.Migration> migrations) {
    /** A week and a day, so that a rate can be compared with last week's. */
    public static final Duration USUAL = Duration.ofDays(8);

    public RecordType(String name, Class<T> type) {
        this(name, type, USUAL);
    }

    public RecordType(String name, Class<T> type, Duration retention) {
        this(name, type, retention, List.of());
    }

    StoredForm<T> form() {
        return new StoredForm<>("a kept record of " + name, type, 1 + migrations.size(), migrations);
    }
}
