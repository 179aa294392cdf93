package dev.skep.bench.answers;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Cases of one kind that read one database. Hive's answers to a set are recorded in one file. */
record CaseSet(String suite, String name, Kind kind, SampleDatabase database, List<Case> cases) {
    enum Kind {
        /** Each stands alone. */
        QUERIES,
        /** The statements run in order in a new database, and the queries among them show what the others did. */
        SCRIPT,
        /** Each is evaluated on every row of the table of awkward values. */
        EXPRESSIONS
    }

    /**
     * A statement or an expression.
     *
     * @param settings the SET statements that come before it
     * @param sorted whether the order of the rows counts
     */
    record Case(List<String> settings, String text, boolean sorted) {
        static Case unsorted(String text) {
            return new Case(List.of(), text, false);
        }

        List<String> statements() {
            return Stream.concat(settings.stream(), Stream.of(text)).toList();
        }
    }

    /** What a report calls the case. */
    String nameOf(Case one) {
        return kind == Kind.EXPRESSIONS ? one.text() : name + ": " + one.text();
    }

    /** Keeps the cases whose names are wanted. A script is kept or dropped whole, by its own name. */
    CaseSet filter(Predicate<String> wanted) {
        if (kind == Kind.SCRIPT) {
            return wanted.test(name) ? this : new CaseSet(suite, name, kind, database, List.of());
        }
        return new CaseSet(
                suite,
                name,
                kind,
                database,
                cases.stream().filter(one -> wanted.test(nameOf(one))).toList());
    }

    /** The query that evaluates the expressions. Its first column is the row's id. */
    static String evaluating(List<Case> expressions) {
        return "SELECT id, "
                + String.join(", ", expressions.stream().map(Case::text).toList()) + " FROM edge";
    }
}
