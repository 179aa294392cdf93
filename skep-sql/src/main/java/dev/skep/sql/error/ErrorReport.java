package dev.skep.sql.error;

import com.ibm.icu.lang.UCharacter;
import com.ibm.icu.lang.UProperty;
import dev.skep.core.ErrorCode;
import dev.skep.jobs.Secrets;
import dev.skep.sql.result.Cells;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Writes a failure's {@link Diagnosis} for a person: what happened, where, and what to do next. */
public final class ErrorReport {
    private static final int MAX_WIDTH = 300;
    private static final int EXCERPT_WIDTH = 100;

    private ErrorReport() {}

    public static String of(Throwable failure, boolean verbose) {
        Diagnosis diagnosis = Diagnosis.of(failure);
        List<String> lines =
                new ArrayList<>(List.of(shorten("error[" + diagnosis.code() + "]: " + diagnosis.summary())));
        detailsOf(diagnosis).forEach(line -> lines.add(shorten("  " + line)));
        if (diagnosis.fault() == ErrorCode.Fault.SKEP) {
            lines.add("  Run the command again with --verbose for the trace.");
        }
        Optional.ofNullable(diagnosis.location()).ifPresent(place -> lines.addAll(excerpt(place)));
        if (verbose) {
            lines.add("");
            lines.add(Secrets.hide(ExceptionUtils.getStackTrace(failure).stripTrailing()));
        }
        return String.join("\n", lines);
    }

    /** The same on one line, without the code and the place. */
    public static String brief(Throwable failure) {
        Diagnosis diagnosis = Diagnosis.of(failure);
        return Stream.concat(Stream.of(diagnosis.summary()), detailsOf(diagnosis))
                .map(line -> shorten(line).strip())
                .collect(Collectors.joining(" — "));
    }

    private static Stream<String> detailsOf(Diagnosis diagnosis) {
        return Stream.concat(diagnosis.reasons().stream(), diagnosis.advice().stream());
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
