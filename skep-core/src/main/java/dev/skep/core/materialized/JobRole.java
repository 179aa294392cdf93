package dev.skep.core.materialized;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.StoredForm;
import dev.skep.core.layout.IdSnapshot;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The part that a job plays for a materialized table. It reaches the job's sources and sink as one of its options.
 *
 * @param stream set for the job that keeps the table current
 * @param refreshes the job's commit fails if its partitions were written to meanwhile
 * @param asOf the tables that are read as they were at these write ids
 */
public record JobRole(
        @JsonProperty("stream") @Nullable Streaming stream,
        @JsonProperty("refreshes") boolean refreshes,
        @JsonProperty("asOf") Map<String, IdSnapshot> asOf)
        implements Serializable {
    public static final String OPTION = "skep.internal.role";
    public static final JobRole NONE = new JobRole(null, false, Map.of());

    private static final StoredForm<JobRole> FORM = new StoredForm<>("the job's role", JobRole.class, 1);

    /** A stream that does not retract has no key to find its rows by, so its sources may only gain rows. */
    public record Streaming(
            @JsonProperty("definition") String definition,
            @JsonProperty("progressDirectory") String progressDirectory,
            @JsonProperty("retracts") boolean retracts,
            @JsonProperty("pollMillis") long pollMillis)
            implements Serializable {}

    public static JobRole parse(String text) {
        return FORM.fromText(text);
    }

    public String toText() {
        return FORM.toText(this);
    }
}
