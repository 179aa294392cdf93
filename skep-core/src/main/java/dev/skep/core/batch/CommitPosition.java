package dev.skep.core.batch;

import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * A place in one sink's line of commits. The committer's random token tells apart two jobs that went on from the
 * same state, whose sequence numbers are alike.
 */
public record CommitPosition(
        @JsonProperty("sequence") long sequence,
        @JsonProperty("token") String token) {
    public static final CommitPosition START = new CommitPosition(0, "");

    /** The only commit of a job without checkpoints. Its token is fixed, so that a rerun recognises it. */
    public static final CommitPosition WHOLE_INPUT = new CommitPosition(1, "whole-input");

    public CommitPosition next(String nextToken) {
        return new CommitPosition(sequence + 1, nextToken);
    }
}
