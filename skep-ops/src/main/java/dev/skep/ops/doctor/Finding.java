package dev.skep.ops.doctor;

import dev.skep.core.SkepException;
import java.util.List;

/**
 * What the doctor says of one thing.
 *
 * @param fix empty for a pass
 */
public record Finding(Status status, String check, String detail, String fix) {
    /** Only FAIL fails the command. */
    public enum Status {
        PASS,
        WARN,
        FAIL
    }

    public static Finding pass(String check, String detail) {
        return new Finding(Status.PASS, check, detail, "");
    }

    public static Finding warn(String check, String cause, String fix) {
        return new Finding(Status.WARN, check, cause, fix);
    }

    public static Finding fail(String check, String cause, String fix) {
        return new Finding(Status.FAIL, check, cause, fix);
    }

    /** The fix is the failure's own advice, if it has any. */
    public static Finding of(String check, SkepException failure, String otherwise) {
        return fail(
                check,
                failure.summary() + (failure.reasons().isEmpty() ? "" : ": " + String.join(" ", failure.reasons())),
                failure.advice().isEmpty() ? otherwise : String.join(" ", failure.advice()));
    }

    public Finding asWarning() {
        return warn(check, detail, fix);
    }

    /** The faults, or one passing finding if there is none. */
    public static List<Finding> orPass(List<Finding> faults, String check, String detail) {
        return faults.isEmpty() ? List.of(pass(check, detail)) : faults;
    }
}
