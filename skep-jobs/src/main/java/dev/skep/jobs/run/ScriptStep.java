package dev.skep.jobs.run;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Set;

/** A statement of a script, as far as the record of a run needs to know it. */
public interface ScriptStep {
    /** What a step does, which decides what a later run of the script does with it. */
    enum Kind {
        /** Changes the session only, so it is repeated in every session. */
        @JsonProperty("SESSION")
        SESSION,
        /** Shows something, without a job. */
        @JsonProperty("DESCRIPTION")
        DESCRIPTION,
        @JsonProperty("QUERY")
        QUERY,
        /** Changes a catalog or a table, without a job to follow. */
        @JsonProperty("CHANGE")
        CHANGE,
        /** Writes rows, as a job. */
        @JsonProperty("WRITE")
        WRITE;

        public boolean hasLastingEffect() {
            return this == CHANGE || this == WRITE;
        }
    }

    Kind kind();

    /** The same in another version of the script exactly if the step still means the same. */
    String key();

    /** A few words that name the step in a message. */
    String summary();

    /** The tables that the step writes, as it spells them. */
    Set<String> targets();

    /**
     * One key for each INSERT or LOAD DATA in the step that would add its rows again. The keys outlast any edit that
     * leaves those rows the same.
     */
    Set<String> insertKeys();

    /** Whether a variable's value is part of the key, also through a definition that the step mentions. */
    boolean usesVariables();

    /** Whether the step is a LOAD DATA. */
    boolean loadsFiles();

    /** Whether the step defines a table over files whose path starts from the working directory. */
    boolean hasRelativePath();

    /** The failure, with the step's place in the script. */
    RuntimeException failure(Throwable failure);
}
