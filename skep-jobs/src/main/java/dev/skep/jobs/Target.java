package dev.skep.jobs;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.flink.deploy.PlannedJob;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Where jobs run. A run's record holds the name, which is {@code local}, an address, or one of Flink's targets. Once
 * its cluster is known, that is {@code yarn-session ID}, or {@code yarn-application JOB DIRECTORY}. Their first word ends
 * with the options that chose the YARN or the Kubernetes, as in a URL's query.
 */
@JsonAutoDetect(isGetterVisibility = JsonAutoDetect.Visibility.NONE)
public record Target(@JsonProperty("name") String name) {
    public static final Target LOCAL = new Target("local");

    private static final Set<String> MANAGED =
            Set.of("yarn-session", "yarn-application", "kubernetes-session", "kubernetes-application");

    /** Throws an IllegalArgumentException whose message is for the user. */
    public static Target parse(String text) {
        if (text.equals(LOCAL.name()) || MANAGED.contains(text)) {
            return new Target(text);
        }
        try {
            URI address = new URI(text.contains("://") ? text : "http://" + text).parseServerAuthority();
            boolean complete = address.getHost() != null && (text.contains("://") || address.getPort() > 0);
            if (complete
                    && address.getPort() <= 0xFFFF
                    && Set.of("http", "https").contains(address.getScheme())) {
                return new Target(address.toString());
            }
            throw new URISyntaxException(text, "Not an HTTP address");
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(
                    "'%s' is not a target. Give 'local', the address of Flink or its gateway, such as http://host:8081, or one of %s."
                            .formatted(
                                    text,
                                    String.join(", ", MANAGED.stream().sorted().toList())),
                    e);
        }
    }

    public boolean isLocal() {
        return equals(LOCAL);
    }

    /** Whether the cluster sees the same files as the command. */
    public boolean isOnThisMachine() {
        return isLocal()
                || (!isManaged()
                        && Set.of("localhost", "127.0.0.1", "[::1]")
                                .contains(URI.create(name).getHost()));
    }

    /** The value of Flink's {@code execution.target}, if this is one of its own. */
    public String kind() {
        return StringUtils.substringBefore(parts()[0], "?");
    }

    /** Whether YARN or Kubernetes knows where the cluster is. */
    public boolean isManaged() {
        return MANAGED.contains(kind());
    }

    public boolean isYarn() {
        return isManaged() && kind().startsWith("yarn");
    }

    /** Whether each job gets a cluster of its own. */
    public boolean isApplication() {
        return isManaged() && kind().endsWith("application");
    }

    public Target with(String... details) {
        return new Target(parts()[0] + " " + String.join(" ", details));
    }

    public Target withManagerOptions(Map<String, String> managerOptions) {
        return new Target(new TreeMap<>(managerOptions)
                .entrySet().stream()
                        .map(option ->
                                option.getKey() + "=" + URLEncoder.encode(option.getValue(), StandardCharsets.UTF_8))
                        .collect(Collectors.joining("&", kind() + "?", "")));
    }

    public Map<String, String> managerOptions() {
        return Stream.of(StringUtils.split(StringUtils.substringAfter(parts()[0], "?"), '&'))
                .map(option -> option.split("=", 2))
                .collect(Collectors.toMap(
                        option -> option[0], option -> URLDecoder.decode(option[1], StandardCharsets.UTF_8)));
    }

    @Override
    public String toString() {
        return isManaged() ? (kind() + " " + cluster().orElse("")).strip() : name;
    }

    /** What YARN or Kubernetes calls the cluster, if that is known. */
    public Optional<String> cluster() {
        return parts().length == 1 ? Optional.empty() : Optional.of((isApplication() ? "skep-" : "") + parts()[1]);
    }

    public Optional<PlannedJob> plannedJob() {
        return parts().length == 3 ? Optional.of(new PlannedJob(parts()[2], parts()[1])) : Optional.empty();
    }

    private String[] parts() {
        return name.split(" ", 3);
    }
}
