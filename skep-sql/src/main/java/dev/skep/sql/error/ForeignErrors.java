package dev.skep.sql.error;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.sql.error.Causes.Cause;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.EnumUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * Translates the errors that reach Skep only as text: Flink's, which have no codes or positions as fields, and all
 * that a cluster sends back as a printed trace. No other class reads an error's message, and what this one finds only
 * words the report. {@code ForeignErrorsTest} provokes each of Flink's messages that it relies on.
 */
public final class ForeignErrors {
    /** A place in the text that Flink was given. Both count from 1. */
    public record TextPosition(int line, int column) {}

    private static final int MAX_DETAILS = 12;

    private static final Set<String> SQL_FAULTS = Set.of(
            "SqlParserException", "SqlParserEOFException", "ValidationException", "HiveQlException", "SyntaxError");

    /** How Flink's wrappers begin when they only say that something below them failed. */
    private static final List<String> WRAPPERS = List.of(
            "Failed to execute",
            "Failed to fetch",
            "Failed to submit",
            "Failed to wait",
            "Could not execute",
            "Could not forward",
            "Could not start the JobMaster",
            "Error while retrieving",
            "Job execution failed",
            "Job failed",
            "Recovery is suppressed",
            "One or more fetchers",
            "SplitFetcher thread",
            "Global failure",
            "SQL validation failed",
            "SQL parse failed",
            "From line",
            "At line",
            "In ");

    private static final Pattern POSITION =
            Pattern.compile("(From line \\d+, column \\d+ to |,? ?[Aa]t )line \\d+, column \\d+[:.]? ?");

    private static final Pattern UNEXPECTED_TOKEN = Pattern.compile("Encountered \"(.*)\"");
    private static final Pattern LINE_AND_COLUMN = Pattern.compile("(?:[Aa]t|From) line (\\d+), column (\\d+)");

    /** How Flink misses a table that is read, and one that is written. */
    private static final Pattern MISSING_TABLE =
            Pattern.compile("Object '([^']+)' not found|Cannot find table '`[^`]+`\\.`[^`]+`\\.`([^`]+)`'");

    /** The first line of a {@link SkepException}'s message. */
    private static final Pattern OWN_HEADING = Pattern.compile("error\\[(\\w+)]: (.*)");

    private final List<Cause> causes;

    ForeignErrors(Throwable failure) {
        this.causes = Causes.of(failure);
    }

    /** Where Flink's parser or validator has found the fault. */
    public static Optional<TextPosition> positionOf(Throwable failure) {
        return ExceptionUtils.getThrowableList(failure).stream()
                .map(cause -> String.valueOf(cause.getMessage()))
                // Positions below this cause are within an expression that Flink printed itself.
                .takeWhile(message -> !message.startsWith("Invalid SQL expression"))
                .flatMap(message -> LINE_AND_COLUMN.matcher(message).results())
                .map(found -> new TextPosition(Integer.parseInt(found.group(1)), Integer.parseInt(found.group(2))))
                .findFirst();
    }

    /** The last part of the name of a table that Flink has not found. */
    public static Optional<String> missingTableOf(Throwable failure) {
        Matcher missing = MISSING_TABLE.matcher(
                String.valueOf(ExceptionUtils.getRootCause(failure).getMessage()));
        return missing.lookingAt() ? Optional.of(missing.group(missing.group(1) == null ? 2 : 1)) : Optional.empty();
    }

    /** Flink's complaint about SQL that Skep has written, without positions in a text that the user has never seen. */
    public static String complaintOf(Throwable failure) {
        return String.valueOf(ExceptionUtils.getRootCause(failure).getMessage())
                .lines()
                .findFirst()
                .orElse("")
                .replaceFirst(" at line \\d+, column \\d+\\.?", "");
    }

    /** Running out of memory matters more than whatever was being done at the time. */
    Optional<SkepException> outOfMemory() {
        boolean inJob = codeOf(causes, false) == ErrorCode.JOB_FAILED;
        return causes.stream()
                .filter(cause -> cause.type().equals("OutOfMemoryError"))
                .findFirst()
                .map(cause -> new SkepException(
                                ErrorCode.OUT_OF_MEMORY,
                                "%s ran out of memory (%s)"
                                        .formatted(
                                                inJob ? "the job" : "this command",
                                                cause.message()
                                                        .lines()
                                                        .findFirst()
                                                        .orElse("")))
                        .withAdvice(
                                inJob
                                        ? "Raise taskmanager.memory.process.size, or give each TaskManager fewer slots."
                                        : "Give it more heap, as with SKEP_JAVA_OPTS=-Xmx4g."));
    }

    /** @param inStatement whether a statement of the user's has failed */
    SkepException translate(boolean inStatement) {
        return causes.stream()
                .flatMap(cause -> raisedBySkep(cause).stream())
                .findFirst()
                .orElseGet(() -> raisedByOthers(inStatement));
    }

    /** An error of Skep's that has happened on a cluster. A newer Skep there may have codes that this one lacks. */
    private static Optional<SkepException> raisedBySkep(Cause cause) {
        Matcher heading = OWN_HEADING.matcher(cause.message());
        if (!heading.lookingAt()) {
            return Optional.empty();
        }
        return Optional.of(new SkepException(
                EnumUtils.getEnum(ErrorCode.class, heading.group(1), ErrorCode.JOB_FAILED),
                heading.group(2),
                cause.message()
                        .lines()
                        .skip(1)
                        .map(line -> line.replaceFirst("^  ", ""))
                        .toArray(String[]::new)));
    }

    private SkepException raisedByOthers(boolean inStatement) {
        Cause root = causes.get(causes.size() - 1);
        ErrorCode code = codeOf(causes, inStatement);
        if (code == ErrorCode.INVALID_OPTION) {
            return unknownOptions(root, wrappersOf(root));
        }
        List<String> said = new ArrayList<>(describe(root, code));
        said.addAll(wrappersOf(root));
        return new SkepException(code, said.get(0), said.stream().skip(1).toArray(String[]::new))
                .withAdvice(Advice.on(said.get(0)).stream().toArray(String[]::new));
    }

    /** What the outer causes add to the root's message. */
    private List<String> wrappersOf(Cause root) {
        return causes.stream()
                .map(cause -> cause.message().lines().findFirst().orElse(""))
                .filter(line -> WRAPPERS.stream().noneMatch(line::startsWith))
                .filter(line -> !line.isBlank() && !root.message().startsWith(line))
                .distinct()
                .limit(2)
                .map(ForeignErrors::withoutPosition)
                .toList();
    }

    private static List<String> linesOf(Cause cause) {
        return cause.message()
                .lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty())
                .toList();
    }

    private static ErrorCode codeOf(List<Cause> causes, boolean inStatement) {
        List<String> types = causes.stream().map(Cause::type).toList();
        String root = causes.get(causes.size() - 1).message();
        if (types.contains("JobExecutionException") || types.contains("JobInitializationException")) {
            return ErrorCode.JOB_FAILED;
        }
        if (root.startsWith("Unsupported options found")) {
            return ErrorCode.INVALID_OPTION;
        }
        if (root.startsWith("Cannot find table") || (root.startsWith("Object '") && root.contains("' not found"))) {
            return ErrorCode.TABLE_NOT_FOUND;
        }
        if (types.stream().anyMatch(SQL_FAULTS::contains)) {
            return ErrorCode.INVALID_SQL;
        }
        return inStatement ? ErrorCode.STATEMENT_FAILED : ErrorCode.UNEXPECTED;
    }

    private static List<String> describe(Cause root, ErrorCode code) {
        List<String> lines = linesOf(root);
        if (lines.isEmpty()) {
            return List.of(root.type());
        }
        Matcher token = UNEXPECTED_TOKEN.matcher(lines.get(0));
        if (token.lookingAt()) {
            return List.of(
                    token.group(1).endsWith("<EOF>")
                            ? "syntax error: the statement ends too early"
                            : "syntax error at \"" + token.group(1) + "\"");
        }
        if (lines.get(0).startsWith("Non-query expression")) {
            return List.of("syntax error: expected a statement or a query here");
        }

        // The words of Java's own exceptions, such as 'For input string', mean little without the name.
        boolean named = code == ErrorCode.JOB_FAILED || code == ErrorCode.UNEXPECTED;
        List<String> described =
                new ArrayList<>(List.of((named ? root.type() + ": " : "") + withoutPosition(lines.get(0))));
        List<String> rest = lines.subList(1, lines.size());
        if (rest.size() > MAX_DETAILS || (!rest.isEmpty() && rest.get(0).endsWith("are:"))) {
            described.add(String.join(" ", rest));
        } else {
            described.addAll(rest);
        }
        return described;
    }

    /** Flink lists the unknown options and then every known one, each on a line. */
    private static SkepException unknownOptions(Cause root, List<String> wrappers) {
        List<String> lines = linesOf(root);
        int split = lines.indexOf("Supported options:");
        List<String> unknown = lines.subList(2, split);
        List<String> known = lines.subList(split + 1, lines.size());
        String owner =
                lines.get(0).substring(lines.get(0).indexOf('\''), lines.get(0).length() - 1);
        return new SkepException(
                        ErrorCode.INVALID_OPTION,
                        "unknown option for " + owner + ": " + String.join(", ", unknown),
                        wrappers.toArray(String[]::new))
                .withAdvice(Advice.closest(unknown.get(0).toLowerCase(Locale.ROOT), known)
                        .map(option -> "Did you mean '" + option + "'?")
                        .orElse("The options are " + String.join(", ", known)));
    }

    /** Flink's positions are within the text that it was given, and the excerpt shows the user's own. */
    private static String withoutPosition(String line) {
        return POSITION.matcher(line).replaceAll(" ").strip();
    }
}
