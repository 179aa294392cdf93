package dev.skep.ingest.dirty;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.flink.data.Excerpts;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.jspecify.annotations.Nullable;

/**
 * A record that cannot be a row. It poses as one on its way through the connector, which so moves its saved position
 * past it, and {@link CheckedSource} takes it out again.
 */
public final class DirtyRecord extends JoinedRowData {
    private static final int EXCERPT_LENGTH = 200;
    private static final int REASON_LENGTH = 1000;

    /** Where a record was read. */
    public sealed interface Place {}

    public record InTopic(String topic, int partition, long offset) implements Place {
        @Override
        public String toString() {
            return "offset " + offset + " of partition " + partition + " of the topic " + topic;
        }
    }

    public record InFile(String path, long line) implements Place {
        @Override
        public String toString() {
            return "line " + line + " of " + path;
        }
    }

    private final Place place;
    private final byte @Nullable [] key;
    private final byte @Nullable [] value;
    private final String reason;

    public DirtyRecord(Place place, byte @Nullable [] key, byte @Nullable [] value, String reason) {
        this.place = place;
        this.key = key;
        this.value = value;
        this.reason = Excerpts.of(reason, REASON_LENGTH);
    }

    /** Other formats wrap their reason in an exception that only repeats the record. */
    public static String reasonOf(Exception failure) {
        if (failure instanceof BadRecordException) {
            return String.valueOf(failure.getMessage());
        }
        Throwable root = Objects.requireNonNullElse(ExceptionUtils.getRootCause(failure), failure);
        return root.getClass().getSimpleName() + (root.getMessage() == null ? "" : ": " + root.getMessage());
    }

    /** In the columns of {@link DeadLetterTable}. */
    public RowData asDeadLetter(String sourceTable) {
        InTopic topic = place instanceof InTopic known ? known : null;
        InFile file = place instanceof InFile known ? known : null;
        return GenericRowData.of(
                StringData.fromString(sourceTable),
                topic == null ? null : StringData.fromString(topic.topic()),
                topic == null ? null : topic.partition(),
                topic == null ? null : topic.offset(),
                file == null ? null : StringData.fromString(file.path()),
                file == null ? null : file.line(),
                key,
                value,
                StringData.fromString(reason),
                TimestampData.fromEpochMillis(System.currentTimeMillis()));
    }

    SkepException asFailure(String sourceTable) {
        return new SkepException(
                        ErrorCode.DIRTY_RECORD,
                        "a record does not fit the table " + sourceTable,
                        "Where:  " + Excerpts.of(place.toString(), REASON_LENGTH),
                        "Reason: " + reason,
                        "Record: "
                                + (value == null
                                        ? "(no value)"
                                        : Excerpts.of(new String(value, StandardCharsets.UTF_8), EXCERPT_LENGTH)))
                .withAdvice(
                        "To set such records aside and go on, add '" + DeadLetterTable.OPTION
                                + "'='db.name' to the table's options and give the command again.",
                        "If the table is stored in a catalog, do that with a new ALTER TABLE statement.");
    }

    @Override
    public String toString() {
        return place + ": " + reason;
    }
}
