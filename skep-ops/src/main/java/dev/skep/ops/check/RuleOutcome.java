package dev.skep.ops.check;

/** Whether a rule holds, with a message for the user. */
public record RuleOutcome(CheckResult.Status status, String message) {
    static RuleOutcome of(boolean passes, String message) {
        return new RuleOutcome(passes ? CheckResult.Status.PASS : CheckResult.Status.FAIL, message);
    }
}
