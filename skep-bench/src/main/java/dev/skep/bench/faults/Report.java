package dev.skep.bench.faults;

import dev.skep.core.batch.CommitStep;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * How a run ended.
 *
 * @param struck the faults that took place
 * @param differences between the model and what each reader finds in the end
 */
record Report(
        List<Fault> struck,
        long commits,
        int hiveWrites,
        long compactions,
        List<Sighting> sightings,
        Set<Long> boundaries,
        Map<String, Model.Difference> differences) {

    /** Also what would make the run prove less than it claims. */
    List<String> failures() {
        List<String> failures = new ArrayList<>();
        differences.forEach((reader, difference) -> {
            if (!difference.isNone()) {
                failures.add("%s finds %d rows lost, %d doubled and %d wrong"
                        .formatted(reader, difference.lost(), difference.doubled(), difference.wrong()));
            }
            List<Long> ends = seenBy(reader).map(Sighting::end).toList();
            if (!ends.equals(ends.stream().sorted().toList())) {
                failures.add(reader + " saw rows vanish");
            }
            if (seenBy(reader).noneMatch(sighting -> sighting.end() > 0)) {
                failures.add(reader + " saw no rows during the run");
            }
        });
        sightings.stream()
                .filter(sighting -> !sighting.isWhole(boundaries))
                .limit(3)
                .forEach(sighting -> failures.add("a reader saw part of a checkpoint: " + sighting));
        sightings.stream()
                .filter(Sighting::hasDoubles)
                .limit(3)
                .forEach(sighting -> failures.add("a reader saw rows twice: " + sighting));
        Stream.of(CommitStep.values())
                .filter(step -> hits(Optional.of(step)).isEmpty())
                .forEach(step -> failures.add("no fault hit the step " + step));
        if (hiveWrites == 0 || compactions == 0) {
            failures.add("Hive did not both change and compact the table");
        }
        return failures;
    }

    private List<Fault> hits(Optional<CommitStep> step) {
        return struck.stream().filter(fault -> fault.step().equals(step)).toList();
    }

    private Stream<Sighting> seenBy(String reader) {
        return sightings.stream().filter(sighting -> sighting.reader().equals(reader));
    }

    void print(PrintStream out) {
        out.printf("%d faults, %d commits, %d updates and deletes by Hive%n%n", struck.size(), commits, hiveWrites);
        out.printf("%-20s", "");
        Stream.of(CommitStep.values()).forEach(step -> out.printf("%11s", step));
        out.printf("%11s%n", "at random");
        for (Fault.Kind kind : Fault.Kind.values()) {
            out.printf("%-20s", kind);
            Stream.concat(Stream.of(CommitStep.values()).map(Optional::of), Stream.of(Optional.<CommitStep>empty()))
                    .forEach(step -> out.printf(
                            "%11d",
                            hits(step).stream()
                                    .filter(fault -> fault.kind() == kind)
                                    .count()));
            out.println();
        }
        out.println();
        differences.forEach((reader, difference) -> out.printf(
                "%s: %d rows, %d lost, %d doubled, %d wrong; %d queries on the way, %d saw part of a checkpoint%n",
                reader,
                difference.rows(),
                difference.lost(),
                difference.doubled(),
                difference.wrong(),
                seenBy(reader).count(),
                seenBy(reader).filter(sighting -> !sighting.isWhole(boundaries)).count()));
        failures().forEach(failure -> out.println("FAILED: " + failure));
    }
}
