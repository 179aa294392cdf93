package dev.skep.core.batch;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The commits of one sink: the last of each committer that has served it, newest first. A committer
 * gives all its batches one token and commits them in order, so its last stands for them all.
 */
public record CommitHistory(List<CommitPosition> lastOfEachCommitter) {
    public static final CommitHistory EMPTY = new CommitHistory(List.of());

    private static final int REMEMBERED_COMMITTERS = 100;

    public CommitPosition last() {
        return lastOfEachCommitter.isEmpty() ? CommitPosition.START : lastOfEachCommitter.get(0);
    }

    /** Whether the batch is known to have been committed. */
    public boolean includes(CommitPosition batch) {
        return lastOfEachCommitter.stream()
                .anyMatch(last -> last.token().equals(batch.token()) && last.sequence() >= batch.sequence());
    }

    public CommitHistory then(CommitPosition commit) {
        List<CommitPosition> positions = new ArrayList<>(List.of(commit));
        lastOfEachCommitter.stream()
                .filter(earlier -> !earlier.token().equals(commit.token()))
                .limit(REMEMBERED_COMMITTERS - 1)
                .forEach(positions::add);
        return new CommitHistory(positions);
    }

    /** The stored form: {@code sequence:token}, with commas between. */
    public String toText() {
        return lastOfEachCommitter.stream()
                .map(position -> position.sequence() + ":" + position.token())
                .collect(Collectors.joining(","));
    }

    public static CommitHistory parse(String text) {
        return new CommitHistory(Arrays.stream(text.split(",", -1))
                .map(entry -> entry.split(":", 2))
                .map(parts -> new CommitPosition(Long.parseLong(parts[0]), parts[1]))
                .toList());
    }
}
