package dev.skep.hiveql.compat.planner;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.calcite.plan.RelHintsPropagator;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.rel.RelHomogeneousShuttle;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rel.logical.LogicalWindow;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlAggFunction;

/**
 * Flink's rule that makes windows of OVER calls, with one list of constants for all the windows of a plan. A window
 * names a constant by its index, so two that differ only in a constant would be taken for the same.
 *
 * <p>This is for streams. Unlike the {@link WindowStacker}, it leaves the text of the plan as it is.
 */
final class WindowConstants extends RelOptRule {
    static final RelOptRule FLINKS = CoreRules.PROJECT_TO_LOGICAL_PROJECT_AND_WINDOW;

    private final List<RexLiteral> constants = new ArrayList<>();

    @SuppressWarnings("deprecation") // Its successor needs a generated class for the settings.
    WindowConstants() {
        super(operandJ(Project.class, null, Project::containsOver, any()), FLINKS.relBuilderFactory, "WindowConstants");
    }

    @Override
    public void onMatch(RelOptRuleCall call) {
        FLINKS.onMatch(new RelOptRuleCall(call.getPlanner(), call.getOperand0(), call.rels, Map.of()) {
            @Override
            public void transformTo(RelNode windows, Map<RelNode, RelNode> equal, RelHintsPropagator hints) {
                call.transformTo(
                        windows.accept(new RelHomogeneousShuttle() {
                            @Override
                            public RelNode visit(RelNode node) {
                                RelNode visited = super.visit(node);
                                return visited instanceof LogicalWindow window && !window.constants.isEmpty()
                                        ? renumbered(window)
                                        : visited;
                            }
                        }),
                        equal,
                        hints);
            }
        });
    }

    private LogicalWindow renumbered(LogicalWindow window) {
        window.constants.stream()
                .filter(constant -> !constants.contains(constant))
                .forEach(constants::add);
        int width = window.getInput().getRowType().getFieldCount();
        RexShuttle toShared = new RexShuttle() {
            @Override
            public RexNode visitInputRef(RexInputRef reference) {
                return reference.getIndex() < width
                        ? reference
                        : new RexInputRef(
                                width + constants.indexOf(window.constants.get(reference.getIndex() - width)),
                                reference.getType());
            }
        };
        List<Window.Group> groups = window.groups.stream()
                .map(group -> new Window.Group(
                        group.keys,
                        group.isRows,
                        group.lowerBound.accept(toShared),
                        group.upperBound.accept(toShared),
                        group.orderKeys,
                        group.aggCalls.stream()
                                .map(aggregate -> new Window.RexWinAggCall(
                                        (SqlAggFunction) aggregate.getOperator(),
                                        aggregate.getType(),
                                        toShared.apply(aggregate.getOperands()),
                                        aggregate.ordinal,
                                        aggregate.distinct,
                                        aggregate.ignoreNulls))
                                .toList()))
                .toList();
        return LogicalWindow.create(window.getTraitSet(), window.getInput(), constants, window.getRowType(), groups);
    }
}
