package dev.skep.core;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** The settings of one Hive and its file systems, as a value that can travel with a job. */
public record HiveSettings(Map<String, String> values) implements Serializable {
    public static final String METASTORE_URIS = "hive.metastore.uris";
    public static final String SYSTEM_DATABASE = "skep.system-database";

    private static final String TIME_ZONE = "hive.local.time.zone";
    private static final String CLOSING = "dfs.client.block.write.locateFollowingBlock.";

    /** HDFS would sleep for 400 ms in closing most files. The pause doubles, so this waits as long in all. */
    public static final Map<String, String> QUICK_CLOSING =
            Map.of(CLOSING + "initial.delay.ms", "10", CLOSING + "retries", "11");

    /** S3A would keep a directory's marker once it has files. The S3A of older Hadoops takes that for an empty directory. */
    private static final String DIRECTORY_MARKERS = "fs.s3a.directory.marker.retention";

    private static final String HIVE_SITE = "hive-site.xml";
    private static final List<String> HADOOP_SITES =
            List.of("core-site.xml", "hdfs-site.xml", "yarn-site.xml", "mapred-site.xml");

    public HiveSettings {
        values = Map.copyOf(values);
    }

    public static HiveSettings empty() {
        return new HiveSettings(Map.of());
    }

    public static HiveSettings ofMetastore(String uris) {
        return empty().with(METASTORE_URIS, uris);
    }

    public HiveSettings with(String key, String value) {
        Map<String, String> changed = new HashMap<>(values);
        changed.put(key, value);
        return new HiveSettings(changed);
    }

    /** Adds whichever of Hadoop's site files the directory holds. */
    public HiveSettings withHadoopConfDir(String directory) {
        return withFiles(directory, HADOOP_SITES, false);
    }

    /** Adds the directory's hive-site.xml, which must exist. The directory may be any Hadoop URI. */
    public HiveSettings withHiveConfDir(String directory) {
        return withHadoopConfDir(directory).withFiles(directory, List.of(HIVE_SITE), true);
    }

    private HiveSettings withFiles(String directory, List<String> names, boolean required) {
        Map<String, String> merged = new HashMap<>(values);
        Path root = directory.contains("://") ? new Path(directory) : localPath(directory);
        for (String name : names) {
            Path file = new Path(root, name);
            try {
                FileSystem files = file.getFileSystem(hadoop());
                if (required || files.exists(file)) {
                    try (InputStream in = files.open(file)) {
                        Configuration site = new Configuration(false);
                        site.addResource(in, file.toString());
                        site.forEach(entry -> merged.put(entry.getKey(), entry.getValue()));
                    }
                }
            } catch (IOException | RuntimeException e) {
                throw new SkepException(
                        ErrorCode.INVALID_CONFIGURATION, e, "cannot read " + file, String.valueOf(e.getMessage()));
            }
        }
        return new HiveSettings(merged);
    }

    private static Path localPath(String directory) {
        return directory.startsWith("file:") ? new Path(directory) : new Path(new File(directory).toURI());
    }

    /** The value of the first key that is set, with Hadoop's variables filled in. */
    public Optional<String> get(String... keys) {
        Configuration own = copyInto(new Configuration(false));
        for (String key : keys) {
            String value = own.getTrimmed(key, "");
            if (!value.isEmpty()) {
                return Optional.of(value);
            }
        }
        return Optional.empty();
    }

    /** A setting of the metastore's, under either of its prefixes. */
    public Optional<String> ofMetastoreKey(String key) {
        return get("hive.metastore." + key, "metastore." + key);
    }

    public boolean isMetastoreOn(String key) {
        return Stream.of("hive.metastore.", "metastore.")
                .anyMatch(prefix -> Boolean.parseBoolean(
                        values.getOrDefault(prefix + key, "").strip()));
    }

    /** A Hive time setting, such as {@code 300s}; a bare number means seconds. */
    public Duration duration(Duration fallback, String... keys) {
        return get(keys).map(text -> parseDuration(keys[0], text)).orElse(fallback);
    }

    private static Duration parseDuration(String key, String text) {
        try {
            // Hadoop 3.1 has no method that takes the unit of a bare number apart from that of the result.
            Configuration parser = new Configuration(false);
            parser.set(key, text.matches("-?[0-9]+") ? text + "s" : text);
            return Duration.ofMillis(parser.getTimeDuration(key, 0, TimeUnit.MILLISECONDS));
        } catch (NumberFormatException e) {
            throw new SkepException(
                            ErrorCode.INVALID_CONFIGURATION, e, "%s is not a duration: '%s'".formatted(key, text))
                    .withAdvice("Write it like 30s, 500ms or 5m.");
        }
    }

    /** Takes Hive's servers to be in the given zone, unless the site says where they are. */
    public HiveSettings assumingZone(ZoneId zone) {
        return get(TIME_ZONE).filter(name -> !name.equalsIgnoreCase("LOCAL")).isPresent()
                ? this
                : with(TIME_ZONE, zone.getId());
    }

    public static ZoneId zoneOfHive(Configuration site) {
        String name = site.getTrimmed(TIME_ZONE, "LOCAL");
        return name.equalsIgnoreCase("LOCAL") ? ZoneId.systemDefault() : zone(TIME_ZONE, name);
    }

    public static ZoneId zone(String key, String name) {
        try {
            return ZoneId.of(name);
        } catch (DateTimeException e) {
            throw new SkepException(ErrorCode.INVALID_OPTION, e, "%s is not a time zone: '%s'".formatted(key, name))
                    .withAdvice("Write it like Asia/Shanghai or UTC.");
        }
    }

    /** The database that holds Skep's own records. */
    public String systemDatabase() {
        return get(SYSTEM_DATABASE).orElse("skep_sys");
    }

    /** A new Hadoop configuration with these settings on top of the class path's. */
    public Configuration hadoop() {
        Configuration configuration = new Configuration();
        configuration.setClassLoader(HiveSettings.class.getClassLoader());
        if (configuration.getInt(CLOSING + "initial.delay.ms", 400) == 400) {
            QUICK_CLOSING.forEach(configuration::set);
        }
        configuration.setIfUnset(DIRECTORY_MARKERS, "delete");
        return copyInto(configuration);
    }

    private Configuration copyInto(Configuration configuration) {
        values.forEach(configuration::set);
        return configuration;
    }

    /** Leaves the values out: site files hold passwords. */
    @Override
    public String toString() {
        return "HiveSettings[" + values.size() + " values]";
    }
}
