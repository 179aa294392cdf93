package dev.skep.core.materialized;

import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * Why a materialized table's stream or scheduled refresh last failed.
 *
 * @param progressMillis the time of the last {@link Progress} before it, or 0. Any later progress ends the failure
 */
public record Failure(
        @JsonProperty("cause") String cause,
        @JsonProperty("progressMillis") long progressMillis) {}
