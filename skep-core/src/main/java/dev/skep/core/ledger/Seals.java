package dev.skep.core.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.StoredForm;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;

/**
 * The partitions of a materialized table that a refresh has made final, and that its stream leaves alone. They are
 * kept in the table's ledger, so a commit sees them under its lock and counts what it holds back exactly once.
 *
 * @param definition tells the table from an earlier one of its name, whose ledger it has taken over
 */
public record Seals(
        @JsonProperty("definition") String definition,
        @JsonProperty("partitions") Map<String, Seal> partitions) {
    static final StoredForm<Seals> FORM = new StoredForm<>("the record of sealed partitions", Seals.class, 1);

    /**
     * One partition.
     *
     * @param heldBack all the changes that the stream has held back
     * @param covered how many of them a refresh has made up for
     * @param unfinished a refresh has begun and not ended
     * @param sources for each source, the write id up to which the last refresh has read everything
     * @param epochMillis when it last began or ended
     */
    public record Seal(
            @JsonProperty("heldBack") long heldBack,
            @JsonProperty("covered") long covered,
            @JsonProperty("unfinished") boolean unfinished,
            @JsonProperty("sources") Map<String, Long> sources,
            @JsonProperty("epochMillis") long epochMillis) {
        public long uncovered() {
            return heldBack - covered;
        }
    }

    public Seals {
        partitions = Collections.unmodifiableMap(new TreeMap<>(partitions));
    }

    public Seals begun(Collection<String> names) {
        return changed(
                names,
                (name, seal) ->
                        new Seal(seal.heldBack(), seal.covered(), true, seal.sources(), System.currentTimeMillis()));
    }

    /** What was held back after the refresh began may be missing from it, and stays counted. */
    public Seals finished(Collection<String> names, Seals atBeginning, Map<String, Long> sources) {
        return changed(
                names,
                (name, seal) -> new Seal(
                        seal.heldBack(),
                        Math.max(seal.covered(), atBeginning.of(name).heldBack()),
                        false,
                        sources,
                        System.currentTimeMillis()));
    }

    /**
     * Takes back what {@link #begun} did, for a refresh that has written nothing. A new seal stays if the stream has
     * held back a change meanwhile, since only a refresh can make up for that. So does one that another refresh has taken.
     */
    public Seals abandoned(Collection<String> names, Seals before, Seals atBeginning) {
        Map<String, Seal> all = new TreeMap<>(partitions);
        for (String name : names) {
            Seal now = of(name);
            Seal earlier = before.partitions().get(name);
            if (!now.unfinished() || now.epochMillis() != atBeginning.of(name).epochMillis()) {
                continue;
            }
            if (earlier != null) {
                all.put(
                        name,
                        new Seal(
                                now.heldBack(),
                                now.covered(),
                                earlier.unfinished(),
                                earlier.sources(),
                                earlier.epochMillis()));
            } else if (now.heldBack() == 0) {
                all.remove(name);
            }
        }
        return new Seals(definition, all);
    }

    public Seals holdingBack(Map<String, Long> changes) {
        return changed(
                changes.keySet(),
                (name, seal) -> new Seal(
                        seal.heldBack() + changes.getOrDefault(name, 0L),
                        seal.covered(),
                        seal.unfinished(),
                        seal.sources(),
                        seal.epochMillis()));
    }

    private Seal of(String name) {
        return partitions.getOrDefault(name, new Seal(0, 0, true, Map.of(), 0));
    }

    private Seals changed(Collection<String> names, BiFunction<String, Seal, Seal> change) {
        Map<String, Seal> all = new TreeMap<>(partitions);
        names.forEach(name -> all.put(name, change.apply(name, of(name))));
        return new Seals(definition, all);
    }
}
