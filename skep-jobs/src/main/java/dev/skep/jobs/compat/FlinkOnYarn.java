package dev.skep.jobs.compat;

import java.nio.file.Path;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.entrypoint.ClusterEntrypoint;
import org.apache.flink.yarn.Utils;
import org.apache.flink.yarn.configuration.YarnConfigOptionsInternal;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** What a deployment on YARN needs of Flink beyond its public options. */
public final class FlinkOnYarn {
    private FlinkOnYarn() {}

    /** Hadoop's and YARN's settings, as Flink's own client would load them. */
    public static YarnConfiguration siteOf(Configuration settings) {
        return Utils.getYarnAndHadoopConfiguration(settings);
    }

    /** A class of the jar that takes the place of a distribution's {@code flink-dist.jar}. */
    public static Class<?> runtimeClass() {
        return ClusterEntrypoint.class;
    }

    public static void setLogSettings(Configuration application, Path file) {
        application.set(YarnConfigOptionsInternal.APPLICATION_LOG_CONFIG_FILE, file.toString());
    }
}
