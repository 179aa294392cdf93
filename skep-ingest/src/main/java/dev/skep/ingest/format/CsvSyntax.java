package dev.skep.ingest.format;

import dev.skep.ingest.dirty.BadRecordException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How CSV text divides into fields. A quote means something only at the start of a field.
 *
 * @param quote {@link #NONE} if fields are never quoted
 * @param escape {@link #NONE} if there is no such character
 * @param spaced whether a space that follows a delimiter is part of the delimiter
 */
public record CsvSyntax(
        char delimiter,
        int quote,
        int escape,
        boolean comments,
        String elementDelimiter,
        @Nullable String nullLiteral,
        boolean spaced)
        implements Serializable {
    public static final int NONE = -1;
    static final String USUAL_DELIMITERS = ",;\t|";

    public CsvSyntax(
            char delimiter,
            int quote,
            int escape,
            boolean comments,
            String elementDelimiter,
            @Nullable String nullLiteral) {
        this(delimiter, quote, escape, comments, elementDelimiter, nullLiteral, false);
    }

    /** The ways in which a header may be written, with the table's own delimiter first. */
    List<CsvSyntax> variantsFor(String line) {
        List<CsvSyntax> variants = new ArrayList<>();
        for (char other : (delimiter + USUAL_DELIMITERS).toCharArray()) {
            if (other == delimiter || line.indexOf(other) >= 0) {
                boolean always = line.indexOf(other) >= 0
                        && line.replace(other + " ", "").indexOf(other) < 0;
                variants.add(new CsvSyntax(other, quote, escape, comments, elementDelimiter, nullLiteral, always));
            }
        }
        return variants.stream().distinct().toList();
    }

    /** How a text ends. */
    enum End {
        COMPLETE(""),
        IN_QUOTES("a quote is never closed"),
        AFTER_QUOTES("text follows a closing quote"),
        IN_ESCAPE("it ends with the escape character"),
        SECOND_LINE("it has more than one line");

        final String problem;

        End(String problem) {
            this.problem = problem;
        }
    }

    boolean isComment(String line) {
        return comments && line.stripLeading().startsWith("#");
    }

    List<String> fields(String text) throws BadRecordException {
        List<String> fields = new ArrayList<>();
        End end = scan(text, fields);
        if (end != End.COMPLETE) {
            throw new BadRecordException(end.problem);
        }
        return fields;
    }

    End endOf(String line, boolean beginsInQuotes) {
        return scan(beginsInQuotes ? Character.toString(quote) + line : line, new ArrayList<>());
    }

    private End scan(String text, List<String> fields) {
        StringBuilder field = new StringBuilder();
        boolean fresh = true;
        boolean inQuotes = false;
        boolean closed = false;
        int next = 0;
        while (next < text.length()) {
            char c = text.charAt(next++);
            if (c == delimiter && !inQuotes) {
                fields.add(field.toString());
                field.setLength(0);
                fresh = true;
                closed = false;
                if (spaced && text.startsWith(" ", next)) {
                    next++;
                }
                continue;
            }
            if (closed) {
                if (c != ' ' && c != '\t') {
                    return End.AFTER_QUOTES;
                }
            } else if (c == quote && fresh) {
                inQuotes = true;
            } else if (c == quote && inQuotes) {
                if (next < text.length() && text.charAt(next) == quote) {
                    field.append(text.charAt(next++));
                } else {
                    inQuotes = false;
                    closed = true;
                }
            } else if (c == escape && c != quote) {
                if (next == text.length()) {
                    return inQuotes ? End.IN_QUOTES : End.IN_ESCAPE;
                }
                field.append(unescape(text.charAt(next++)));
            } else if ((c == '\n' || c == '\r') && !inQuotes) {
                return End.SECOND_LINE;
            } else {
                field.append(c);
            }
            fresh = false;
        }
        fields.add(field.toString());
        return inQuotes ? End.IN_QUOTES : End.COMPLETE;
    }

    private static char unescape(char c) {
        return switch (c) {
            case '0' -> '\0';
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            default -> c;
        };
    }
}
