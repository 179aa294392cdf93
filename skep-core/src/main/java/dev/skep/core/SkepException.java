package dev.skep.core;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * An expected failure. The message is complete as it stands, so that it reads the same in Skep's
 * own commands and in any other Flink client:
 *
 * <pre>
 * error[CODE]: what happened, to what
 *   Why.
 *   What to do next.
 * </pre>
 */
public class SkepException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ErrorCode code;
    private final String summary;
    private final List<String> reasons;
    private volatile List<String> advice = List.of();

    public SkepException(ErrorCode code, String summary, String... reasons) {
        this(code, null, summary, reasons);
    }

    public SkepException(ErrorCode code, @Nullable Throwable cause, String summary, String... reasons) {
        super(null, cause);
        this.code = code;
        // A summary that quotes another error may have several lines.
        List<String> lines = Stream.concat(Stream.of(summary), Arrays.stream(reasons))
                .flatMap(String::lines)
                .toList();
        this.summary = lines.isEmpty() ? "" : lines.get(0);
        this.reasons = lines.stream().skip(1).toList();
    }

    /** Says what to do next. To be called before the exception is thrown. */
    public SkepException withAdvice(String... lines) {
        advice = Arrays.stream(lines).flatMap(String::lines).toList();
        return this;
    }

    /** The outermost of a failure and its causes that is a SkepException. */
    public static Optional<SkepException> in(Throwable failure) {
        return Optional.ofNullable(ExceptionUtils.throwableOfType(failure, SkepException.class));
    }

    public ErrorCode code() {
        return code;
    }

    /** What happened, and to what, in one line. */
    public String summary() {
        return summary;
    }

    /** Why it happened. */
    public List<String> reasons() {
        return reasons;
    }

    /** What to do next. */
    public List<String> advice() {
        return advice;
    }

    /** The reasons, and then the advice. */
    public List<String> details() {
        return Stream.concat(reasons.stream(), advice.stream()).toList();
    }

    @Override
    public String getMessage() {
        return "error[" + code + "]: " + summary
                + details().stream().map(line -> "\n  " + line).collect(Collectors.joining());
    }
}
