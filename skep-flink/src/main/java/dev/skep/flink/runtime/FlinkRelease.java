package dev.skep.flink.runtime;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.util.regex.Pattern;
import org.apache.flink.FlinkVersion;

/** Skep's checks of values and its sink rely on the internals of one minor release of Flink, so it runs on no other. */
public final class FlinkRelease {
    /** The minor release that Skep is built for. */
    public static final String SUPPORTED = "2.2";

    private FlinkRelease() {}

    /** Checks the Flink on the class path. */
    public static void requireSupported() {
        requireSupported(FlinkVersion.current().toString(), "this installation");
    }

    /**
     * Refuses any other minor release, and names both.
     *
     * @param version such as 2.2, 2.2.1 or a vendor's 2.2-custom
     * @param where what has this version, as the subject of a sentence
     */
    public static void requireSupported(String version, String where) {
        if (!version.matches(Pattern.quote(SUPPORTED) + "(\\D.*)?")) {
            throw new SkepException(
                            ErrorCode.INVALID_CONFIGURATION,
                            "%s is Flink %s, and Skep is built for Flink %s".formatted(where, version, SUPPORTED))
                    .withAdvice("Use Flink %s.".formatted(SUPPORTED));
        }
    }
}
