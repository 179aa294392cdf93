package dev.skep.hiveql.compat.planner;

import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Project;
import org.apache.flink.table.planner.plan.rules.logical.FlinkAggregateProjectMergeRule;

/**
 * Flink's rule that merges a projection into the aggregate above it, held back where two keys of grouping sets are
 * copies of one column. As one key, they could no longer be left out separately.
 */
final class ProjectionIntoAggregate extends FlinkAggregateProjectMergeRule {
    static final RelOptRule FLINKS = FlinkAggregateProjectMergeRule.INSTANCE;
    static final RelOptRule CORRECTED = new ProjectionIntoAggregate();

    private ProjectionIntoAggregate() {
        super(Config.DEFAULT);
    }

    @Override
    public boolean matches(RelOptRuleCall call) {
        Aggregate aggregate = call.rel(0);
        Project project = call.rel(1);
        return aggregate.getGroupType() == Aggregate.Group.SIMPLE
                || aggregate.getGroupSet().asList().stream()
                                .map(project.getProjects()::get)
                                .distinct()
                                .count()
                        == aggregate.getGroupCount();
    }
}
