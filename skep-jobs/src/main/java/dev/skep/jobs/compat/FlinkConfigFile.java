package dev.skep.jobs.compat;

import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.configuration.GlobalConfiguration;

/** Reads {@code config.yaml} as a distribution of Flink does. */
public final class FlinkConfigFile {
    private FlinkConfigFile() {}

    public static Map<String, String> readFrom(Path directory) {
        return GlobalConfiguration.loadConfiguration(directory.toString()).toMap();
    }
}
