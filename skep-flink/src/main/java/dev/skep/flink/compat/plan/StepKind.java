package dev.skep.flink.compat.plan;

/** The kinds of step that Skep tells apart. */
public enum StepKind {
    /** A projection, a filter, or both. */
    CALC,
    /** Turns an upsert source's changes into whole updates and deletes. */
    CHANGELOG_NORMALIZE,
    /** Orders the changes to each key of a sink. */
    SINK_MATERIALIZER,
    /** Checks NOT NULL and lengths before a sink. */
    CONSTRAINT_ENFORCER,
    /** Gives each record the time of its row, before a sink. */
    TIMESTAMP_INSERTER,
    /** A regular join, which keeps both inputs in state. */
    JOIN,
    LOOKUP_JOIN,
    TEMPORAL_JOIN,
    /** Such as an interval join, a window join or one of a batch job. */
    OTHER_JOIN,
    RANK,
    DEDUPLICATE,
    /** An aggregate without a window, or one phase of it. */
    GROUP_AGGREGATE,
    /** Such as one over windows. */
    OTHER_AGGREGATE,
    /** Any other step that the planner has made. */
    OTHER,
    /** A step that the planner has not made, such as one of a DataStream program. */
    UNPLANNED
}
