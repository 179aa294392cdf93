package dev.skep.hiveql.compat.planner;

import java.lang.reflect.Field;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.planner.plan.optimize.program.FlinkGroupProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkRuleSetProgram;
import org.apache.flink.table.planner.plan.rules.logical.SimplifyFilterConditionRule;
import scala.Tuple2;

/** Flink's rule that simplifies a filter, stopped where it turns a condition into another and back without end. */
final class BoundedSimplification extends SimplifyFilterConditionRule {
    /** A condition can also come back for good reason, as when it is pushed down again. */
    private static final int MOST_VISITS = 10;

    private record Visit(RelNode input, RexNode condition) {}

    private final Map<Visit, Integer> visits = new HashMap<>();

    private BoundedSimplification() {
        super(false, "BoundedSimplification");
    }

    /** In a phase of the optimizer, and in all that it is made of. */
    static void install(Object phase) {
        if (phase instanceof FlinkRuleSetProgram<?> rules) {
            Collections.replaceAll(rules.rules(), SimplifyFilterConditionRule.INSTANCE(), new BoundedSimplification());
        } else if (phase instanceof FlinkGroupProgram<?> group) {
            try {
                Field programs = FlinkGroupProgram.class.getDeclaredField("programs");
                programs.setAccessible(true);
                ((List<?>) programs.get(group)).forEach(named -> install(((Tuple2<?, ?>) named)._1()));
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("Skep needs the private field FlinkGroupProgram.programs of Flink's planner", e);
            }
        }
    }

    @Override
    public void onMatch(RelOptRuleCall call) {
        Filter filter = call.rel(0);
        simplify(filter, new boolean[1]).foreach(simpler -> {
            if (visits.merge(new Visit(filter.getInput(), filter.getCondition()), 1, Integer::sum) <= MOST_VISITS) {
                call.transformTo(simpler);
                call.getPlanner().prune(filter);
            }
            return simpler;
        });
    }
}
