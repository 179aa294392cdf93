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
 *   Why, and what to do next.
 * </pre>
 */
public class SkepException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ErrorCode code;
    private final String summary;
    private final List<String> details;

    public SkepException(ErrorCode code, String summary, String... details) {
        this(code, null, summary, details);
    }

    public SkepException(ErrorCode code, @Nullable Throwable cause, String summary, String... details) {
        super(
                "error[" + code + "]: " + summary
                        + Arrays.stream(details).map(line -> "\n  " + line).collect(Collectors.joining()),
                cause);
        this.code = code;
        // A summary that quotes another error may have several lines.
        List<String> lines = Stream.concat(Stream.of(summary), Arrays.stream(details))
                .flatMap(String::lines)
                .toList();
        this.summary = lines.isEmpty() ? "" : lines.get(0);
        this.details = lines.stream().skip(1).toList();
    }

    public ErrorCode code() {
        return code;
    }

    /** What happened, and to what, in one line. */
    public String summary() {
        return summary;
    }

    /** Why it happened, and what to do next. */
    public List<String> details() {
        return details;
    }

    /** The outermost of a failure and its causes that is a SkepException. */
    public static Optional<SkepException> in(Throwable failure) {
        return Optional.ofNullable(ExceptionUtils.throwableOfType(failure, SkepException.class));
    }
}
