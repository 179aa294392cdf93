package dev.skep.flink.sink;

import dev.skep.flink.compat.plan.PlanStep;
import dev.skep.flink.source.ChangeSource;
import dev.skep.flink.source.LogSource;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.streaming.api.lineage.DatasetConfigFacet;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;

/**
 * What a source tells of itself. One in another jar does so in the facet {@code skep} of its lineage.
 *
 * @param name the same for each job that reads it, also on another server. Empty if it never gives a snapshot
 * @param beginsWithSnapshot without state, it gives the rows that are there, and no delete of those that were
 * @param originFields the fields that tell its tables apart, if one key can be in several of them
 */
record SourceFacts(String name, boolean updates, boolean beginsWithSnapshot, Set<Integer> originFields) {

    static Optional<SourceFacts> of(PlanStep step) {
        Object source = step.source().orElse(null);
        if (source instanceof ChangeSource changes) {
            return Optional.of(new SourceFacts("the changes of " + changes.table(), true, true, Set.of()));
        }
        if (source instanceof LogSource log) {
            String compacted = log.compactedLog();
            return Optional.of(new SourceFacts(compacted, log.updates(), !compacted.isEmpty(), Set.of()));
        }
        if (source instanceof LineageVertexProvider lineage) {
            for (LineageDataset dataset : lineage.getLineageVertex().datasets()) {
                if (dataset.facets().get("skep") instanceof DatasetConfigFacet facet) {
                    return Optional.of(of(facet.config()));
                }
            }
        }
        return Optional.empty();
    }

    private static SourceFacts of(Map<String, String> facts) {
        return new SourceFacts(
                facts.getOrDefault("name", ""),
                Boolean.parseBoolean(facts.get("updates")),
                Boolean.parseBoolean(facts.get("begins-with-snapshot")),
                Arrays.stream(facts.getOrDefault("origin-fields", "").split(",", -1))
                        .filter(field -> !field.isEmpty())
                        .map(Integer::valueOf)
                        .collect(Collectors.toSet()));
    }
}
