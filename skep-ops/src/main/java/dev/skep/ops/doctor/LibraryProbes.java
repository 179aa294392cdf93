package dev.skep.ops.doctor;

import dev.skep.ops.survey.Humanize;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** The versions of Java, Flink and Hadoop, and the jars of a Flink's {@code lib/}. */
public final class LibraryProbes {
    private static final String CHECK = "jars";
    private static final String CONNECTOR = "dev/skep/flink/HiveCatalog.class";
    private static final Pattern VERSIONED =
            Pattern.compile("(flink-dist|hadoop-common|hadoop-client-api)(?:_2\\.1\\d)?-(\\d+\\.\\d+[\\w.-]*?)\\.jar");

    private LibraryProbes() {}

    public static List<Finding> java() {
        Runtime.Version version = Runtime.version();
        return List.of(
                version.feature() < 23
                        ? Finding.pass("java", "Java " + version)
                        : Finding.fail(
                                "java",
                                "Hadoop cannot tell who the user is on Java " + version,
                                "Set JAVA_HOME to a JDK 17."));
    }

    public static Finding flink(String version, String where) {
        return version.startsWith("2.2.")
                ? Finding.pass("flink", where + " is Flink " + version)
                : Finding.fail(
                        "flink",
                        where + " is Flink " + version + ", and Skep plans its jobs for 2.2",
                        "Use Flink 2.2.");
    }

    /** Checks the versions of the jars in a directory, by their names. */
    public static List<Finding> versions(Path directory) throws IOException {
        List<Finding> findings = new ArrayList<>();
        for (Path jar : jarsIn(directory)) {
            Matcher name = VERSIONED.matcher(jar.getFileName().toString());
            if (name.matches() && name.group(1).equals("flink-dist")) {
                findings.add(flink(name.group(2), directory.toString()));
            } else if (name.matches() && !name.group(2).matches(".*(tests|sources)")) {
                String detail = directory + " has Hadoop " + name.group(2);
                findings.add(
                        name.group(2).matches("[012]\\..*")
                                ? Finding.fail(
                                        "hadoop",
                                        detail + ", and Skep needs 3",
                                        "Give Flink the client jars of Hadoop 3, which the archive has in lib/.")
                                : Finding.pass("hadoop", detail));
            }
        }
        return findings;
    }

    private static List<Path> jarsIn(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory, FileVisitOption.FOLLOW_LINKS)) {
            return files.filter(file -> file.toString().endsWith(".jar"))
                    .sorted()
                    .toList();
        }
    }

    public static List<Finding> clashes(Path lib) throws IOException {
        List<Finding> faults = new ArrayList<>();
        Map<String, String> owners = new HashMap<>();
        Map<List<String>, String> pairs = new LinkedHashMap<>();
        List<Path> jars = jarsIn(lib);
        for (Path jar : jars) {
            String name = lib.relativize(jar).toString();
            try (ZipFile zip = new ZipFile(jar.toFile())) {
                Optional<Finding> known = known(name, zip);
                known.ifPresent(faults::add);
                zip.stream()
                        .map(ZipEntry::getName)
                        .filter(entry -> known.isEmpty()
                                && entry.matches("(dev/skep|org/apache/(flink|hadoop|kafka))/.*(?<!-info)\\.class"))
                        .forEach(entry -> Optional.ofNullable(owners.putIfAbsent(entry, name))
                                .filter(other -> !isShippedTogether(other, name))
                                .ifPresent(other -> pairs.putIfAbsent(List.of(other, name), entry)));
            } catch (ZipException e) {
                faults.add(Finding.fail(CHECK, name + " is damaged: " + e.getMessage(), "Copy it again."));
            }
        }
        pairs.forEach((pair, example) -> faults.add(Finding.fail(
                CHECK,
                "%s and %s both hold %s".formatted(pair.get(0), pair.get(1), example),
                "Keep one of them in " + lib + ".")));
        if (!owners.containsKey(CONNECTOR)) {
            faults.add(Finding.fail(
                    CHECK,
                    lib + " lacks Skep's connector",
                    "Copy connectors/*.jar of the archive there, and restart Flink."));
        }
        return Finding.orPass(faults, CHECK, "no clash among the " + Humanize.count(jars.size(), "jar") + " of " + lib);
    }

    /** The distribution repeats a few classes among its own jars. */
    private static boolean isShippedTogether(String one, String other) {
        String own =
                "(?:.*/)?flink-(dist|cep|csv|json|connector-files|scala_2\\.12|table-(api-java-uber|runtime|planner-loader))-(\\d[\\d.]*)\\.jar";
        return one.matches(own)
                && other.matches(own)
                && one.replaceAll(own, "$3").equals(other.replaceAll(own, "$3"));
    }

    private static Optional<Finding> known(String name, ZipFile zip) {
        if (zip.getEntry("org/apache/flink/table/catalog/hive/HiveCatalog.class") != null) {
            return Optional.of(Finding.warn(
                    CHECK,
                    name + " is Flink's stock Hive connector, which also answers to 'type'='hive'",
                    "Remove it, or create Skep's catalog with 'type'='skep'."));
        }
        if (zip.getEntry("org/apache/hadoop/hive/ql/Driver.class") != null) {
            return Optional.of(Finding.warn(
                    CHECK,
                    name + " is Hive's engine, whose old Guava and protobuf break Hadoop",
                    "Remove it. Skep needs none of Hive's jars in Flink."));
        }
        if (zip.getEntry("org/apache/flink/kafka/shaded/org/apache/kafka/clients/consumer/KafkaConsumer.class")
                != null) {
            return Optional.of(Finding.fail(
                    CHECK,
                    name + " has Kafka's classes relocated, and cannot run a job that Skep has planned",
                    "Put connectors/kafka/* of the archive in its place."));
        }
        return Optional.empty();
    }
}
