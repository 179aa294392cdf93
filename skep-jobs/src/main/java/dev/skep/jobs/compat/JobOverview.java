package dev.skep.jobs.compat;

import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;

/** A line of a cluster's job list. */
public record JobOverview(JobID id, String name, JobStatus status) {}
