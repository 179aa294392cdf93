package dev.skep.jobs.run;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.jobs.run.RunRecord.Entry;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The script that a run belongs to.
 *
 * @param directory where the command was given, from which relative paths start
 * @param digest of the statements that have a lasting effect
 */
record ScriptIdentity(
        @JsonProperty("file") String file,
        @JsonProperty("directory") String directory,
        @JsonProperty("digest") String digest) {
    static ScriptIdentity of(RunJournal.Request request, List<ScriptStep> steps) {
        String keys = steps.stream()
                .filter(step -> step.kind().hasLastingEffect())
                .map(ScriptStep::key)
                .collect(Collectors.joining(","));
        return new ScriptIdentity(
                request.file().toAbsolutePath().normalize().toString(),
                request.workingDirectory().toAbsolutePath().normalize().toString(),
                UUID.nameUUIDFromBytes(keys.getBytes(StandardCharsets.UTF_8)).toString());
    }

    /**
     * Refuses to let this script resume, or drop, the unfinished run of another.
     *
     * @param owner null in a record of format 1
     */
    void requireOwn(
            RunDirectory run,
            @Nullable ScriptIdentity owner,
            List<Entry> entries,
            List<ScriptStep> steps,
            RunJournal.Request request) {
        String name = run.name();
        List<Entry> begun = entries.stream().filter(Entry::holdsRows).toList();
        if (begun.isEmpty() || (owner != null && (isSame(owner.file, file) || isCopyOf(owner, steps)))) {
            return;
        }
        boolean ownerIsThere = owner != null && Files.exists(Path.of(owner.file));
        boolean related = begun.stream()
                .anyMatch(entry -> steps.stream()
                        .anyMatch(step -> step.key().equals(entry.key())
                                || !Collections.disjoint(step.targets(), entry.targets())));
        // The script of a shared run may well be there, on another machine.
        boolean mayDrop = request.start() == RunJournal.StartMode.FRESH && (request.named() || !run.isShared());
        // A script that is gone has moved, and a name that was given says which run is meant.
        if ((!ownerIsThere || request.named()) && (related || mayDrop)) {
            return;
        }
        throw new SkepException(
                        ErrorCode.RUN_NAME_TAKEN,
                        "the name " + name + " belongs to an unfinished run of "
                                + (owner == null ? "another script" : owner.file),
                        "That run has begun "
                                + begun.stream().map(Entry::summary).distinct().collect(Collectors.joining(", ")) + ".")
                .withAdvice(
                        related
                                ? "Give this script another --name. If it is a new version of that one, give --name "
                                        + name + "."
                                : "Give this script another --name.");
    }

    /** The same text reads other files if it has relative paths, and is given in another directory. */
    private boolean isCopyOf(ScriptIdentity owner, List<ScriptStep> steps) {
        return digest.equals(owner.digest)
                && (isSame(owner.directory, directory) || steps.stream().noneMatch(ScriptStep::hasRelativePath));
    }

    static boolean isSame(String one, String other) {
        try {
            return Files.isSameFile(Path.of(one), Path.of(other));
        } catch (IOException missing) {
            return false;
        }
    }
}
