package dev.skep.sql.error;

import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * A failure's chain of causes. One that happened on a cluster arrives as the text of a stack trace
 * inside another's message, so every chain is read from its printed form.
 */
final class Causes {
    /** One link: the exception's simple class name, and its own message. */
    record Cause(String type, String message) {}

    private static final List<String> OPENINGS = List.of("Caused by: ", "<Exception on server side:");

    private Causes() {}

    /** Outermost first. */
    static List<Cause> of(Throwable failure) {
        List<Cause> causes = new ArrayList<>();
        StringBuilder heading = new StringBuilder();
        boolean inHeading = true;
        for (String line : ExceptionUtils.getStackTrace(failure).lines().toList()) {
            boolean opens = line.startsWith(OPENINGS.get(0)) || line.endsWith(OPENINGS.get(1));
            if (opens || line.startsWith("\tat ") || line.startsWith("\t... ") || line.startsWith("\tSuppressed: ")) {
                if (inHeading && !heading.isEmpty()) {
                    causes.add(parse(heading.toString()));
                }
                heading.setLength(0);
                inHeading = opens;
                if (line.startsWith(OPENINGS.get(0))) {
                    heading.append(line.substring(OPENINGS.get(0).length())).append('\n');
                }
            } else if (inHeading) {
                heading.append(line).append('\n');
            }
        }
        if (inHeading && !heading.isEmpty()) {
            causes.add(parse(heading.toString()));
        }
        return causes;
    }

    /** Peels off class names, of which a wrapper without a message of its own repeats its cause's. */
    private static Cause parse(String heading) {
        String type = "";
        String message = heading.strip();
        while (true) {
            int colon = message.indexOf(':');
            String first = colon < 0 ? message : message.substring(0, colon);
            if (!isClassName(first)) {
                return new Cause(type, message);
            }
            type = first.substring(first.lastIndexOf('.') + 1);
            message = colon < 0 ? "" : message.substring(colon + 1).strip();
        }
    }

    private static boolean isClassName(String text) {
        int dot = text.lastIndexOf('.');
        return dot > 0
                && dot < text.length() - 1
                && Character.isUpperCase(text.charAt(dot + 1))
                && text.chars().allMatch(c -> c == '.' || Character.isJavaIdentifierPart(c));
    }
}
