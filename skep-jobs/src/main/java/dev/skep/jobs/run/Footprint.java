package dev.skep.jobs.run;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.flink.input.Resource;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a statement's inputs and targets were like when it began. Later changes by the run itself count as part of that.
 *
 * @param statement the key that the statement had then
 * @param targets the Hive tables that it writes, which tell whether a job that did not finish has committed to any
 * @param recordedAt only for a record of format 1, which has no versions: when it was last written, in epoch milliseconds
 */
public record Footprint(
        @JsonProperty("statement") String statement,
        @JsonProperty("inputs") List<Seen> inputs,
        @JsonProperty("targets") List<Seen> targets,
        @JsonProperty("recordedAt") @Nullable Long recordedAt) {
    public static final Footprint NONE = new Footprint("", List.of(), List.of(), null);

    /** @param version null if it could not be told */
    public record Seen(
            @JsonProperty("resource") Resource resource,
            @JsonProperty("version") @Nullable String version) {}

    public Optional<Instant> withoutVersionsSince() {
        return Optional.ofNullable(recordedAt).map(Instant::ofEpochMilli);
    }

    public List<Resource> resources() {
        return inputs.stream().map(Seen::resource).toList();
    }

    /** Whether the input is known to have had that version. */
    public boolean has(Resource resource, Optional<String> version) {
        return version.isPresent() && inputs.contains(new Seen(resource, version.get()));
    }

    public Footprint withInputs(List<Seen> newer) {
        return new Footprint(statement, newer, targets, null);
    }
}
