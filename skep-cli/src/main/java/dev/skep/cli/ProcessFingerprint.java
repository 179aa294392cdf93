package dev.skep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.security.auth.module.UnixSystem;
import dev.skep.cli.output.Console;
import dev.skep.sql.config.Environment;
import dev.skep.sql.config.SessionConfig;
import java.io.File;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Stands for all that holds for a whole JVM: the build, the user and the login, the time zone, the locale, and Hadoop's settings. A
 * command goes through the server only if both have the same, since it would otherwise act as someone else, or elsewhere.
 */
final class ProcessFingerprint {
    private static final List<String> VARIABLES =
            List.of("HADOOP_", "HIVE_", "YARN_", "FLINK_", "KRB5", "AWS_", "KUBE", "SKEP_HIVE_LIB");

    /** The system properties in these count. The size of the heap does not. */
    private static final List<String> JAVA_OPTIONS = List.of("SKEP_JAVA_OPTS", "JDK_JAVA_OPTIONS", "JAVA_TOOL_OPTIONS");

    private ProcessFingerprint() {}

    /** What only the process itself can tell. Every command works this out, so it has to be quick. */
    static String ofJvm() {
        long build = 0;
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            File jar = new File(entry).getAbsoluteFile();
            build = (build * 31 + jar.getPath().hashCode()) * 31 + jar.lastModified();
        }
        return List.of(
                        build,
                        System.getProperty("java.home"),
                        System.getProperty("user.name"),
                        TimeZone.getDefault().getID(),
                        Locale.getDefault(),
                        System.getProperty("native.encoding"))
                .toString();
    }

    /** What follows from the command's variables, project and options. */
    static String ofSettings(Console console, Environment environment, SessionConfig.HiveLocation hive) {
        List<String> properties = JAVA_OPTIONS.stream()
                .flatMap(name -> console.variable(name).stream())
                .flatMap(Pattern.compile("\\s+")::splitAsStream)
                .filter(option -> option.startsWith("-D"))
                .toList();
        List<Object> facts = new ArrayList<>(properties);

        Map<String, String> variables = new TreeMap<>(console.environment());
        variables
                .keySet()
                .removeIf(name -> VARIABLES.stream().noneMatch(name::startsWith)
                        && !environment.secrets().containsValue(name));
        facts.addAll(List.of(
                variables,
                hive.metastore(),
                new TreeMap<>(environment.hive()),
                new TreeMap<>(environment.site()),
                environment.keytab()));
        // Java would look for such a file from the server's directory.
        facts.add(Stream.concat(variables.values().stream(), properties.stream())
                .flatMap(Pattern.compile("[=:]")::splitAsStream)
                .filter(value -> !value.isEmpty() && !value.startsWith("/"))
                .map(value -> new File(console.workingDirectory().toFile(), value))
                .filter(File::exists)
                .toList());
        if (environment.keytab().isEmpty()) {
            facts.add(ticketCache(console).lastModified());
        }
        Stream.of(
                        hive.confDirectory(),
                        Optional.ofNullable(environment.hive().get("hive-conf-dir")),
                        environment.hadoopDirectory(),
                        console.variable("HIVE_CONF_DIR"),
                        console.variable("HADOOP_CONF_DIR"))
                .forEach(directory -> facts.add(directory.map(
                        given -> siteFiles(console.workingDirectory().resolve(given)))));
        try {
            return HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-256")
                            .digest(facts.toString().getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** A process keeps its first login, and a later kinit may be someone else's. */
    private static File ticketCache(Console console) {
        return new File(console.variable("KRB5CCNAME")
                .map(name -> name.replaceFirst("^FILE:", ""))
                .orElseGet(() -> "/tmp/krb5cc_" + new UnixSystem().getUid()));
    }

    /** Hadoop reads them once for a process. */
    private static String siteFiles(Path directory) {
        File[] files = directory.normalize().toFile().listFiles((parent, name) -> name.endsWith(".xml"));
        return files == null
                ? directory.toString()
                : Stream.of(files)
                        .map(file -> file + " " + file.lastModified())
                        .sorted()
                        .toList()
                        .toString();
    }
}
