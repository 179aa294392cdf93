package dev.skep.jobs.run;

/** Enough to find an environment again: the path of its skep.yaml, and its name there. */
public record EnvironmentOrigin(String file, String name) {}
