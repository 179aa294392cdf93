package dev.skep.jobs.run;

import java.util.List;

/**
 * A planned job, as far as running it again needs to know.
 *
 * @param bounded whether it ends by itself
 */
public record JobPlan(boolean bounded, List<Operator> operators) {
    /** How the name of a source's operator begins. The origin of its rows follows. */
    public static final String POSITION_IN = "the position in ";

    /**
     * One step of the job.
     *
     * @param id what Flink files the operator's state under, in hexadecimal
     * @param name what the state belongs to, in words
     * @param needsPosition whether the operator would repeat its rows if it were restored without state
     */
    public record Operator(String id, String name, boolean needsPosition) {}
}
