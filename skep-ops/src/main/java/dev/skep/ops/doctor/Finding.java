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

    /** An expected failure ends with what to do, if it has more than its cause to say. */
    public static Finding of(String check, SkepException failure, String otherwise) {
        List<String> details = failure.details();
        boolean advises = !details.isEmpty()
                && details.get(details.size() - 1)
                        .matches("(Check|Give|Set|Run|Write|Use|Choose|Export|Did|The choices|Null|Save|Put)\\b.*");
        List<String> causes = details.subList(0, details.size() - (advises ? 1 : 0));
        return fail(
                check,
                failure.summary() + (causes.isEmpty() ? "" : ": " + String.join(" ", causes)),
                advises ? details.get(details.size() - 1) : otherwise);
    }

    public Finding asWarning() {
        return warn(check, detail, fix);
    }

    /** The faults, or one passing finding if there is none. */
    public static List<Finding> orPass(List<Finding> faults, String check, String detail) {
        return faults.isEmpty() ? List.of(pass(check, detail)) : faults;
    }
}
