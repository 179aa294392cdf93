package dev.skep.ingest.format;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.ingest.dirty.BadRecordException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Knows a CSV header by its names, never by its place, so that a file without one cannot lose its first row. An exact
 * name wins over one in another case, and that over one with other spaces, hyphens or underscores.
 */
public final class CsvHeader implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final int MISSING = -1;
    private static final int REPEATED = -2;

    /** The key of the option that describes the header. */
    final String option;

    /** One for each column, or none if no record is a header. */
    final List<String> names;

    final boolean required;
    private final Set<String> bareNames;

    /** @param value true, false, the header's names for the columns, or null to look for the columns' own */
    public CsvHeader(String option, @Nullable String value, List<String> columns, CsvSyntax syntax) {
        boolean none = "false".equalsIgnoreCase(value);
        this.option = option;
        this.required = value != null && !none;
        this.names = none
                ? List.of()
                : value == null || value.equalsIgnoreCase("true")
                        ? List.copyOf(columns)
                        : given(value, columns, syntax);
        this.bareNames = names.stream().map(CsvHeader::bare).collect(Collectors.toUnmodifiableSet());
    }

    private List<String> given(String value, List<String> columns, CsvSyntax syntax) {
        String problem;
        try {
            List<String> fields = syntax.fields(value);
            if (fields.size() == columns.size() && Set.copyOf(fields).size() == fields.size()) {
                return fields.stream().map(String::strip).toList();
            }
            problem = "does not have a name of its own for each of " + String.join(", ", columns);
        } catch (BadRecordException e) {
            problem = "is not a CSV record: " + e.getMessage();
        }
        throw new SkepException(ErrorCode.INVALID_OPTION, "'" + option + "' " + problem)
                .withAdvice(
                        "Give true, false, or the header's names in the order of the columns, with the file's delimiter.");
    }

    /** A quick test, which every header passes that has no fields but the columns. */
    boolean mayBegin(List<String> fields) {
        return bareNames.contains(bare(fields.get(0)));
    }

    Match match(List<String> fields) {
        int[] positions = new int[names.size()];
        Arrays.fill(positions, MISSING);
        boolean[] taken = new boolean[fields.size()];
        for (UnaryOperator<String> form : List.<UnaryOperator<String>>of(
                String::strip, name -> name.strip().toLowerCase(Locale.ROOT), CsvHeader::bare)) {
            List<String> forms = fields.stream().map(form).toList();
            for (int column = 0; column < positions.length; column++) {
                if (positions[column] != MISSING) {
                    continue;
                }
                String name = form.apply(names.get(column));
                for (int field = 0; field < taken.length; field++) {
                    if (!taken[field] && !name.isEmpty() && forms.get(field).equals(name)) {
                        positions[column] = positions[column] == MISSING ? field : REPEATED;
                        taken[field] = true;
                    }
                }
            }
        }
        return new Match(names, fields, positions);
    }

    /**
     * Whether a file's first record looks like names: all are different words, and one is a column's name, or has no digit
     * where each value below it has one.
     */
    boolean mayHaveOtherNames(List<String> first, List<List<String>> below) {
        List<String> words = first.subList(0, Math.min(first.size(), names.size()));
        return Set.copyOf(words).size() == words.size()
                && words.stream()
                        .allMatch(word -> word.codePoints().anyMatch(Character::isLetter)
                                || word.strip().equals("#"))
                && IntStream.range(0, words.size())
                        .anyMatch(field -> bareNames.contains(bare(words.get(field)))
                                || (!hasDigit(words.get(field)) && allHaveDigits(below, field)));
    }

    private static boolean allHaveDigits(List<List<String>> records, int field) {
        List<String> values = records.stream()
                .filter(fields -> field < fields.size())
                .map(fields -> fields.get(field))
                .filter(value -> !value.isBlank())
                .toList();
        return !values.isEmpty() && values.stream().allMatch(CsvHeader::hasDigit);
    }

    private static boolean hasDigit(String text) {
        return text.chars().anyMatch(Character::isDigit);
    }

    private static String bare(String name) {
        StringBuilder bare = new StringBuilder(name.length());
        for (int i = 0; i < name.length(); i++) {
            char c = name.charAt(i);
            if (c != '_' && c != '-' && !Character.isWhitespace(c) && !Character.isSpaceChar(c)) {
                bare.append(Character.toLowerCase(c));
            }
        }
        return bare.toString();
    }

    /** @param positions for each column, the field that has its name */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Match(List<String> names, List<String> fields, int[] positions) {
        boolean isHeader() {
            return positions.length > 0 && Arrays.stream(positions).allMatch(position -> position >= 0);
        }

        /** Whether it has too many of the names to be a row. */
        boolean resemblesHeader() {
            long found = Arrays.stream(positions).filter(p -> p != MISSING).count();
            return found >= 2 && found * 2 >= positions.length;
        }

        /** Whether nothing in it speaks against reading the fields as the columns, one by one. */
        boolean keepsOrder() {
            return width() == positions.length
                    && IntStream.range(0, positions.length).allMatch(i -> positions[i] == i || positions[i] == MISSING);
        }

        /** The number of fields, without those at the end that have no name. */
        int width() {
            int width = fields.size();
            while (width > 0 && fields.get(width - 1).isBlank()) {
                width--;
            }
            return width;
        }

        /** Why it is not a header. */
        String defect() {
            int column = 0;
            while (positions[column] >= 0) {
                column++;
            }
            return (positions[column] == MISSING ? "lacks the name " : "repeats the name ") + names.get(column);
        }
    }
}
