package dev.skep.hiveql.compat.planner;

import java.util.List;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelHomogeneousShuttle;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexProgramBuilder;
import org.apache.flink.table.planner.plan.nodes.logical.FlinkLogicalCalc;

/**
 * Hides from an aggregate that its input is sorted. Flink would take the input's order for that of the aggregate's
 * first phase, and fail to sort that by columns which it does not have.
 */
final class UnsortedAggregates extends RelHomogeneousShuttle {
    @Override
    public RelNode visit(RelNode node) {
        RelNode visited = super.visit(node);
        if (!(visited instanceof Aggregate aggregate)) {
            return visited;
        }
        RelNode input = aggregate.getInput();
        RelTraitSet unsorted = input.getTraitSet().replace(RelCollations.EMPTY);
        if (unsorted.equals(input.getTraitSet())) {
            return aggregate;
        }
        RexBuilder builder = input.getCluster().getRexBuilder();
        RexProgramBuilder columns = new RexProgramBuilder(input.getRowType(), builder);
        columns.addIdentity();
        // Flink generates no code for a Calc that does nothing.
        columns.addProject(builder.makeLiteral(true), null);
        return aggregate.copy(
                aggregate.getTraitSet(),
                List.of(new FlinkLogicalCalc(input.getCluster(), unsorted, input, columns.getProgram())));
    }
}
