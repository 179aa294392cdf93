package dev.skep.jobs.run;

import com.fasterxml.jackson.annotation.JsonProperty;

/** Enough to find an environment again: the path of its skep.yaml, and its name there. */
public record EnvironmentOrigin(
        @JsonProperty("file") String file,
        @JsonProperty("name") String name) {}
