package dev.skep.hiveql.statement;

/** What a statement does, which decides what a second run of its script does with it. */
public enum Effect {
    /** Changes the session only. */
    SESSION,
    /** Shows something, without a job. */
    DESCRIPTION,
    QUERY,
    /** Changes a catalog or a table, without a job to follow. */
    CHANGE,
    /** Writes rows, as a job. */
    WRITE
}
