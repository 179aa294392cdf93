package dev.skep.sql.run;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.flink.input.Resource;
import dev.skep.hiveql.statement.MaterializedStatement;
import dev.skep.jobs.run.Attempt;
import dev.skep.jobs.run.Journal;
import dev.skep.jobs.run.ResourceVersions;
import dev.skep.jobs.run.ResourceVersions.ResourceVersion;
import dev.skep.jobs.run.RunRecord.Entry;
import dev.skep.sql.engine.PlanFacts;
import dev.skep.sql.engine.Versions;
import dev.skep.sql.script.Step;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps a resumed run from taking new input for input that it has already read.
 *
 * <ul>
 *   <li>A version is taken before the statement reads, so a change at any later time shows.
 *   <li>What a later statement of the run does to an input is no change.
 *   <li>What cannot be compared counts as changed.
 *   <li>A run with an endless job is resumed for months, while its tables move on. Only its files are compared.
 * </ul>
 */
final class InputChecks {
    private static final Set<Resource.Kind> FILES = Set.of(Resource.Kind.FILES, Resource.Kind.LOADED_FILES);
    private static final String FRESH = "To run the whole script from its beginning on the new input, add --fresh.";

    private final Journal journal;
    private final Versions versions;
    private final Function<Step, PlanFacts> planner;

    /** The keys of the steps that this command has reached. */
    private final Set<String> reached = new LinkedHashSet<>();

    InputChecks(Journal journal, Versions versions, Function<Step, PlanFacts> planner) {
        this.journal = journal;
        this.versions = versions;
        this.planner = planner;
    }

    /** For a step that has finished in an earlier try. False if it is harmless to repeat, and should be repeated. */
    boolean skips(Step step) {
        reached.add(step.key());
        if (step.statement() instanceof MaterializedStatement.RefreshMaterialized) {
            return journal.acceptsChangedInputs();
        }
        if (step.repairsPartitions()) {
            return journal.acceptsChangedInputs()
                    || planner.apply(step).writes().stream()
                            .anyMatch(table -> versions.of(table).equals(Optional.of(Versions.ABSENT)));
        }
        ResourceVersions earlier = recordedVersionsOf(step.key());
        boolean endless = journal.entries().stream().anyMatch(Entry::isEndless);
        boolean reads = step.kind() == Step.Kind.WRITE || step.loadsFiles();
        boolean ofFormat1 = earlier.recordedAt() != null;
        if (reads ? ofFormat1 && endless : ofFormat1 || step.kind() != Step.Kind.QUERY) {
            return true;
        }
        if (journal.acceptsChangedInputs()) {
            if (endless) {
                journal.noteResourceVersions(
                        step.key(), earlier.withInputs(withCurrentVersion(inputsOf(step, earlier))));
            }
            return true;
        }
        List<Resource> changed = changed(
                earlier,
                inputsOf(step, earlier).stream()
                        .filter(input -> endless ? FILES.contains(input.kind()) : !isBeingStreamedTo(input))
                        .toList());
        if (changed.isEmpty() || !reads) {
            return changed.isEmpty();
        }
        throw new SkepException(
                        ErrorCode.CANNOT_RESUME,
                        "\"" + step.summary() + "\" finished in the last run, and its input may be new since then",
                        describe(earlier, changed))
                .withAdvice("To complete the last run without repeating this statement, add --resume.", FRESH);
    }

    /** Those that it has read, and those that it would read now, since a stored table or view may have been redefined. */
    private List<Resource> inputsOf(Step step, ResourceVersions earlier) {
        if (earlier.equals(ResourceVersions.NONE)) {
            return List.of();
        }
        try {
            return Stream.concat(earlier.resources().stream(), planner.apply(step).reads().stream())
                    .distinct()
                    .toList();
        } catch (RuntimeException noLongerValid) {
            // A later statement may have dropped a table that this one names.
            return earlier.recordedAt() == null ? earlier.resources() : List.of(Resource.other("its tables"));
        }
    }

    /** Such a job commits at each checkpoint, and a crash leaves no time to note that. */
    private boolean isBeingStreamedTo(Resource input) {
        return journal.entries().stream()
                .filter(entry -> !entry.finished()
                        && entry.lastAttempt().filter(Attempt::checkpointed).isPresent())
                .flatMap(entry -> entry.resourceVersions().targets().stream())
                .anyMatch(target -> target.resource().equals(input));
    }

    /**
     * Refuses another try at a write that has kept part of its work, if that part was of another input.
     *
     * @param restored whether the job goes on from a checkpoint or savepoint
     */
    void checkRetry(Step step, PlanFacts facts, boolean restored) {
        Attempt last = journal.entryOf(step.key()).flatMap(Entry::lastAttempt).orElse(null);
        ResourceVersions earlier = recordedVersionsOf(step.key());
        if (last == null || earlier.recordedAt() != null || journal.acceptsChangedInputs()) {
            return;
        }
        if (restored) {
            // A table or a topic is read on as it was. A position in a file is only a count of bytes.
            List<Resource> files = earlier.inputs().stream()
                    .filter(recorded -> recorded.version() != null
                            && recorded.resource().kind() == Resource.Kind.FILES
                            && facts.reads().contains(recorded.resource()))
                    .map(ResourceVersion::resource)
                    .toList();
            refuseIfAny(
                    changed(earlier, files),
                    earlier,
                    "the last run has read part of this statement's input, which has changed since",
                    "To go on from the saved position, add --resume. That is right if the part before it is the same.");
            return;
        }
        if (last.checkpointed()) {
            return;
        }
        String touched = earlier.targets().stream()
                .filter(recorded -> !isStill(recorded))
                .map(recorded -> recorded.resource().describe())
                .collect(Collectors.joining(" and "));
        if (touched.isEmpty()) {
            return;
        }
        List<Resource> inputs = facts.reads().stream()
                .filter(input -> !facts.writes().contains(input))
                .toList();
        refuseIfAny(
                earlier.statement().equals(step.key())
                        ? changed(earlier, inputs)
                        : List.of(Resource.other("the statement, which has been edited or given other variables")),
                earlier,
                "the last run may have committed this statement's rows to " + touched + ", from another input",
                "To write only to the tables that the last run has not committed to, add --resume.");
    }

    private boolean isStill(ResourceVersion recorded) {
        return recorded.version() != null && versions.of(recorded.resource()).equals(Optional.of(recorded.version()));
    }

    private void refuseIfAny(List<Resource> changed, ResourceVersions earlier, String summary, String resume) {
        if (!changed.isEmpty()) {
            throw new SkepException(ErrorCode.CANNOT_RESUME, summary, describe(earlier, changed))
                    .withAdvice(resume, FRESH);
        }
    }

    /** To be taken just before a step reads. A job that is restored goes on with what its first try saw. */
    ResourceVersions resourceVersions(Step step, PlanFacts facts, boolean restored) {
        if (!journal.resumes()) {
            return ResourceVersions.NONE;
        }
        reached.add(step.key());
        ResourceVersions earlier = recordedVersionsOf(step.key());
        List<ResourceVersion> inputs = withCurrentVersion(facts.reads());
        if (restored) {
            inputs = inputs.stream()
                    .map(now -> earlier.inputs().stream()
                            .filter(then -> then.resource().equals(now.resource())
                                    && then.resource().kind() != Resource.Kind.FILES)
                            .findFirst()
                            .orElse(now))
                    .toList();
        }
        List<Resource> tables = facts.writes().stream()
                .filter(target -> step.kind() == Step.Kind.WRITE && target.kind() == Resource.Kind.HIVE_TABLE)
                .toList();
        // The first try's, since a later one cannot undo what that one has committed.
        List<ResourceVersion> targets = tables.stream()
                .map(table -> earlier.targets().stream()
                        .filter(then -> then.resource().equals(table))
                        .findFirst()
                        .orElseGet(() -> withCurrentVersion(table)))
                .toList();
        return new ResourceVersions(step.key(), inputs, targets, null);
    }

    /** Likewise for an endless job. Its tables and topics move on, so only its files are of use. */
    ResourceVersions resourceVersionsOfEndless(Step step, PlanFacts facts) {
        List<Resource> files = facts.reads().stream()
                .filter(input -> input.kind() == Resource.Kind.FILES)
                .toList();
        return files.isEmpty()
                ? ResourceVersions.NONE
                : resourceVersions(step, new PlanFacts(false, files, List.of()), false);
    }

    /** Runs a step, and then takes what it has done to the inputs of the steps so far, its own included, for no change. */
    void whileWriting(Step step, PlanFacts facts, Runnable write) {
        // The partitions that a repair finds are new input.
        if (!journal.resumes() || step.repairsPartitions()) {
            write.run();
            return;
        }
        Predicate<Resource> written = input -> facts.writes().contains(input)
                || (step.kind() == Step.Kind.CHANGE
                        && input.kind() == Resource.Kind.HIVE_TABLE
                        && step.mentions(input.table().getObjectName()));
        Map<Resource, Optional<String>> before = new HashMap<>();
        Stream.concat(
                        reached.stream().flatMap(key -> recordedVersionsOf(key).resources().stream()),
                        facts.reads().stream())
                .filter(written)
                .forEach(input -> before.computeIfAbsent(input, versions::of));
        write.run();
        before.forEach(this::follow);
    }

    private void follow(Resource input, Optional<String> before) {
        ResourceVersion now = withCurrentVersion(input);
        for (String key : reached) {
            ResourceVersions resourceVersions = recordedVersionsOf(key);
            if (resourceVersions.has(input, before)
                    && !resourceVersions.inputs().contains(now)) {
                journal.noteResourceVersions(
                        key,
                        resourceVersions.withInputs(resourceVersions.inputs().stream()
                                .map(recorded -> recorded.resource().equals(input) ? now : recorded)
                                .toList()));
            }
        }
    }

    private List<Resource> changed(ResourceVersions earlier, List<Resource> inputs) {
        return inputs.stream()
                .filter(input -> !earlier.withoutVersionsSince()
                        .map(time -> versions.isOlderThan(input, time))
                        .orElseGet(() -> earlier.has(input, versions.of(input))))
                .toList();
    }

    private static String describe(ResourceVersions earlier, List<Resource> changed) {
        Map<Boolean, List<String>> known = changed.stream()
                .collect(Collectors.partitioningBy(
                        input -> earlier.inputs().stream()
                                .anyMatch(recorded -> recorded.resource().equals(input) && recorded.version() != null),
                        Collectors.mapping(Resource::describe, Collectors.toList())));
        return Stream.of(true, false)
                .filter(key -> !known.getOrDefault(key, List.of()).isEmpty())
                .map(key -> (key ? "Changed: " : "Not known to be the same: ")
                        + String.join(", ", known.getOrDefault(key, List.of())) + ".")
                .collect(Collectors.joining(" "));
    }

    private ResourceVersions recordedVersionsOf(String key) {
        return journal.entryOf(key).map(Entry::resourceVersions).orElse(ResourceVersions.NONE);
    }

    private List<ResourceVersion> withCurrentVersion(List<Resource> resources) {
        return resources.stream().map(this::withCurrentVersion).toList();
    }

    private ResourceVersion withCurrentVersion(Resource resource) {
        return new ResourceVersion(resource, versions.of(resource).orElse(null));
    }
}
