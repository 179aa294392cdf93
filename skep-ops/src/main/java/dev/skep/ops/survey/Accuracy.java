package dev.skep.ops.survey;

import com.fasterxml.jackson.annotation.JsonProperty;

/** How far a number of rows can be trusted, from the most to the least. */
public enum Accuracy {
    @JsonProperty("EXACT")
    EXACT,
    /** From a sample of the lines or of the partitions. */
    @JsonProperty("ESTIMATE")
    ESTIMATE,
    /** From the files' size alone. It shows growth, and may be far from the rows. */
    @JsonProperty("GUESS")
    GUESS;

    Accuracy and(Accuracy other) {
        return compareTo(other) >= 0 ? this : other;
    }
}
