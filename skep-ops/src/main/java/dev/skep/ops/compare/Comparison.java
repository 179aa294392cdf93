package dev.skep.ops.compare;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.materialized.JobRole;
import dev.skep.core.table.SqlText;
import dev.skep.ops.sql.BatchSql;
import dev.skep.ops.sql.Field;
import dev.skep.ops.sql.PartitionScope;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One job that compares two queries. Equal rows cancel out first, so a key that is there twice is no obstacle. */
public final class Comparison {
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    private static final String QUERY = """
            WITH counted AS (
              SELECT p, k, r, SUM(a) AS a, SUM(e) AS e FROM (%1$s UNION ALL %2$s) GROUP BY p, k, r
            ), keyed AS (
              SELECT p, k, SUM(a) AS total, SUM(GREATEST(a - e, 0)) AS a, SUM(GREATEST(e - a, 0)) AS e,
                MIN(CASE WHEN a > e THEN r END) AS ar, MIN(CASE WHEN e > a THEN r END) AS er
              FROM (SELECT p, CASE WHEN a <> e THEN k END AS k, r, a, e FROM counted) GROUP BY p, k
            ), judged AS (
              SELECT *, CASE WHEN a = 1 AND e = 1 THEN %3$s(ar, er, %4$s, %5$s) WHEN a > e THEN '>' WHEN e > 0 THEN '<' ELSE '' END AS c
              FROM keyed
            )
            SELECT p, c, totals, found, extra, missing, k, ar, er FROM (
              SELECT *, SUM(total) OVER same AS totals, COUNT(*) OVER same AS found, SUM(a) OVER same AS extra,
                SUM(e) OVER same AS missing, ROW_NUMBER() OVER (PARTITION BY p, c ORDER BY k) AS n
              FROM judged WINDOW same AS (PARTITION BY p, c)
            ) WHERE n <= %6$d
            """;

    /** A query, and what to call it in a message. */
    public record Side(String name, String query, List<Field> columns) {
        public static Side of(BatchSql sql, String name, String query) {
            return new Side(name, query, sql.describe(query));
        }

        Field column(String wanted) {
            return columns.stream()
                    .filter(column -> column.name().equalsIgnoreCase(wanted))
                    .findFirst()
                    .orElseThrow(() -> new SkepException(
                            ErrorCode.INVALID_OPTION,
                            "%s has no column '%s'".formatted(name, wanted),
                            "Its columns are "
                                    + columns.stream().map(Field::name).toList() + ".",
                            "--ignore leaves out a column that only one table has."));
        }
    }

    private final Side actual;
    private final Side expected;
    private final ComparisonOptions rules;
    private final boolean resummed;
    private final List<String> partitionKeys;
    private final List<String> columns;
    private final List<String> key;

    /**
     * Findings are kept apart by the partition keys, and a row is looked for only in its own partition.
     *
     * @param resummed the two sides have added up floating-point numbers in different orders
     */
    public Comparison(
            Side actual, Side expected, List<String> partitionKeys, ComparisonOptions rules, boolean resummed) {
        if (rules.key().isEmpty() && rules.tolerance().signum() > 0) {
            throw new SkepException(
                    ErrorCode.INVALID_OPTION,
                    "--tolerance needs a --key, by which to pair the rows of " + actual.name());
        }
        this.resummed = resummed;
        this.actual = actual;
        this.expected = expected;
        this.rules = rules;
        this.partitionKeys = partitionKeys;
        List<String> all = Stream.concat(actual.columns().stream(), expected.columns().stream())
                .map(column -> column.name().toLowerCase(Locale.ROOT))
                .distinct()
                .toList();
        rules.ignored().stream().filter(name -> !all.contains(name)).forEach(actual::column);
        this.columns =
                all.stream().filter(name -> !rules.ignored().contains(name)).toList();
        this.key = rules.key().isEmpty()
                ? columns.stream()
                        .filter(name -> !resummed || actual.column(name).digits() == 0)
                        .toList()
                : rules.key();
        Stream.concat(key.stream(), columns.stream()).forEach(this::requireComparable);
    }

    private void requireComparable(String name) {
        Field one = actual.column(name);
        Field other = expected.column(name);
        if ((one.kind() == Field.Kind.NUMBER) != (other.kind() == Field.Kind.NUMBER)) {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_TYPE,
                            "cannot compare %s, which is %s in %s and %s in %s"
                                    .formatted(name, one.type(), actual.name(), other.type(), expected.name()))
                    .withAdvice("Compare with a view that casts it, or leave it out with --ignore.");
        }
    }

    /** The findings by the values of the partition keys. */
    public Map<List<@Nullable Object>, ComparisonResult> run(BatchSql sql, PartitionScope scope, JobRole role) {
        String digits = columns.stream()
                .map(name -> Integer.toHexString(resummed ? actual.column(name).digits() : 0))
                .collect(Collectors.joining());
        String query = QUERY.formatted(
                rows(actual, scope, 1),
                rows(expected, scope, 0),
                SqlText.name(BatchSql.DIFFERING_CELLS),
                SqlText.string(rules.tolerance().toPlainString()),
                SqlText.string(digits),
                Math.max(1, rules.samples()));
        Map<List<@Nullable Object>, ComparisonResult> findings = new HashMap<>();
        sql.query(query, role).stream()
                .collect(Collectors.groupingBy(row -> row.subList(0, 2), LinkedHashMap::new, Collectors.toList()))
                .forEach((group, rows) -> findings.merge(cells(group.get(0)), findings(rows), ComparisonResult::plus));
        return findings;
    }

    private String rows(Side side, PartitionScope scope, int isActual) {
        Function<List<String>, String> text =
                names -> Field.rowText(names.stream().map(side::column).toList());
        return "SELECT %s AS p, %s AS k, %s AS r, CAST(%d AS BIGINT) AS a, CAST(%d AS BIGINT) AS e FROM (SELECT %s FROM (%s) WHERE %s)"
                .formatted(
                        text.apply(partitionKeys),
                        text.apply(key),
                        text.apply(columns),
                        isActual,
                        1 - isActual,
                        side.columns().stream().map(this::asStored).collect(Collectors.joining(", ")),
                        side.query(),
                        scope.toSql(side.columns()));
    }

    private String asStored(Field column) {
        String value = column.kind() == Field.Kind.PADDED_TEXT
                ? "TRIM(TRAILING ' ' FROM CAST(" + column.quoted() + " AS STRING))"
                : column.quoted();
        boolean emptyIsNull = column.kind() == Field.Kind.TEXT && partitionKeys.contains(column.name());
        return (emptyIsNull ? "NULLIF(" + value + ", '')" : value) + " AS " + column.quoted();
    }

    /** The result for the keys that differ in the same way. Where a key has several unmatched rows, none is paired with another. */
    private ComparisonResult findings(List<List<@Nullable Object>> group) {
        List<@Nullable Object> first = group.get(0);
        String how = String.valueOf(first.get(1));
        long rows = number(first.get(2));
        if (how.isEmpty()) {
            return new ComparisonResult(rows, 0, 0, 0, Map.of(), List.of());
        }
        boolean paired = Character.isDigit(how.charAt(0));
        List<String> shown = paired
                ? Stream.of(how.split(",", -1))
                        .map(position -> columns.get(Integer.parseInt(position)))
                        .toList()
                : columns;
        List<ComparisonResult.Sample> samples = group.stream()
                .limit(rules.samples())
                .map(row -> new ComparisonResult.Sample(
                        paired ? "different" : how.equals("<") ? "missing" : "extra",
                        key.equals(columns) ? Map.of() : named(key, row.get(6), key),
                        named(columns, row.get(7), shown),
                        named(columns, row.get(8), shown)))
                .toList();
        long keys = number(first.get(3));
        return paired
                ? new ComparisonResult(
                        rows, 0, 0, keys, shown.stream().collect(Collectors.toMap(name -> name, name -> keys)), samples)
                : new ComparisonResult(rows, number(first.get(5)), number(first.get(4)), 0, Map.of(), samples);
    }

    private static Map<String, @Nullable Object> named(List<String> names, @Nullable Object text, List<String> shown) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        if (text != null) {
            List<@Nullable Object> cells = cells(text);
            shown.forEach(name -> values.put(name, cells.get(names.indexOf(name))));
        }
        return values;
    }

    private static long number(@Nullable Object count) {
        return ((Number) Objects.requireNonNull(count)).longValue();
    }

    /** The values of a row that {@link BatchSql#ROW_TEXT} has given. */
    public static List<@Nullable Object> cells(@Nullable Object text) {
        try {
            return JSON.readValue(String.valueOf(text), new TypeReference<List<@Nullable Object>>() {});
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
