package dev.skep.cli;

import dev.skep.jobs.Target;
import dev.skep.jobs.cluster.Clusters;
import dev.skep.sql.config.Environment;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** Where jobs run. */
final class TargetOption {
    @Option(
            names = "--target",
            paramLabel = "TARGET",
            converter = Converter.class,
            description =
                    "local (default), the address of Flink or its gateway, yarn-session, yarn-application, kubernetes-session or kubernetes-application.")
    @Nullable
    Target target;

    Target in(Environment.Jobs jobs) {
        return target != null ? target : jobs.target().map(Target::parse).orElse(Target.LOCAL);
    }

    Target ofStreams(Workspace workspace, Clusters clusters) {
        return clusters.resolve(in(workspace.environment().streaming()));
    }

    static final class Converter implements ITypeConverter<Target> {
        @Override
        public Target convert(String text) {
            try {
                return Target.parse(text);
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(e.getMessage());
            }
        }
    }
}
