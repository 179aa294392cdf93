package dev.skep.flink.compat.planner;

import static dev.skep.flink.compat.planner.PlannerClasses.call;
import static dev.skep.flink.compat.planner.PlannerClasses.is;
import static dev.skep.flink.compat.planner.PlannerClasses.list;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the optimizer from working out constants whose arithmetic overflows, such as 30 days in milliseconds as an INT.
 * They are left to the job, which checks them as it checks any other arithmetic.
 */
record ConstantFolding(PlannerClasses planner, Object flinksOwn) implements InvocationHandler {
    private static final Map<String, BinaryOperator<BigDecimal>> ON_TWO =
            Map.of("+", BigDecimal::add, "-", BigDecimal::subtract, "*", BigDecimal::multiply);
    private static final Map<String, UnaryOperator<BigDecimal>> ON_ONE =
            Map.of("-", BigDecimal::negate, "ABS", BigDecimal::abs);

    /** For the optimizer of this logical plan. */
    static void guard(PlannerClasses planner, Object root) {
        Object optimizer = call(call(root, "getCluster"), "getPlanner");
        Object executor = call(optimizer, "getExecutor");
        if (!Proxy.isProxyClass(executor.getClass())) {
            call(
                    optimizer,
                    "setExecutor",
                    PlannerClasses.proxy(
                            planner.type("calcite.rex.RexExecutor"), new ConstantFolding(planner, executor)));
        }
    }

    /** The one method takes a builder, the constant expressions, and a list for their values. */
    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments)
            throws ReflectiveOperationException {
        if (!method.getName().equals("reduce")) {
            return method.invoke(flinksOwn, arguments);
        }
        List<?> constants = (List<?>) arguments[1];
        return constants.stream().anyMatch(constant -> overflows(arguments[0], constant))
                ? call(arguments[2], "addAll", constants)
                : call(flinksOwn, "reduce", arguments);
    }

    private boolean overflows(Object builder, Object expression) {
        if (!planner.type("calcite.rex.RexCall").isInstance(expression)) {
            return false;
        }
        List<?> operands = list(expression, "getOperands");
        if (operands.stream().anyMatch(operand -> overflows(builder, operand))) {
            return true;
        }
        return planner.typeOf(expression).is(LogicalTypeFamily.EXACT_NUMERIC)
                && exactValueOf(builder, expression, operands)
                        .filter(exact -> !fits(exact, planner.typeOf(expression)))
                        .isPresent();
    }

    /** Empty unless the call is one that can overflow. */
    private Optional<BigDecimal> exactValueOf(Object builder, Object expression, List<?> operands) {
        String operator = call(call(expression, "getOperator"), "getName").toString();
        if (operands.size() == 1) {
            return Optional.ofNullable(ON_ONE.get(operator))
                    .flatMap(operation -> valueOf(builder, operands.get(0)).map(operation));
        }
        return Optional.ofNullable(ON_TWO.get(operator))
                .flatMap(operation -> valueOf(builder, operands.get(0))
                        .flatMap(left -> valueOf(builder, operands.get(1)).map(right -> operation.apply(left, right))));
    }

    /** Empty for NULL, and for what cannot be worked out. */
    private Optional<BigDecimal> valueOf(Object builder, Object expression) {
        if (!planner.typeOf(expression).is(LogicalTypeFamily.EXACT_NUMERIC)) {
            return Optional.empty();
        }
        List<Object> reduced = new ArrayList<>();
        if (is(expression, "RexLiteral")) {
            reduced.add(expression);
        } else {
            call(flinksOwn, "reduce", builder, List.of(expression), reduced);
        }
        // The value of an expression that can be NULL comes in a cast.
        Object value = PlannerClasses.isCast(reduced.get(0))
                ? list(reduced.get(0), "getOperands").get(0)
                : reduced.get(0);
        return is(value, "RexLiteral") && call(value, "getValue") instanceof BigDecimal number
                ? Optional.of(number)
                : Optional.empty();
    }

    private static boolean fits(BigDecimal number, LogicalType type) {
        if (type instanceof DecimalType decimal) {
            return DecimalData.fromBigDecimal(number, decimal.getPrecision(), decimal.getScale()) != null;
        }
        return number.toBigInteger().bitLength()
                < switch (type.getTypeRoot()) {
                    case TINYINT -> Byte.SIZE;
                    case SMALLINT -> Short.SIZE;
                    case INTEGER -> Integer.SIZE;
                    default -> Long.SIZE;
                };
    }
}
