package dev.skep.core.batch;

/**
 * A place in one sink's line of commits. The committer's random token tells apart two jobs that went on from the
 * same state, whose sequence numbers are alike.
 */
public record Position(long sequence, String token) {
    public static final Position START = new Position(0, "");

    /** The only commit of a job without checkpoints. Its token is fixed, so that a rerun recognises it. */
    public static final Position WHOLE_INPUT = new Position(1, "whole-input");

    public Position next(String nextToken) {
        return new Position(sequence + 1, nextToken);
    }
}
