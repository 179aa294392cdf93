package dev.skep.hiveql.compat;

import java.net.URL;
import java.net.URLClassLoader;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.PlannerConfig;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;

/** Puts the corrections of the package {@code dev.skep.hiveql.compat.planner} into a planner. They serve both dialects. */
public final class PlannerCorrections {
    /** The corrections' class for a planner's, in a loader that sees both. */
    private static final ClassValue<Class<? extends PlannerConfig>> PROGRAMS = new ClassValue<>() {
        @Override
        protected Class<? extends PlannerConfig> computeValue(Class<?> planner) {
            URL own = PlannerCorrections.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation();
            try {
                return new URLClassLoader(new URL[] {own}, planner.getClassLoader())
                        .loadClass("dev.skep.hiveql.compat.planner.CorrectedPrograms")
                        .asSubclass(PlannerConfig.class);
            } catch (ClassNotFoundException e) {
                throw new LinkageError(e.getMessage(), e);
            }
        }
    };

    private PlannerCorrections() {}

    public static <T extends TableEnvironment> T install(T environment) {
        try {
            environment
                    .getConfig()
                    .setPlannerConfig(PROGRAMS.get(((TableEnvironmentImpl) environment)
                                    .getPlanner()
                                    .getClass())
                            .getConstructor(ReadableConfig.class)
                            .newInstance(environment.getConfig()));
            return environment;
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
