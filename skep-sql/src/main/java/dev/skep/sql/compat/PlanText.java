package dev.skep.sql.compat;

import dev.skep.flink.input.Resource;
import dev.skep.sql.engine.PlanFacts;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.operations.QueryOperation;

/**
 * Reads the text of Flink's plans, which have no typed form outside the planner's class loader. {@link DayPlan} helps it.
 * {@code PlanTextTest} plans a query for each pattern here, so a Flink that words its plans differently fails the build.
 */
final class PlanText {
    private static final String PHYSICAL_PLAN = "== Optimized Physical Plan ==";
    private static final Pattern DATE = Pattern.compile("\\bCURRENT_DATE\\b");
    private static final Pattern TIME =
            Pattern.compile("\\b(CURRENT_TIME|CURRENT_TIMESTAMP|CURRENT_ROW_TIMESTAMP|LOCALTIME|LOCALTIMESTAMP)\\b"
                    + "|\\b(NOW|UNIX_TIMESTAMP)\\(\\)");
    private static final Pattern RANDOM = Pattern.compile("(?i)\\b(RAND|RAND_INTEGER|UUID|CURRENT_ROW_TIMESTAMP)\\(");
    private static final Pattern NONDETERMINISTIC = Pattern.compile(
            "\\b(RAND|RAND_INTEGER|UUID|NOW|LOCALTIME|LOCALTIMESTAMP|CURRENT_(DATE|TIME|TIMESTAMP|ROW_TIMESTAMP|WATERMARK))\\(|UNIX_TIMESTAMP\\(\\)");
    private static final Pattern WINDOW =
            Pattern.compile("watermark=|WatermarkAssigner|Window(Aggregate|TableFunction|Join|Rank|Deduplicate)");
    private static final Pattern LOOKUP = Pattern.compile("LookupJoin\\(table=\\[([^\\]]+)]");
    private static final Pattern CHANGELOG_MODE = Pattern.compile("changelogMode=\\[([^\\]]*)]");

    private final String logical;

    private PlanText(String logical) {
        this.logical = logical;
    }

    /** The logical plans of some queries, with their views expanded, before the optimizer has replaced the clock by a constant. */
    static PlanText of(List<QueryOperation> queries) {
        return new PlanText(queries.stream().map(PlanText::explain).collect(Collectors.joining("\n")));
    }

    /** The time, or else the date, if the queries ask for it. */
    Optional<Resource> clock() {
        return TIME.matcher(logical).find()
                ? Optional.of(Resource.TIME)
                : Optional.of(Resource.DATE).filter(any -> DATE.matcher(logical).find());
    }

    /** Whether they call a function that gives another value for each row. */
    boolean isRandom() {
        return RANDOM.matcher(logical).find();
    }

    /** Whether they have a correlated subquery or a lateral join. */
    boolean isCorrelated() {
        return logical.contains("$cor");
    }

    static String optimized(TableEnvironment planner, String query, ExplainDetail... details) {
        String plans = planner.explainSql(query, details);
        return plans.substring(plans.indexOf(PHYSICAL_PLAN));
    }

    static PlanFacts.Optimized factsOf(TableEnvironment planner, String query) {
        String plan = optimized(planner, query, ExplainDetail.CHANGELOG_MODE);
        String withoutStrings = plan.replaceAll("'[^']*'", "''");
        return new PlanFacts.Optimized(
                // The first operator is the result. A batch plan has no changelog modes.
                CHANGELOG_MODE
                        .matcher(plan)
                        .results()
                        .limit(1)
                        .anyMatch(mode -> !mode.group(1).equals("I")),
                NONDETERMINISTIC
                        .matcher(withoutStrings)
                        .results()
                        .map(call -> call.group().replaceAll("\\W", ""))
                        .findFirst(),
                WINDOW.matcher(withoutStrings).find(),
                LOOKUP.matcher(withoutStrings)
                        .results()
                        .map(join -> join.group(1))
                        .collect(Collectors.toSet()));
    }

    /** The planner has a class loader of its own, so its classes can only be called by name. */
    private static String explain(QueryOperation query) {
        Method tree = MethodUtils.getAccessibleMethod(query.getClass(), "getCalciteTree");
        if (tree == null) {
            return query.getChildren().stream().map(PlanText::explain).collect(Collectors.joining("\n"));
        }
        try {
            return String.valueOf(tree.getReturnType().getMethod("explain").invoke(tree.invoke(query)));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Flink's planner does not explain a logical plan", e);
        }
    }
}
