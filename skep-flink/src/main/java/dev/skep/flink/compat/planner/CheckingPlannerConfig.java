package dev.skep.flink.compat.planner;

import static dev.skep.flink.compat.planner.PlannerClasses.call;
import static dev.skep.flink.compat.planner.PlannerClasses.callStatic;
import static dev.skep.flink.compat.planner.PlannerClasses.proxy;

import java.util.Optional;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.PlannerConfig;
import org.apache.flink.table.api.TableConfig;

/**
 * Makes {@link ImplicitCasts} and {@link ConstantFolding} the first step of a session's optimizer. The planner casts a query's values to the
 * target's types and tells the sink nothing of it, and the optimizer then folds the casts of constants. So this is the
 * only place where a connector can still see what a cast would lose.
 */
public final class CheckingPlannerConfig implements PlannerConfig {
    private static final String PROGRAMS = "flink.table.planner.plan.optimize.program.";

    private final TableConfig session;
    private final PlannerConfig usersOwn;

    private CheckingPlannerConfig(TableConfig session) {
        this.session = session;
        this.usersOwn = session.getPlannerConfig();
    }

    /** The settings that a sink's factory gets are the session's own. */
    public static void install(ReadableConfig settings) {
        if (settings instanceof TableConfig session && !(session.getPlannerConfig() instanceof CheckingPlannerConfig)) {

            session.setPlannerConfig(new CheckingPlannerConfig(session));
        }
    }

    @Override
    public <T extends PlannerConfig> Optional<T> unwrap(Class<T> type) {
        if (!type.getSimpleName().equals("CalciteConfig")) {
            return usersOwn.unwrap(type);
        }
        PlannerClasses planner = new PlannerClasses(type.getClassLoader());
        Object calcite = usersOwn.unwrap(type).orElseGet(() -> type.cast(callStatic(type, "DEFAULT")));
        return Optional.of(proxy(type, (proxy, method, arguments) -> {
            Object answer = method.invoke(calcite, arguments);
            if (!method.getName().matches("get(Batch|Stream)Program")) {
                return answer;
            }
            Object program = (boolean) call(answer, "isDefined")
                    ? call(answer, "get")
                    : callStatic(
                            planner.type(PROGRAMS + method.getName().replace("get", "Flink")), "buildProgram", session);
            call(program, "addFirst", "skep_value_checks", checks(planner));
            return callStatic(method.getReturnType(), "apply", program);
        }));
    }

    private Object checks(PlannerClasses planner) {
        ImplicitCasts casts = new ImplicitCasts(planner, session);
        return proxy(planner.type(PROGRAMS + "FlinkOptimizeProgram"), (proxy, method, arguments) -> {
            if (!method.getName().equals("optimize")) {
                return method.invoke(casts, arguments);
            }
            ConstantFolding.guard(planner, arguments[0]);
            return casts.checked(arguments[0]);
        });
    }
}
