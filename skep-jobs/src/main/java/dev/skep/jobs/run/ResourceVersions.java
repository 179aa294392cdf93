package dev.skep.jobs.run;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.flink.input.Resource;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The versions that a statement's inputs and targets had when the statement began. When the run itself changes an
 * input later, the new version replaces the recorded one.
 *
 * @param statement the key that the statement had then
 * @param targets the Hive tables that it writes, which tell whether a job that did not finish has committed to any
 * @param recordedAt only for a record of format 1, which has no versions: when it was last written, in epoch milliseconds
 */
public record ResourceVersions(
        @JsonProperty("statement") String statement,
        @JsonProperty("inputs") List<ResourceVersion> inputs,
        @JsonProperty("targets") List<ResourceVersion> targets,
        @JsonProperty("recordedAt") @Nullable Long recordedAt) {
    public static final ResourceVersions NONE = new ResourceVersions("", List.of(), List.of(), null);

    /** A resource with its version, which is null if it could not be determined. */
    public record ResourceVersion(
            @JsonProperty("resource") Resource resource,
            @JsonProperty("version") @Nullable String version) {}

    public Optional<Instant> withoutVersionsSince() {
        return Optional.ofNullable(recordedAt).map(Instant::ofEpochMilli);
    }

    public List<Resource> resources() {
        return inputs.stream().map(ResourceVersion::resource).toList();
    }

    /** Whether the input is known to have had that version. */
    public boolean has(Resource resource, Optional<String> version) {
        return version.isPresent() && inputs.contains(new ResourceVersion(resource, version.get()));
    }

    public ResourceVersions withInputs(List<ResourceVersion> newer) {
        return new ResourceVersions(statement, newer, targets, null);
    }
}
