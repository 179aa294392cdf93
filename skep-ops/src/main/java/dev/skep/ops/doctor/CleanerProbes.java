package dev.skep.ops.doctor;

import dev.skep.core.HiveVersion;
import dev.skep.core.metastore.MetastoreConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The two settings without which Hive 4's own statements can miss a partition that was just compacted. */
public final class CleanerProbes {
    private static final String CHECK = "cleaner";
    private static final String ABORTS = "compactor.clean.aborts.using.cleaner";
    private static final String FETCH = "hive.fetch.task.conversion";

    private CleanerProbes() {}

    /**
     * HiveServer2 cannot be asked. Its setting is taken from the site, or else from the metastore's own.
     *
     * @param all a connection to each address that answers. Any of them may run the cleaner.
     */
    public static List<Finding> races(List<MetastoreConnection> all) {
        MetastoreConnection first = all.get(0);
        if (first.version() != HiveVersion.HIVE_4) {
            return List.of();
        }
        List<Finding> faults = new ArrayList<>();
        if (all.stream().anyMatch(CleanerProbes::cleansAbortedWrites)) {
            faults.add(Finding.fail(
                    CHECK,
                    "the cleaner of aborted writes waits for no query, so Hive's own statements can miss a partition's rows",
                    "Set metastore." + ABORTS + " to false in each metastore."));
        }
        String fetch = first.settings().get(FETCH).orElseGet(() -> first.serverSetting(FETCH, "more"));
        if (!fetch.strip().equalsIgnoreCase("none")) {
            faults.add(Finding.fail(
                    CHECK,
                    "HiveServer2 answers a plain SELECT without a job, and can then miss a partition that is being cleaned",
                    "Set " + FETCH + " to none in HiveServer2's hive-site.xml, and give the doctor that file."));
        }
        return Finding.orPass(faults, CHECK, "Hive's own statements miss no rows while it is at work");
    }

    /** The metastore's own name for a setting comes before Hive's. */
    private static boolean cleansAbortedWrites(MetastoreConnection metastore) {
        return Stream.of("metastore.", "hive.")
                .map(prefix -> metastore.serverSetting(prefix + ABORTS, "").strip())
                .filter(value -> !value.isEmpty())
                .findFirst()
                .map(value -> !value.equalsIgnoreCase("false"))
                .orElse(true);
    }
}
