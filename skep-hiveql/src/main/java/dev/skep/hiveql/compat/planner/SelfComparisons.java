package dev.skep.hiveql.compat.planner;

import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelHomogeneousShuttle;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.sql.SqlKind;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.planner.functions.bridging.BridgingSqlFunction;

/**
 * Hides from Flink that a comparison has one column on both sides, perhaps under two names. Flink would take
 * {@code a = a} for true and {@code a < a} for false where the column is NULL.
 */
final class SelfComparisons extends RelHomogeneousShuttle {
    private static final Set<SqlKind> TAKEN_FOR_TRUE =
            Set.of(SqlKind.EQUALS, SqlKind.LESS_THAN_OR_EQUAL, SqlKind.GREATER_THAN_OR_EQUAL);
    private static final Set<SqlKind> TAKEN_FOR_FALSE =
            Set.of(SqlKind.NOT_EQUALS, SqlKind.LESS_THAN, SqlKind.GREATER_THAN);

    @Override
    public RelNode visit(RelNode node) {
        RelNode visited = super.visit(node);
        if (!(visited instanceof Filter || visited instanceof Project || visited instanceof Join)) {
            return visited;
        }
        List<RexNode> conjuncts = RelOptUtil.conjunctions(
                visited instanceof Filter filter
                        ? filter.getCondition()
                        : visited instanceof Join join ? join.getCondition() : null);
        return visited.accept(new RexShuttle() {
            @Override
            public RexNode visitSubQuery(RexSubQuery subquery) {
                RelNode rows = subquery.rel.accept(SelfComparisons.this);
                return super.visitSubQuery(rows.equals(subquery.rel) ? subquery : subquery.clone(rows));
            }

            @Override
            @SuppressWarnings("ReferenceEquality") // An equal call may also stand below a NOT.
            public RexNode visitCall(RexCall call) {
                // In a conjunct, false drops the row as NULL does.
                boolean endangered = call.isA(TAKEN_FOR_TRUE)
                        || (call.isA(TAKEN_FOR_FALSE) && conjuncts.stream().noneMatch(conjunct -> conjunct == call));
                if (endangered
                        && call.getOperands().get(0) instanceof RexInputRef one
                        && call.getOperands().get(1) instanceof RexInputRef other
                        && one.getType().isNullable()
                        && mayBeSame(visited.getInputs(), one.getIndex(), other.getIndex())) {
                    RexBuilder builder = visited.getCluster().getRexBuilder();
                    RexNode hidden = builder.makeCall(
                            one.getType(),
                            BridgingSqlFunction.of(visited.getCluster(), BuiltInFunctionDefinitions.COALESCE),
                            List.of(one, one));
                    return call.clone(call.getType(), List.of(hidden, other));
                }
                return super.visitCall(call);
            }
        });
    }

    /** The columns are numbered through all the inputs. */
    private static boolean mayBeSame(List<RelNode> inputs, int one, int other) {
        int first = 0;
        for (RelNode input : inputs) {
            int end = first + input.getRowType().getFieldCount();
            if (Math.min(one, other) >= first && Math.max(one, other) < end) {
                return mayBeSame(input, one - first, other - first);
            }
            first = end;
        }
        return false;
    }

    private static boolean mayBeSame(RelNode node, int one, int other) {
        if (one == other) {
            return true;
        }
        if (node instanceof Project project) {
            RexNode left = project.getProjects().get(one);
            RexNode right = project.getProjects().get(other);
            return left.equals(right)
                    || (left instanceof RexInputRef a
                            && right instanceof RexInputRef b
                            && mayBeSame(project.getInput(), a.getIndex(), b.getIndex()));
        }
        if (node instanceof Aggregate aggregate) {
            List<Integer> keys = aggregate.getGroupSet().asList();
            return Math.max(one, other) < keys.size()
                    && mayBeSame(aggregate.getInput(), keys.get(one), keys.get(other));
        }
        if (node instanceof SetOp) {
            return node.getInputs().stream().anyMatch(branch -> mayBeSame(branch, one, other));
        }
        return (node instanceof Filter || node instanceof Sort || node instanceof Join || node instanceof Correlate)
                && mayBeSame(node.getInputs(), one, other);
    }
}
