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
    /** A check that cannot run has that for its result. */
    public CheckResult run(Function<R, RuleOutcome> judge, Function<Throwable, String> explanation, long now) {
        RuleOutcome judgement;
        try {
            judgement = judge.apply(rule);
        } catch (RuntimeException | AssertionError | LinkageError e) {
            judgement = new RuleOutcome(CheckResult.Status.ERROR, explanation.apply(e));
        }
        return new CheckResult(name, kind, subject, judgement.status(), judgement.message(), now);
    }
}
