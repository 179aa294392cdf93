package dev.skep.flink.compat.planner;

import static dev.skep.flink.compat.planner.PlannerClasses.call;
import static dev.skep.flink.compat.planner.PlannerClasses.callStatic;
import static dev.skep.flink.compat.planner.PlannerClasses.is;
import static dev.skep.flink.compat.planner.PlannerClasses.isCast;
import static dev.skep.flink.compat.planner.PlannerClasses.list;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.flink.narrowing.CheckedSink;
import dev.skep.flink.narrowing.FitsColumn;
import dev.skep.flink.narrowing.NarrowingCheck;
import dev.skep.flink.runtime.ClientChecks;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.config.OptimizerConfigOptions;
import org.apache.flink.table.catalog.ContextResolvedFunction;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.types.logical.DecimalType;

/** Puts {@link FitsColumn} inside the casts that the planner has added above a query that writes to a {@link CheckedSink}. */
record ImplicitCasts(PlannerClasses planner, ReadableConfig session) {
    private static final String OPERATORS = "calcite.sql.fun.SqlStdOperatorTable";

    /** Takes and returns the root of a logical plan. */
    Object checked(Object root) {
        if (ClientChecks.areMade(session)
                || !is(root, "LogicalSink")
                || !(call(root, "tableSink") instanceof CheckedSink)) {
            return root;
        }
        ContextResolvedTable table = (ContextResolvedTable) call(root, "contextResolvedTable");
        List<String> columns = table.getResolvedSchema().getColumnNames();
        Object project = call(root, "getInput");
        requireOwnCasts(project, table);
        if (!isPlannersOwn(project, columns)) {
            return root;
        }
        List<String> key = table.getResolvedSchema()
                .getPrimaryKey()
                .map(UniqueConstraint::getColumns)
                .orElse(List.of());
        Object cluster = call(root, "getCluster");
        Object input = call(project, "getInput");
        List<Object> values = new ArrayList<>(list(project, "getProjects"));
        for (int i = 0; i < Math.min(values.size(), columns.size()); i++) {
            Object cast = values.get(i);
            String column = table.getIdentifier().getObjectName() + "." + columns.get(i);
            requireFittingLiteral(cast, column);
            if (!narrows(cast, column)) {
                continue;
            }
            if (key.contains(columns.get(i)) && isStreaming() && isRepeatable(operandOf(cast))) {
                // The planner would not know a key that has been through a function for the same key.
                input = callStatic(
                        planner.type("calcite.rel.logical.LogicalFilter"),
                        "create",
                        input,
                        alwaysTrue(cluster, check(cluster, cast, column, fieldsUsedBy(project)), operandOf(cast)));
            } else {
                values.set(
                        i,
                        call(cast, "clone", call(cast, "getType"), List.of(check(cluster, cast, column, List.of()))));
            }
        }
        if (input.equals(call(project, "getInput")) && values.equals(list(project, "getProjects"))) {
            return root;
        }
        // A copy would still claim the order of rows that the bare casts had.
        Object checked = callStatic(
                project.getClass(),
                "create",
                input,
                call(project, "getHints"),
                values,
                call(project, "getRowType"),
                call(project, "getVariablesSet"));
        return call(root, "copy", call(root, "getTraitSet"), List.of(checked));
    }

    /** With this option, equal casts for two sinks are optimized as a plan of their own, which names no sink. */
    private void requireOwnCasts(Object input, ContextResolvedTable table) {
        ConfigOption<Boolean> sharing = OptimizerConfigOptions.TABLE_OPTIMIZER_REUSE_OPTIMIZE_BLOCK_WITH_DIGEST_ENABLED;
        if (session.get(sharing)
                && is(input, "LogicalTableScan")
                && is(call(input, "getTable"), "IntermediateRelTable")
                && table.getResolvedSchema().getColumnDataTypes().toString().matches("(?s).*(CHAR|DECIMAL)\\(.*")) {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_OPERATION,
                            "cannot check that the values for %s fit its columns"
                                    .formatted(table.getIdentifier().getObjectName()))
                    .withAdvice("Set %s to false for this statement set.".formatted(sharing.key()));
        }
    }

    /**
     * Where the planner adds casts, it gives the columns the target's names, or in an UPDATE numbers. It merges the casts
     * into the query's last projection, so a CAST of the query's own to just the column's type is checked too.
     */
    private static boolean isPlannersOwn(Object node, List<String> columns) {
        List<?> names = list(call(node, "getRowType"), "getFieldNames");
        return is(node, "LogicalProject")
                && (names.equals(columns) || names.stream().allMatch(name -> ((String) name).matches("f\\d+")));
    }

    private static Object operandOf(Object cast) {
        return list(cast, "getOperands").get(0);
    }

    private boolean isStreaming() {
        return session.get(ExecutionOptions.RUNTIME_MODE) != RuntimeExecutionMode.BATCH;
    }

    /** Whether a filter can work the value out once more, and get the same. */
    private boolean isRepeatable(Object value) {
        return (boolean) callStatic(planner.type("calcite.rex.RexUtil"), "isDeterministic", value)
                && !(boolean) callStatic(planner.type("calcite.rex.RexOver"), "containsOver", value);
    }

    /**
     * A filter that needs them all stays with the projection. Below a join or an aggregate it would meet rows that are
     * never written, and be an operator that no savepoint knows.
     */
    private List<Object> fieldsUsedBy(Object project) {
        Object builder = call(call(project, "getCluster"), "getRexBuilder");
        Set<Object> fields = new LinkedHashSet<>();
        for (Object value : list(project, "getProjects")) {
            for (Object index :
                    list(callStatic(planner.type("calcite.plan.RelOptUtil$InputFinder"), "bits", value), "asList")) {
                fields.add(call(builder, "makeInputRef", call(project, "getInput"), index));
            }
        }
        return List.copyOf(fields);
    }

    /** A decimal that is too large only once it is rounded gets the column's type, and later becomes NULL. */
    private void requireFittingLiteral(Object written, String column) {
        Object value = isCast(written) ? operandOf(written) : written;
        if (is(value, "RexLiteral")
                && planner.typeOf(value) instanceof DecimalType type
                && call(value, "getValue") instanceof BigDecimal number
                && DecimalData.fromBigDecimal(number, type.getPrecision(), type.getScale()) == null) {
            throw new SkepException(
                    ErrorCode.VALUE_DOES_NOT_FIT, "'%s' does not fit %s".formatted(number.toPlainString(), column));
        }
    }

    private boolean narrows(Object cast, String column) {
        return isCast(cast)
                && NarrowingCheck.ifNarrowing(
                                column,
                                planner.typeOf(operandOf(cast)),
                                planner.typeOf(cast),
                                NarrowingCheck.checksText(session))
                        .isPresent();
    }

    /** The cast's operand, passed through the check. */
    private Object check(Object cluster, Object cast, String column, List<Object> ignored) {
        Object builder = call(cluster, "getRexBuilder");
        Object function = callStatic(
                planner.type("flink.table.planner.functions.bridging.BridgingSqlFunction"),
                "of",
                cluster,
                ContextResolvedFunction.anonymous(new FitsColumn()));
        List<Object> arguments = new ArrayList<>(List.of(
                operandOf(cast),
                call(builder, "makeLiteral", column),
                call(builder, "makeLiteral", planner.typeOf(cast).asSerializableString()),
                call(builder, "makeLiteral", NarrowingCheck.checksText(session))));
        arguments.addAll(ignored);
        return call(builder, "makeCall", call(operandOf(cast), "getType"), function, arguments);
    }

    private Object alwaysTrue(Object cluster, Object checked, Object value) {
        return apply(cluster, "OR", apply(cluster, "EQUALS", checked, value), apply(cluster, "IS_NULL", value));
    }

    private Object apply(Object cluster, String operator, Object... operands) {
        return call(
                call(cluster, "getRexBuilder"), "makeCall", planner.constant(OPERATORS, operator), List.of(operands));
    }
}
