package dev.skep.ops.doctor;

import dev.skep.core.HiveSettings;
import dev.skep.ops.survey.Humanize;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** Looks for settings in Hive's and Hadoop's files that do not exist, or that contradict each other. */
public final class SiteProbes {
    public static final String CHECK = "configuration";

    private SiteProbes() {}

    /**
     * The faults, or one pass.
     *
     * @param invented for a key that tutorials have made up, the real thing
     */
    public static List<Finding> of(HiveSettings site, Function<String, Optional<String>> invented) {
        List<Finding> faults = new ArrayList<>();
        new TreeMap<>(site.values()).forEach((key, value) -> {
            invented.apply(key)
                    .filter(any -> !key.startsWith("hive.exec."))
                    .ifPresent(fix -> faults.add(
                            Finding.warn(CHECK, key + " is not a setting of Hive's, and has no effect", fix)));
            String twin = site.values().get("hive." + key);
            if (key.startsWith("metastore.") && twin != null && !twin.strip().equalsIgnoreCase(value.strip())) {
                faults.add(twins("hive." + key, key));
            }
        });
        if (site.get("metastore.thrift.uris")
                .filter(uris ->
                        !uris.equals(site.get(HiveSettings.METASTORE_URIS).orElse(uris)))
                .isPresent()) {
            faults.add(twins(HiveSettings.METASTORE_URIS, "metastore.thrift.uris"));
        }
        site.get("hive.exec.orc.compression.strategy")
                .filter(value -> !value.matches("(?i)SPEED|COMPRESSION"))
                .ifPresent(value -> faults.add(Finding.warn(
                        CHECK,
                        "hive.exec.orc.compression.strategy is SPEED or COMPRESSION, and cannot be " + value,
                        "Set 'orc.compress' in the table's properties.")));
        if (site.isMetastoreOn("sasl.enabled")
                && site.get("hadoop.security.authentication")
                        .filter("simple"::equalsIgnoreCase)
                        .isPresent()) {
            faults.add(Finding.warn(
                    CHECK,
                    "the metastore needs Kerberos, and hadoop.security.authentication is simple",
                    "Check that hive-site.xml and core-site.xml are of the same cluster."));
        }
        return Finding.orPass(faults, CHECK, Humanize.count(site.values().size(), "setting") + " of Hive and Hadoop");
    }

    private static Finding twins(String one, String other) {
        return Finding.warn(
                CHECK,
                "%s and %s are one setting, and have different values".formatted(one, other),
                "Remove one of them.");
    }
}
