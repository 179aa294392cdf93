package dev.skep.hiveql.compat.planner;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelHomogeneousShuttle;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rel.core.Uncollect;
import org.apache.calcite.rel.logical.LogicalCorrelate;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.planner.functions.bridging.BridgingSqlFunction;

/**
 * Flink runs a correlated subquery for each value of the outer columns, and joins the results back by equality. That
 * loses the outer rows with a NULL. So where a NULL can give a result, the subquery gets the column as two that are
 * never NULL: whether it has a value, and the value or a stand-in.
 */
final class NullableCorrelations extends RelHomogeneousShuttle {
    /** The calls that are NULL if any operand is. Of others, nothing is known. */
    private static final Set<SqlKind> STRICT = Set.of(
            SqlKind.EQUALS,
            SqlKind.NOT_EQUALS,
            SqlKind.LESS_THAN,
            SqlKind.LESS_THAN_OR_EQUAL,
            SqlKind.GREATER_THAN,
            SqlKind.GREATER_THAN_OR_EQUAL,
            SqlKind.LIKE,
            SqlKind.NOT,
            SqlKind.CAST,
            SqlKind.PLUS,
            SqlKind.MINUS,
            SqlKind.TIMES,
            SqlKind.DIVIDE,
            SqlKind.MOD,
            SqlKind.MINUS_PREFIX,
            SqlKind.ITEM);

    private static final Set<String> STRICT_FUNCTIONS = Set.of(
            "UPPER",
            "LOWER",
            "TRIM",
            "SUBSTRING",
            "SUBSTR",
            "||",
            "CONCAT",
            "ABS",
            "FLOOR",
            "CEIL",
            "ROUND",
            "EXTRACT",
            "DATE_FORMAT",
            "TO_DATE",
            "TRY_CAST");

    @Override
    public RelNode visit(RelNode node) {
        RelNode visited = super.visit(node);
        if (!(visited instanceof LogicalCorrelate join) || callsTableFunction(join.getRight())) {
            return visited;
        }
        List<Integer> endangered = join.getRequiredColumns().asList().stream()
                .filter(column -> typeOf(join, column).isNullable() && !rejectsNull(join, column))
                .toList();
        return endangered.isEmpty() ? join : withoutNulls(join, endangered);
    }

    /** Flink keeps such a join as it is. */
    private static boolean callsTableFunction(RelNode right) {
        return right instanceof TableFunctionScan
                || right instanceof Uncollect
                || (right.getInputs().size() == 1 && callsTableFunction(right.getInput(0)));
    }

    private static RelDataType typeOf(Correlate join, int column) {
        return join.getLeft().getRowType().getFieldList().get(column).getType();
    }

    /** Whether a filter leaves the subquery no rows. Flink has its own ways with an aggregate of none. */
    private static boolean rejectsNull(Correlate join, int column) {
        return Stream.iterate(
                        join.getRight(),
                        node -> node != null,
                        node -> node.getInputs().size() == 1 ? node.getInput(0) : null)
                .anyMatch(node -> node instanceof Filter filter && isNeverTrue(filter.getCondition(), join, column));
    }

    private static boolean isNeverTrue(RexNode condition, Correlate join, int column) {
        if (condition instanceof RexCall call && call.isA(Set.of(SqlKind.AND, SqlKind.OR, SqlKind.IS_NOT_NULL))) {
            Stream<RexNode> operands = call.getOperands().stream();
            return switch (call.getKind()) {
                case AND -> operands.anyMatch(operand -> isNeverTrue(operand, join, column));
                case OR -> operands.allMatch(operand -> isNeverTrue(operand, join, column));
                default -> operands.anyMatch(operand -> isNull(operand, join, column));
            };
        }
        return isNull(condition, join, column);
    }

    private static boolean isNull(RexNode value, Correlate join, int column) {
        if (value instanceof RexFieldAccess field) {
            return isOf(field, join)
                    ? field.getField().getIndex() == column
                    : isNull(field.getReferenceExpr(), join, column);
        }
        return value instanceof RexCall call
                && isStrict(call)
                && call.getOperands().stream().anyMatch(operand -> isNull(operand, join, column));
    }

    /** A user's function may have the name of one of Flink's. */
    private static boolean isStrict(RexCall call) {
        return call.isA(STRICT)
                || (!(call.getOperator() instanceof BridgingSqlFunction)
                        && STRICT_FUNCTIONS.contains(call.getOperator().getName()));
    }

    private static boolean isOf(RexFieldAccess field, Correlate join) {
        return field.getReferenceExpr() instanceof RexCorrelVariable row && row.id.equals(join.getCorrelationId());
    }

    private static RelNode withoutNulls(LogicalCorrelate join, List<Integer> endangered) {
        RexBuilder builder = join.getCluster().getRexBuilder();
        int width = join.getLeft().getRowType().getFieldCount();
        List<RexNode> columns =
                new ArrayList<>(builder.identityProjects(join.getLeft().getRowType()));
        for (int column : endangered) {
            RexNode value = columns.get(column);
            RexNode missing = builder.makeCall(SqlStdOperatorTable.IS_NULL, value);
            columns.add(missing);
            columns.add(builder.makeCall(
                    value.getType(),
                    SqlStdOperatorTable.CASE,
                    List.of(missing, standIn(builder, value.getType()), value)));
        }
        RelNode left = LogicalProject.create(join.getLeft(), List.of(), columns, (List<String>) null, Set.of());
        CorrelationId id = join.getCluster().createCorrel();
        RexNode row = builder.makeCorrel(left.getRowType(), id);
        ImmutableBitSet.Builder required = ImmutableBitSet.builder();
        RexShuttle toNewColumns = new RexShuttle() {
            @Override
            public RexNode visitFieldAccess(RexFieldAccess field) {
                if (!isOf(field, join)) {
                    return super.visitFieldAccess(field);
                }
                int place = endangered.indexOf(field.getField().getIndex());
                return place < 0
                        ? outer(field.getField().getIndex())
                        : builder.makeCall(
                                field.getType(),
                                SqlStdOperatorTable.CASE,
                                List.of(
                                        outer(width + 2 * place),
                                        builder.makeNullLiteral(field.getType()),
                                        outer(width + 2 * place + 1)));
            }

            private RexNode outer(int column) {
                required.set(column);
                return builder.makeFieldAccess(row, column);
            }
        };
        RelNode right = join.getRight().accept(new RelHomogeneousShuttle() {
            @Override
            public RelNode visit(RelNode node) {
                return super.visit(node).accept(toNewColumns);
            }
        });
        RelNode joined =
                LogicalCorrelate.create(left, right, join.getHints(), id, required.build(), join.getJoinType());
        List<RexNode> all = builder.identityProjects(joined.getRowType());
        return LogicalProject.create(
                joined,
                List.of(),
                IntStream.range(0, all.size())
                        .filter(i -> i < width || i >= columns.size())
                        .mapToObj(all::get)
                        .toList(),
                join.getRowType(),
                Set.of());
    }

    private static RexNode standIn(RexBuilder builder, RelDataType type) {
        if (!(SqlTypeUtil.isNumeric(type)
                || SqlTypeUtil.isString(type)
                || SqlTypeUtil.isBoolean(type)
                || SqlTypeUtil.isDatetime(type))) {
            throw new TableException(
                    "A subquery cannot use an outer column of the type " + type
                            + " in this way, since the rows in which it is NULL would be lost. Select the part that it needs first.");
        }
        return builder.makeAbstractCast(type, builder.makeZeroLiteral(type), false);
    }
}
