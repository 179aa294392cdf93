package dev.skep.core.layout;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a snapshot saw in a partition. It shows later whether those changes are all still there, which write ids
 * cannot: dropping a partition takes none, nor does TRUNCATE on Hive 3.
 *
 * @param incarnation tells the partition from a later one of the same name
 */
public record PartitionFootprint(
        @JsonProperty("incarnation") String incarnation,
        @JsonProperty("originals") boolean originals,
        @JsonProperty("directories") List<String> directories) {
    public static PartitionFootprint of(String incarnation, PartitionListing listing) {
        return new PartitionFootprint(
                incarnation,
                listing.readsOriginals(),
                listing.chosen().stream().map(AcidDirectory::name).toList());
    }

    public PartitionFootprint with(AcidDirectory added) {
        return new PartitionFootprint(
                incarnation,
                originals,
                Stream.concat(directories.stream(), Stream.of(added.name())).toList());
    }

    @JsonIgnore
    public boolean isEmpty() {
        return !originals && directories.isEmpty();
    }

    public boolean has(AcidDirectory directory) {
        return directories.contains(directory.name());
    }

    /** Whether the listing has chosen each of the directories, or a compacted copy. */
    public boolean isWholeIn(String currentIncarnation, PartitionListing listing) {
        List<AcidDirectory> chosen = listing.chosen();
        List<AcidDirectory> copies = chosen.stream()
                .filter(directory -> listing.isCompacted(directory) && !has(directory))
                .toList();
        boolean hasOriginals =
                listing.readsOriginals() || copies.stream().anyMatch(copy -> copy.kind() == AcidDirectory.Kind.BASE);
        return isEmpty()
                || (incarnation.equals(currentIncarnation)
                        && (!originals || hasOriginals)
                        && directories.stream()
                                .flatMap(name -> AcidDirectory.parse(name).stream())
                                .allMatch(seen ->
                                        chosen.contains(seen) || copies.stream().anyMatch(copy -> copy.covers(seen))));
    }
}
