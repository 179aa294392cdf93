package dev.skep.sql.error;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * What a failure means, whether Skep, Flink or Java has raised it.
 *
 * @param summary what happened, and to what
 * @param reasons why it happened. An error that has come from a cluster as text has its advice among these.
 * @param advice what to do next
 * @param location where in the user's text, if a statement has failed
 */
public record Diagnosis(
        ErrorCode code,
        String summary,
        List<String> reasons,
        List<String> advice,
        @Nullable Location location) {
    public Diagnosis {
        reasons = List.copyOf(reasons);
        advice = List.copyOf(advice);
    }

    public static Diagnosis of(Throwable failure) {
        StatementException located = ExceptionUtils.throwableOfType(failure, StatementException.class);
        ForeignErrors foreign = new ForeignErrors(failure);
        SkepException error = foreign.outOfMemory()
                .or(() -> SkepException.in(failure))
                .orElseGet(() -> foreign.translate(located != null));
        return new Diagnosis(
                error.code(),
                error.summary(),
                error.reasons(),
                error.advice(),
                located == null ? null : located.location());
    }

    public ErrorCode.Fault fault() {
        return code.fault();
    }

    /** A failure with this diagnosis, for one that has happened in another process. */
    public RuntimeException toException() {
        SkepException error = new SkepException(code, summary, reasons.toArray(String[]::new))
                .withAdvice(advice.toArray(String[]::new));
        return location == null ? error : new StatementException(location, error);
    }
}
