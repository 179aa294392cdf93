package dev.skep.sql.compat;

import dev.skep.core.table.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Flink's physical plan for one day of a query. It shows whether the day is made of a source's rows of that day alone,
 * since the planner moves the day's filter as near to each scan as is right.
 */
final class DayPlan {
    private static final Pattern STEP = Pattern.compile("([ :+-]*)(\\w+)(\\(.*)");
    private static final Pattern SCANNED = Pattern.compile("\\(table=\\[\\[[^,]+, ([^,]+), ([^,\\]]+)");
    private static final Pattern GROUPS = Pattern.compile("(?i)(?:groupBy|partitionBy|grouping)=\\[([^\\]]*)");
    private static final Pattern SHIFT = Pattern.compile("(?i)INTERVAL|TIMESTAMPADD|DATE_?ADD|DATE_SUB|ADD_MONTHS");
    private static final Pattern CALL = Pattern.compile("([\\w$]+|[-+*/])\\(");

    /** They spell a row's own day, where any other function may give another. */
    private static final Pattern SPELLING = Pattern.compile(
            "CAST|(VAR)?CHAR|TIMESTAMP(_WITH_LOCAL_TIME_ZONE)?|DATE_FORMAT|TO_DATE|TO_TIMESTAMP(_LTZ)?|FROM_UNIXTIME|/|SUBSTR(ING)?|LEFT|REPLACE");

    private static final Pattern WINDOW_WITHIN_A_DAY =
            Pattern.compile("(TUMBLE|CUMULATE)\\(.*size=\\[(\\d+ (ms|s|min|h)|1 d)]");

    private record Step(int depth, String kind, String terms) {}

    private final List<Step> steps = new ArrayList<>();
    private final Map<String, String> day;

    /** @param day the keys that hold the date, with their values */
    DayPlan(String plan, Map<String, String> day) {
        this.day = day;
        plan.lines()
                .skip(1)
                .takeWhile(line -> !line.startsWith("=="))
                .map(STEP::matcher)
                .filter(Matcher::matches)
                .forEach(line -> steps.add(new Step(line.group(1).length(), line.group(2), line.group(3))));
    }

    /** @param others the query's other tables, with their databases. Any further name may stand for this source */
    boolean keepsToTheDayOf(TableName source, Collection<String> others) {
        int[] scans = IntStream.range(0, steps.size())
                .filter(index -> SCANNED.matcher(steps.get(index).terms())
                        .results()
                        .map(name -> name.group(1) + "." + name.group(2))
                        .anyMatch(name -> name.equals(source.toString()) || !others.contains(name)))
                .toArray();
        return IntStream.of(scans).allMatch(scan -> reachesTheFilter(scan, scans.length == 1));
    }

    private boolean reachesTheFilter(int scan, boolean isOnlyScan) {
        boolean givesTheDay = isOnlyScan && namesTheDay(steps.get(scan).terms());
        int depth = steps.get(scan).depth();
        for (int index = scan - 1; index >= 0; index--) {
            Step step = steps.get(index);
            if (step.depth() >= depth) {
                continue;
            }
            depth = step.depth();
            if (step.kind().equals("Calc") && picksTheDay(step)) {
                return true;
            }
            if (!keepsDaysApart(step, givesTheDay)) {
                return false;
            }
        }
        return false;
    }

    private boolean keepsDaysApart(Step step, boolean givesTheDay) {
        return switch (step.kind()) {
            case "Exchange", "Sort", "Union", "Correlate", "Expand", "LookupJoin" -> true;
            case "Calc" -> !SHIFT.matcher(step.terms()).find();
            case "WindowTableFunction" ->
                WINDOW_WITHIN_A_DAY.matcher(step.terms()).find();
            default ->
                step.kind().endsWith("Join")
                        ? givesTheDay
                        : GROUPS.matcher(step.terms())
                                .results()
                                .anyMatch(keys -> namesTheDay(keys.group(1))
                                        || keys.group(1).contains("window_"));
        };
    }

    private boolean namesTheDay(String text) {
        return day.keySet().stream()
                .allMatch(key -> Pattern.compile("(?i)\\b" + Pattern.quote(key) + "\\b")
                        .matcher(text)
                        .find());
    }

    private boolean picksTheDay(Step calc) {
        String where = calc.terms().substring(Math.max(0, calc.terms().lastIndexOf("where=[")));
        return where.startsWith("where=[") && day.values().stream().allMatch(value -> picks(where, value));
    }

    private static boolean picks(String where, String value) {
        return Pattern.compile("(?<![<>])=\\(([^<>=]*), '?" + Pattern.quote(value))
                .matcher(where)
                .results()
                .anyMatch(test -> CALL.matcher(test.group(1))
                        .results()
                        .allMatch(call -> SPELLING.matcher(call.group(1)).matches()));
    }
}
