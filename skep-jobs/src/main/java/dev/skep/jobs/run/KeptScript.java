package dev.skep.jobs.run;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A run's script with all that its command gave, so that any process can give it again. A secret stays a reference.
 *
 * @param label what errors call the script
 * @param file where the text came from. A resume never reads it.
 * @param hive the Hive that the command or its process named
 * @param target empty if the environment decides
 * @param variables with those of the environment, since another value would be an edit
 * @param zone the time zone of the command's process
 * @param embedded whether the script needs one of the embedded services
 */
public record KeptScript(
        @JsonProperty("label") String label,
        @JsonProperty("text") String text,
        @JsonProperty("file") String file,
        @JsonProperty("directory") String workingDirectory,
        @JsonProperty("environment") @Nullable EnvironmentOrigin environment,
        @JsonProperty("hive") NamedHive hive,
        @JsonProperty("target") String target,
        @JsonProperty("streaming") boolean streaming,
        @JsonProperty("hiveDialect") boolean hiveDialect,
        @JsonProperty("variables") Map<String, String> variables,
        @JsonProperty("settings") Map<String, String> settings,
        @JsonProperty("zone") String zone,
        @JsonProperty("embedded") boolean embedded) {

    /**
     * The options that choose a Hive.
     *
     * @param processDirectory the value of {@code $HIVE_CONF_DIR}
     */
    public record NamedHive(
            @JsonProperty("confDirectory") @Nullable String confDirectory,
            @JsonProperty("metastore") @Nullable String metastore,
            @JsonProperty("processDirectory") @Nullable String processDirectory,
            @JsonProperty("ignoresEnvironment") boolean ignoresEnvironment) {}

    public KeptScript {
        variables = Collections.unmodifiableMap(new LinkedHashMap<>(variables));
        settings = Collections.unmodifiableMap(new LinkedHashMap<>(settings));
    }

    /** Leaves out the text and the values, which may hold a typed password. */
    @Override
    public String toString() {
        return "the script " + label;
    }
}
