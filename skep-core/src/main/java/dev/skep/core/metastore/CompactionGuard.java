package dev.skep.core.metastore;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.table.HiveTable;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.thrift.TException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps Hive's compactor away from a full ACID table that has a path that is not ASCII. Its MapReduce job garbles such a
 * path and finds no files there. Hive 4 then publishes an empty directory in place of the rows. Hive 3 mostly fails, but
 * can do the same to deletes.
 *
 * <p>{@code no_auto_compaction} stops only the initiator, and a database can overrule it. So the table also gets a
 * setting that fails the job before it starts, whoever has asked for it.
 */
public record CompactionGuard(MetastoreConnection metastore, HiveTable table) {
    /** A table's parameter. It decides on Skep's automatic compaction, whatever {@code no_auto_compaction} says. */
    public static final String AUTO_COMPACTION = "skep.auto-compaction";

    private static final Logger LOG = LoggerFactory.getLogger(CompactionGuard.class);
    private static final String NO_AUTO_COMPACTION = "no_auto_compaction";

    /** Hive passes it on to Hadoop, which wants a number, and otherwise fails with the text as its message. */
    private static final String JOB_SETTING = "compactor.mapreduce.job.max.split.locations";

    private static final String TABLE_NOTICE =
            "Hive would lose the rows under a path that is not ASCII. Use skep compact.";

    /** The properties of a request that Hive's worker must not carry out. */
    public static final Map<String, String> FAILS_IN_HIVE =
            Map.of(JOB_SETTING, "Only Skep can do this compaction without a loss. Use skep compact.");

    /** The properties of a request that Hive's worker may carry out on a guarded table. It is Hadoop's default. */
    public static final Map<String, String> RUNS_IN_HIVE = Map.of(JOB_SETTING, "15");

    /** Characters that a URI escapes do no harm. */
    public static boolean isSafeForHive(String path) {
        return US_ASCII.newEncoder().canEncode(path);
    }

    public static boolean isOn(Map<String, String> parameters) {
        return TABLE_NOTICE.equals(parameters.get(JOB_SETTING));
    }

    /** Hive knows the name in lower case and in upper case. */
    public static boolean stopsInitiator(Map<String, String> parameters) {
        return Boolean.parseBoolean(parameters.getOrDefault(
                NO_AUTO_COMPACTION, parameters.get(NO_AUTO_COMPACTION.toUpperCase(Locale.ROOT))));
    }

    /**
     * Comes before a write to these directories, and returns whether any of them needs the guard. Refuses the write if
     * nobody could compact the table then, unless its owner has chosen that.
     */
    public boolean beforeWriting(Stream<String> directories) {
        Optional<String> endangered = endangered(directories);
        if (endangered.isEmpty()) {
            return false;
        }
        boolean skepCompacts = new CompactionQueue(metastore).admitsOtherWorkers();
        if (!skepCompacts && !stopsInitiator(table.parameters())) {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_TABLE,
                            "cannot write to %s of %s, because the path is not ASCII"
                                    .formatted(endangered.get(), table.name()),
                            "Hive's compactor fails there, or loses changes, and this metastore does not let Skep compact instead.")
                    .withAdvice(
                            "Use ASCII in the location and the partition values. Or set 'no_auto_compaction'='true' on the"
                                    + " table, and merge its files with INSERT OVERWRITE.");
        }
        turnOn(skepCompacts);
        return true;
    }

    /** For a table that needs no compaction. */
    public void keepHiveAway() {
        if (endangered(Stream.of(table.location())).isPresent()) {
            turnOn(false);
        }
    }

    /** Hive compacts an insert-only table with a query, which has no such fault. */
    private Optional<String> endangered(Stream<String> paths) {
        return paths.filter(path -> table.kind() == HiveTable.Kind.FULL_ACID && !isSafeForHive(path))
                .findFirst();
    }

    private void turnOn(boolean skepCompacts) {
        Map<String, String> wanted = new HashMap<>(table.parameters());
        addTo(wanted, skepCompacts);
        if (wanted.equals(table.parameters())) {
            return;
        }
        try {
            new TableParameters(metastore, table.name()).change(parameters -> addTo(parameters, skepCompacts));
        } catch (TException e) {
            throw MetastoreConnection.refused(
                    "keep Hive's compactor away from %s, which has a path that is not ASCII".formatted(table.name()),
                    e);
        }
        LOG.warn("Hive's compactor is now kept away from {}, which has a path that is not ASCII", table.name());
    }

    private static void addTo(Map<String, String> parameters, boolean skepCompacts) {
        parameters.put(JOB_SETTING, TABLE_NOTICE);
        if (!stopsInitiator(parameters)) {
            parameters.put(NO_AUTO_COMPACTION, "true");
        }
        if (skepCompacts) {
            parameters.putIfAbsent(AUTO_COMPACTION, "true");
        }
    }
}
