package dev.skep.cli;

import dev.skep.jobs.Target;
import dev.skep.sql.config.SessionConfig;
import java.util.Optional;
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

    /** For a command that only asks about jobs. */
    SessionConfig config() {
        return SessionConfig.of(SessionConfig.Mode.STREAMING).withTarget(Optional.ofNullable(target));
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
