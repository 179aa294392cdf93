package dev.skep.jobs.run;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.jobs.cluster.Clusters;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The unfinished runs, sorted into those that nobody has touched since a given time and the rest.
 *
 * @param tablesInUse those that the rest write to; without their databases, which the records do not always name
 */
public record AbandonedRuns(List<Run> abandoned, Set<String> tablesInUse) {
    /** The bytes are those of its checkpoints and savepoints in the home. */
    public record Run(String name, Set<String> tables, Instant lastUsed, long bytes) {}

    /** A deleted run loses its state and counts as finished, so that it cannot start over without --fresh. */
    public static AbandonedRuns sweep(RunStore runs, Clusters clusters, Instant before, boolean delete) {
        List<Run> abandoned = new ArrayList<>();
        Set<String> inUse = new TreeSet<>();
        for (RunDirectory directory : runs.list()) {
            Optional<RunRecord> unfinished = directory.read().filter(record -> !record.finished());
            if (unfinished.isPresent()) {
                Run run = describe(directory, unfinished.get());
                // Any other run has no state to remove, and needs its record to skip what has finished.
                boolean streams = unfinished.get().entries().stream()
                        .anyMatch(entry ->
                                entry.execution() != null && entry.execution().streamingMode());
                if (run.lastUsed().isBefore(before)
                        && abandon(directory, new JobControl(clusters), delete && streams)) {
                    if (streams) {
                        abandoned.add(run);
                    }
                } else {
                    run.tables().forEach(table -> inUse.add(table.substring(table.lastIndexOf('.') + 1)));
                }
            }
        }
        return new AbandonedRuns(abandoned, inUse);
    }

    /** False if a command or a job of the run is alive. */
    private static boolean abandon(RunDirectory directory, JobControl jobs, boolean delete) {
        Optional<RunDirectory.Lock> lock = directory.tryLock();
        if (lock.isEmpty()) {
            return false;
        }
        try (RunJournal journal = new RunJournal(directory, lock.get())) {
            // Loading the journal rewrites the record, after which the run would look recent.
            boolean running = directory.read().stream()
                    .flatMap(record -> record.entries().stream())
                    .filter(entry -> entry.state() == Outcome.State.STARTED)
                    .flatMap(entry -> entry.lastAttempt().stream())
                    .anyMatch(attempt -> jobs.outcome(attempt).isEmpty());
            if (delete && !running) {
                journal.load(jobs);
                journal.scriptFinished();
                directory.deleteStateExcept(List.of());
            }
            return !running;
        } catch (SkepException e) {
            if (e.code() == ErrorCode.FLINK_UNREACHABLE) {
                return false;
            }
            throw e;
        }
    }

    private static Run describe(RunDirectory directory, RunRecord record) {
        Set<String> tables = new TreeSet<>();
        record.entries().stream().filter(entry -> !entry.finished()).forEach(entry -> tables.addAll(entry.targets()));
        Instant lastUsed = directory.lastWritten().orElseGet(Instant::now);
        long bytes = 0;
        try (Stream<Path> files = Files.exists(directory.state()) ? Files.walk(directory.state()) : Stream.of()) {
            for (Path file : files.toList()) {
                BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
                Instant modified = attributes.lastModifiedTime().toInstant();
                lastUsed = modified.isAfter(lastUsed) ? modified : lastUsed;
                bytes += attributes.isRegularFile() ? attributes.size() : 0;
            }
        } catch (IOException | UncheckedIOException e) {
            if (!(e instanceof NoSuchFileException || e.getCause() instanceof NoSuchFileException)) {
                throw new SkepException(
                        ErrorCode.STORAGE_FAILED, e, "cannot look through " + directory.state(), e.toString());
            }
            // Its job has just replaced a checkpoint.
            lastUsed = Instant.now();
        }
        for (RunRecord.Entry entry : record.entries()) {
            for (String state :
                    entry.lastAttempt().map(Attempt::stateDirectories).orElse(List.of())) {
                // A stream's record is as old as its start. Only its checkpoints show how long it went on.
                Instant saved = entry.finished() ? Instant.EPOCH : SavedState.lastWrittenUnder(state);
                lastUsed = saved.isAfter(lastUsed) ? saved : lastUsed;
            }
        }
        return new Run(directory.name(), tables, lastUsed, bytes);
    }
}
