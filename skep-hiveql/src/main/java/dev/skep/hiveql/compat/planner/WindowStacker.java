package dev.skep.hiveql.compat.planner;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelHomogeneousShuttle;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalWindow;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.rex.RexWindowBound;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Turns the OVER calls of each projection into one window operator for each partition and order.
 *
 * <p>A window refers to a constant, such as the offset of a LAG, by an index that follows its input's columns. Flink's
 * own conversion goes wrong with that in two ways. It makes one window of all the calls, and miscounts when it later
 * splits it. And it takes two windows for the same if they differ only in their constants. So here no window needs
 * splitting, and all the windows of a plan share one list of constants.
 */
final class WindowStacker extends RelHomogeneousShuttle {
    private record Sorting(ImmutableBitSet partition, RelCollation order) {}

    private record Frame(boolean rows, RexWindowBound lower, RexWindowBound upper) {}

    private final List<RexLiteral> constants = new ArrayList<>();

    @Override
    public RelNode visit(RelNode node) {
        RelNode visited = super.visit(node);
        return visited instanceof LogicalProject project && project.containsOver()
                ? new Stack(project).build()
                : visited;
    }

    /** The windows of one projection, over a projection of all that they need. */
    private final class Stack {
        private final LogicalProject project;
        private final List<RexNode> inputs = new ArrayList<>();
        private final Map<RexOver, Integer> results = new HashMap<>();

        Stack(LogicalProject project) {
            this.project = project;
        }

        RelNode build() {
            Set<RexOver> calls = new LinkedHashSet<>();
            new RexShuttle() {
                @Override
                public RexNode visitOver(RexOver call) {
                    calls.add(call);
                    return call;
                }

                @Override
                public RexNode visitInputRef(RexInputRef column) {
                    indexOf(inputs, column);
                    return column;
                }
            }.apply(project.getProjects());
            Map<Sorting, List<RexOver>> bySorting = calls.stream()
                    .collect(Collectors.groupingBy(this::sortingOf, LinkedHashMap::new, Collectors.toList()));
            calls.stream()
                    .flatMap(call -> call.getOperands().stream())
                    .filter(operand -> !(operand instanceof RexLiteral))
                    .forEach(operand -> indexOf(inputs, operand));
            if (inputs.isEmpty()) {
                inputs.add(project.getCluster().getRexBuilder().makeLiteral(true));
            }
            RelNode stack = LogicalProject.create(project.getInput(), List.of(), inputs, (List<String>) null, Set.of());
            // Windows with the same partition are neighbours, and share a shuffle.
            for (Sorting sorting : bySorting.keySet().stream()
                    .sorted(Comparator.comparing(Sorting::partition))
                    .toList()) {
                stack = window(stack, sorting, Objects.requireNonNull(bySorting.get(sorting)));
            }
            List<RexNode> outputs = new RexShuttle() {
                @Override
                public RexNode visitOver(RexOver call) {
                    return new RexInputRef(Objects.requireNonNull(results.get(call)), call.getType());
                }

                @Override
                public RexNode visitInputRef(RexInputRef column) {
                    return new RexInputRef(inputs.indexOf(column), column.getType());
                }
            }.apply(project.getProjects());
            return LogicalProject.create(stack, project.getHints(), outputs, project.getRowType(), Set.of());
        }

        private Sorting sortingOf(RexOver call) {
            RexWindow window = call.getWindow();
            ImmutableBitSet.Builder partition = ImmutableBitSet.builder();
            for (RexNode key : window.partitionKeys) {
                partition.set(indexOf(inputs, key));
            }
            Map<Integer, RelFieldCollation> order = new LinkedHashMap<>();
            for (RexFieldCollation key : window.orderKeys) {
                order.computeIfAbsent(
                        indexOf(inputs, key.left),
                        index -> new RelFieldCollation(index, key.getDirection(), key.getNullDirection()));
            }
            return new Sorting(partition.build(), RelCollations.of(List.copyOf(order.values())));
        }

        private RelNode window(RelNode input, Sorting sorting, List<RexOver> calls) {
            int width = input.getRowType().getFieldCount();
            RexShuttle toConstants = new RexShuttle() {
                @Override
                public RexNode visitLiteral(RexLiteral literal) {
                    return new RexInputRef(width + indexOf(constants, literal), literal.getType());
                }
            };
            RelDataTypeFactory.Builder columns = new RelDataTypeFactory.Builder(
                            project.getCluster().getTypeFactory())
                    .addAll(input.getRowType().getFieldList());
            Map<Frame, List<RexOver>> byFrame = calls.stream()
                    .collect(Collectors.groupingBy(Stack::frameOf, LinkedHashMap::new, Collectors.toList()));
            List<Window.Group> groups = new ArrayList<>();
            byFrame.forEach((frame, same) -> {
                List<Window.RexWinAggCall> aggregates = new ArrayList<>();
                for (RexOver call : same) {
                    int position = columns.getFieldCount();
                    results.put(call, position);
                    columns.add("w$o" + position, call.getType());
                    aggregates.add(new Window.RexWinAggCall(
                            call.getAggOperator(),
                            call.getType(),
                            call.getOperands().stream()
                                    .map(operand -> operand instanceof RexLiteral
                                            ? operand.accept(toConstants)
                                            : new RexInputRef(inputs.indexOf(operand), operand.getType()))
                                    .toList(),
                            position - width,
                            call.isDistinct(),
                            call.ignoreNulls()));
                }
                groups.add(new Window.Group(
                        sorting.partition(),
                        frame.rows(),
                        frame.lower().accept(toConstants),
                        frame.upper().accept(toConstants),
                        sorting.order(),
                        aggregates));
            });
            return LogicalWindow.create(
                    project.getCluster().traitSetOf(Convention.NONE),
                    input,
                    constants,
                    columns.uniquify().build(),
                    groups);
        }

        private static Frame frameOf(RexOver call) {
            RexWindow window = call.getWindow();
            return new Frame(window.isRows(), window.getLowerBound(), window.getUpperBound());
        }
    }

    /** Adds what is not there yet. */
    private static <T> int indexOf(List<T> known, T wanted) {
        if (!known.contains(wanted)) {
            known.add(wanted);
        }
        return known.indexOf(wanted);
    }
}
