package dev.skep.ops.check;

/** What a rule says. */
public record RuleOutcome(CheckResult.Status status, String message) {
    static RuleOutcome of(boolean passes, String message) {
        return new RuleOutcome(passes ? CheckResult.Status.PASS : CheckResult.Status.FAIL, message);
    }
}
