package dev.skep.core.batch;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The commits of one sink: the last of each committer that has served it, newest first. A committer
 * gives all its batches one token and commits them in order, so its last stands for them all.
 */
public record History(List<Position> lastOfEachCommitter) {
    public static final History EMPTY = new History(List.of());

    private static final int REMEMBERED_COMMITTERS = 100;

    public Position last() {
        return lastOfEachCommitter.isEmpty() ? Position.START : lastOfEachCommitter.get(0);
    }

    /** Whether the batch is known to have been committed. */
    public boolean includes(Position batch) {
        return lastOfEachCommitter.stream()
                .anyMatch(last -> last.token().equals(batch.token()) && last.sequence() >= batch.sequence());
    }

    public History then(Position commit) {
        List<Position> positions = new ArrayList<>(List.of(commit));
        lastOfEachCommitter.stream()
                .filter(earlier -> !earlier.token().equals(commit.token()))
                .limit(REMEMBERED_COMMITTERS - 1)
                .forEach(positions::add);
        return new History(positions);
    }

    /** The stored form: {@code sequence:token}, with commas between. */
    public String toText() {
        return lastOfEachCommitter.stream()
                .map(position -> position.sequence() + ":" + position.token())
                .collect(Collectors.joining(","));
    }

    public static History parse(String text) {
        return new History(Arrays.stream(text.split(",", -1))
                .map(entry -> entry.split(":", 2))
                .map(parts -> new Position(Long.parseLong(parts[0]), parts[1]))
                .toList());
    }
}
