package dev.skep.ops.check;

import java.time.Duration;
import java.util.function.Function;

/**
 * A rule for one subject.
 *
 * @param every the least time between two runs on schedule
 * @param sustain how long it must fail before that is an alert
 */
public record Check<R>(String name, String kind, String subject, R rule, Duration every, Duration sustain) {
    /** If the rule throws, the result has the status ERROR. */
    public CheckResult run(Function<R, RuleOutcome> judge, Function<Throwable, String> explanation, long now) {
        RuleOutcome outcome;
        try {
            outcome = judge.apply(rule);
        } catch (RuntimeException | AssertionError | LinkageError e) {
            outcome = new RuleOutcome(CheckResult.Status.ERROR, explanation.apply(e));
        }
        return new CheckResult(name, kind, subject, outcome.status(), outcome.message(), now);
    }
}
