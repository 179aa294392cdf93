package dev.skep.sql.error;

import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.lang.UProperty;
import dev.skep.core.ErrorCode;
import dev.skep.jobs.Secrets;
import dev.skep.sql.error.Causes.Cause;
import dev.skep.sql.result.Cells;
import dev.skep.sql.script.Location;
import dev.skep.sql.script.StatementException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.util.ExceptionUtils;

/** The one place where a failure becomes words: what happened, where, and what to do next. */
public final class ErrorReport {
    private static final int MAX_DETAILS = 12;
    private static final int MAX_WIDTH = 300;
    private static final int EXCERPT_WIDTH = 100;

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

    private ErrorReport() {}

    public static String of(Throwable failure, boolean verbose) {
        Optional<Location> location =
                ExceptionUtils.findThrowable(failure, StatementException.class).map(StatementException::location);
        List<Cause> causes = Causes.of(failure);
        List<String> lines = new ArrayList<>(outOfMemory(causes)
                .or(() -> ownMessage(causes))
                .orElseGet(() -> foreignMessage(causes, location.isPresent())));
        location.ifPresent(place -> lines.addAll(excerpt(place)));
        if (verbose) {
            lines.add("");
            lines.add(Secrets.hide(ExceptionUtils.stringifyException(failure).stripTrailing()));
        }
        return String.join("\n", lines);
    }

    /** The same on one line, without the code and the place. */
    public static String brief(Throwable failure) {
        return of(failure, false)
                .lines()
                .takeWhile(line -> !line.startsWith("  In "))
                .map(String::strip)
                .filter(line -> !line.contains("--verbose"))
                .collect(Collectors.joining(" — "))
                .replaceFirst("^error\\[\\w+]: ", "");
    }

    /** It comes before whatever was being done when the memory ran out. */
    private static Optional<List<String>> outOfMemory(List<Cause> causes) {
        boolean inJob = codeOf(causes, false) == ErrorCode.JOB_FAILED;
        return causes.stream()
                .filter(cause -> cause.type().equals("OutOfMemoryError"))
                .findFirst()
                .map(cause -> List.of(
                        shorten("error[%s]: %s ran out of memory (%s)"
                                .formatted(
                                        ErrorCode.OUT_OF_MEMORY,
                                        inJob ? "the job" : "this command",
                                        cause.message().lines().findFirst().orElse(""))),
                        inJob
                                ? "  Raise taskmanager.memory.process.size, or give each TaskManager fewer slots."
                                : "  Give it more heap, as with SKEP_JAVA_OPTS=-Xmx4g."));
    }

    /** The message of a SkepException, which is complete as it stands. */
    private static Optional<List<String>> ownMessage(List<Cause> causes) {
        return causes.stream()
                .filter(cause -> cause.message().startsWith("error["))
                .findFirst()
                .map(cause -> cause.message().lines().map(ErrorReport::shorten).toList());
    }

    private static List<String> foreignMessage(List<Cause> causes, boolean inStatement) {
        Cause root = causes.get(causes.size() - 1);
        ErrorCode code = codeOf(causes, inStatement);
        List<String> said = new ArrayList<>(describe(root, code));
        causes.stream()
                .map(cause -> cause.message().lines().findFirst().orElse(""))
                .filter(line -> WRAPPERS.stream().noneMatch(line::startsWith))
                .filter(line -> !line.isBlank() && !root.message().startsWith(line))
                .distinct()
                .limit(2)
                .forEach(line -> said.add(withoutPosition(line)));
        Advice.on(said.get(0)).ifPresent(said::add);
        if (code == ErrorCode.UNEXPECTED) {
            said.add("Run the command again with --verbose for the trace.");
        }
        List<String> lines = new ArrayList<>(List.of(shorten("error[" + code + "]: " + said.get(0))));
        said.stream().skip(1).forEach(line -> lines.add(shorten("  " + line)));
        return lines;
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
        List<String> lines = root.message()
                .lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty())
                .toList();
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
        if (code == ErrorCode.INVALID_OPTION) {
            return unknownOptions(lines);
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
    private static List<String> unknownOptions(List<String> lines) {
        int split = lines.indexOf("Supported options:");
        List<String> unknown = lines.subList(2, split);
        List<String> known = lines.subList(split + 1, lines.size());
        String owner =
                lines.get(0).substring(lines.get(0).indexOf('\''), lines.get(0).length() - 1);
        return List.of(
                "unknown option for " + owner + ": " + String.join(", ", unknown),
                Advice.closest(unknown.get(0).toLowerCase(Locale.ROOT), known)
                        .map(option -> "Did you mean '" + option + "'?")
                        .orElse("The options are " + String.join(", ", known)));
    }

    /** Flink's positions are within the text that it was given, and the excerpt shows the user's own. */
    private static String withoutPosition(String line) {
        return POSITION.matcher(line).replaceAll(" ").strip();
    }

    private static String shorten(String whole) {
        String line = Secrets.hide(whole);
        return Cells.visible(line.length() <= MAX_WIDTH ? line : line.substring(0, MAX_WIDTH) + " ...");
    }

    private static List<String> excerpt(Location place) {
        String text = place.lineText().replace('\t', ' ');
        int from = place.column() > EXCERPT_WIDTH ? place.column() - EXCERPT_WIDTH / 2 : 0;
        String label = "  line " + place.line() + " | ";
        List<String> lines = new ArrayList<>();
        lines.add("  In " + place);
        lines.add(label + Cells.visible(text.substring(from, Math.min(text.length(), from + EXCERPT_WIDTH + 20))));
        if (place.column() > 0) {
            int indent = width(Cells.visible(text.substring(from, place.column() - 1)));
            lines.add(" ".repeat(label.length() - 2) + "| " + " ".repeat(indent) + "^");
        }
        return lines;
    }

    /** The columns that the text takes in a font of fixed width. */
    private static int width(String text) {
        return text.codePoints()
                .map(c -> switch (UCharacter.getIntPropertyValue(c, UProperty.EAST_ASIAN_WIDTH)) {
                    case UCharacter.EastAsianWidth.WIDE, UCharacter.EastAsianWidth.FULLWIDTH -> 2;
                    default -> Character.getType(c) == Character.NON_SPACING_MARK ? 0 : 1;
                })
                .sum();
    }
}
