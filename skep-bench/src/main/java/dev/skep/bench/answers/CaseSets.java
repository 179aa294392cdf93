package dev.skep.bench.answers;

import dev.skep.bench.answers.CaseSet.Case;
import dev.skep.bench.answers.CaseSet.Kind;
import dev.skep.hiveql.function.Builtins;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.Strings;

/** Reads and generates the cases. */
final class CaseSets {
    static final long SEED = 1;
    static final int EXPRESSIONS = 2000;

    private static final List<String> QUERIES =
            List.of("basics", "types", "joins", "groups", "windows", "nested", "subqueries", "reports");
    private static final List<String> SCRIPTS = List.of("inserts", "changes", "definitions", "defaults");

    private static final int FIRST_RECORDED_QUERY = 625;
    private static final int LAST_RECORDED_QUERY = 652;

    /** An ORDER BY outside all parentheses, in a statement that is written so that no two rows tie. */
    private static final Pattern SORTED = Pattern.compile("(?is).*order by(?:[^()]|\\([^()]*\\))*");

    /** Marks a query that Hive's vectorized code gets wrong. */
    private static final String ROW_BY_ROW = "/* row by row */";

    private CaseSets() {}

    /** The sets whose answers are recorded. */
    static List<CaseSet> recorded() {
        return Stream.of(
                        corpus(),
                        List.of(functions(), generated(SEED, EXPRESSIONS), generatedQueries()),
                        Stream.of(SampleDatabase.values()).map(CaseSets::tables).toList())
                .flatMap(List::stream)
                .toList();
    }

    /** The recorded sets that have one of the names, or are in a suite that has. All of them, if there is no name. */
    static List<CaseSet> recorded(List<String> names) {
        List<CaseSet> all = recorded();
        List<String> known = all.stream()
                .flatMap(set -> Stream.of(set.suite(), set.name()))
                .distinct()
                .toList();
        for (String name : names) {
            if (!known.contains(name)) {
                throw new IllegalArgumentException("No cases are named %s. The names are %s.".formatted(name, known));
            }
        }
        return all.stream()
                .filter(set -> names.isEmpty() || names.contains(set.suite()) || names.contains(set.name()))
                .toList();
    }

    /** Statements like a working warehouse's. The scripts come first, since each has to run in one thread. */
    static List<CaseSet> corpus() {
        return Stream.concat(
                        SCRIPTS.stream().map(file -> corpus(file, Kind.SCRIPT)),
                        QUERIES.stream().map(file -> corpus(file, Kind.QUERIES)))
                .toList();
    }

    private static CaseSet corpus(String file, Kind kind) {
        List<String> settings = new ArrayList<>();
        List<Case> cases = new ArrayList<>();
        for (String statement : Answers.statements(Answers.resource("corpus/" + file + ".sql"))) {
            if (Strings.CI.startsWith(statement, "set ")) {
                settings.add(statement);
                continue;
            }
            List<String> own = new ArrayList<>(settings);
            if (statement.contains(ROW_BY_ROW)) {
                own.add("SET hive.vectorized.execution.enabled=false");
            }
            cases.add(new Case(own, statement, SORTED.matcher(statement).matches()));
        }
        return new CaseSet("corpus", file, kind, SampleDatabase.WAREHOUSE, cases);
    }

    /** Calls of every function that Skep has. */
    static CaseSet functions() {
        List<String> calls = Answers.resource("functions.txt")
                .lines()
                .filter(line -> !line.startsWith("--"))
                .flatMap(line -> Stream.of(line.split(" ;; ", -1)))
                .filter(call -> !call.isBlank())
                .toList();
        String all = " " + String.join(" ", calls) + Answers.resource("corpus/nested.sql")
                + Answers.resource("corpus/groups.sql");
        List<String> missed = Builtins.names().stream()
                .filter(name -> !name.startsWith("_")
                        && !Pattern.compile("\\b" + name + "\\b").matcher(all).find())
                .toList();
        if (!missed.isEmpty()) {
            throw new IllegalStateException("No case calls " + missed);
        }
        return expressions("functions", calls);
    }

    static CaseSet generated(long seed, int count) {
        return expressions("generated", new Generator(seed).expressions(count));
    }

    private static CaseSet expressions(String name, List<String> texts) {
        return new CaseSet(
                name,
                name,
                Kind.EXPRESSIONS,
                SampleDatabase.EDGES,
                texts.stream().map(Case::unsorted).toList());
    }

    private static CaseSet generatedQueries() {
        List<Case> cases = IntStream.rangeClosed(FIRST_RECORDED_QUERY, LAST_RECORDED_QUERY)
                .mapToObj(number -> QueryGenerator.statement(SEED, number))
                .map(query -> new Case(List.of(), query.sql(), query.sorted()))
                .toList();
        return new CaseSet("queries", "queries", Kind.QUERIES, SampleDatabase.SMALL, cases);
    }

    /** In a replay Skep fills the database. These cases show that its tables hold what Hive's did. */
    private static CaseSet tables(SampleDatabase database) {
        return new CaseSet(
                "tables",
                "tables-" + database.name().toLowerCase(Locale.ROOT),
                Kind.QUERIES,
                database,
                database.tables().stream()
                        .map(table -> Case.unsorted("SELECT * FROM " + table))
                        .toList());
    }
}
