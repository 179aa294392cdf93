package dev.skep.hiveql.compat.planner;

import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.table.planner.plan.rules.logical.FlinkAggregateJoinTransposeRule;

/**
 * Flink's rule that aggregates the sides of a join before it joins them, held to joins whose sides both have a key. A
 * side without one would be aggregated to one row even if it had none.
 */
final class AggregateBelowJoin extends FlinkAggregateJoinTransposeRule {
    static final RelOptRule FLINKS = FlinkAggregateJoinTransposeRule.EXTENDED;
    static final RelOptRule CORRECTED = new AggregateBelowJoin();

    private AggregateBelowJoin() {
        super(LogicalAggregate.class, LogicalJoin.class, RelFactories.LOGICAL_BUILDER, true);
    }

    @Override
    public boolean matches(RelOptRuleCall call) {
        Aggregate aggregate = call.rel(0);
        Join join = call.rel(1);
        ImmutableBitSet keys = aggregate.getGroupSet().union(RelOptUtil.InputFinder.bits(join.getCondition()));
        int right = join.getLeft().getRowType().getFieldCount();
        return keys.intersects(ImmutableBitSet.range(right)) && keys.nextSetBit(right) >= 0 && super.matches(call);
    }
}
