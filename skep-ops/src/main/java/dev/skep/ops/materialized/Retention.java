package dev.skep.ops.materialized;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.ledger.Seals;
import dev.skep.core.materialized.Baselines;
import dev.skep.core.materialized.Baselines.Baseline;
import dev.skep.core.materialized.MaterializedDefinition;
import dev.skep.core.materialized.VouchedWrites;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.TableName;
import dev.skep.ops.sql.PartitionScope;
import dev.skep.ops.survey.PartitionTimeline;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the partitions that a refresh must leave alone, since their sources no longer hold what they were computed
 * from. Nothing tells a row that was deleted for its age from one that was deleted as wrong, so both count.
 *
 * <ul>
 *   <li>A final partition is kept if its sources have lost any row.
 *   <li>Any other day follows deletions, and is kept only from a dropped partition, and from becoming empty.
 * </ul>
 */
final class Retention {
    /** A query that reads the clock, such as one of the last seven days, is meant to lose its old days. */
    private static final Pattern CLOCK =
            Pattern.compile("(?i)\\b(CURRENT_(DATE|TIMESTAMP)|LOCALTIMESTAMP|(NOW|UNIX_TIMESTAMP)`?\\(\\))");

    private final TableStore store;
    private final HiveTable table;
    private final MaterializedDefinition definition;
    private final RefreshJobs jobs;
    private final Refresh.Consent consent;
    private final Map<String, IdSnapshot> positions;
    private final List<SourceContents> sources;
    private final Map<String, Map<String, Baseline>> baselines;
    private final Map<Map<String, IdSnapshot>, Map<String, String>> digests = new HashMap<>();
    private final Map<TableName, Boolean> keepsToItsDay = new HashMap<>();
    private @Nullable Map<String, Boolean> lostRows;
    private @Nullable List<String> oldestIntact;

    /** @param positions the write ids as of which the refresh reads */
    Retention(TableStore store, RefreshJobs jobs, Refresh.Consent consent, Map<String, IdSnapshot> positions) {
        this.store = store;
        this.table = store.table();
        this.definition = store.definition();
        this.jobs = jobs;
        this.consent = consent;
        this.positions = positions;
        this.sources = store.sources().stream()
                .map(source -> new SourceContents(
                        source, consent.vouched().getOrDefault(source.table().name(), VouchedWrites.NONE)))
                .toList();
        this.baselines = store.progress().baselines().partitions();
    }

    /**
     * Those of these partitions that must be kept, each with the reason.
     *
     * @param seals as they were before this refresh
     */
    Map<String, String> toKeep(Collection<String> names, Seals seals, Predicate<String> isFinal) {
        Map<String, String> kept = new TreeMap<>();
        if (!table.isPartitioned()) {
            return kept;
        }
        Set<String> existing = Set.copyOf(store.partitions());
        List<String> exposed = names.stream()
                .filter(name -> existing.contains(name) && !isNamed(name))
                .filter(name -> isFinal.test(name) || isDay(name))
                .toList();
        for (String name : store.withRows(exposed)) {
            reasonToKeep(name, seals, isFinal.test(name)).ifPresent(reason -> kept.put(name, reason));
        }
        return kept;
    }

    private boolean isDay(String name) {
        return !DateKeys.keysOf(valuesOf(name)).isEmpty()
                && !CLOCK.matcher(definition.query()).find();
    }

    /** Whether the user has named this partition. A name must include its date: {@code region=eu} names no day. */
    boolean isNamed(String name) {
        return consent.named().boxes().stream()
                .anyMatch(box -> DateKeys.arePinnedBy(box.keySet(), valuesOf(name))
                        && new PartitionScope(List.of(box)).contains(table, name));
    }

    private Map<String, String> valuesOf(String name) {
        return PartitionScope.valuesOf(table, name);
    }

    private Optional<String> reasonToKeep(String name, Seals seals, boolean isFinal) {
        Map<String, Baseline> own = baselines.getOrDefault(name, Map.of());
        for (SourceContents source : sources) {
            String read = source.name().qualified();
            Baseline baseline = own.get(read);
            boolean recorded = baseline != null;
            if (baseline == null) {
                long writeId = Optional.ofNullable(seals.partitions().get(name))
                        .map(seal -> seal.sources().get(read))
                        .orElse(0L);
                baseline = new Baseline(source.sharesKeys(valuesOf(name)), writeId, 0, 0, 0);
            }
            SourceContents.Loss loss = source.lossSince(baseline, valuesOf(name));
            if (isFinal ? affectsFinal(name, source, baseline, recorded, loss) : affectsDay(name, baseline, loss)) {
                return Optional.of(loss.describe(source.name()));
            }
            if (isFinal && !recorded && source.isPartitioned() && mayHideADrop(name, source, seals, loss)) {
                return Optional.of(
                        "nothing records what " + read + " held for it, and a partition may have been dropped");
            }
        }
        boolean unknown = own.isEmpty() || !definition.sources().others().isEmpty();
        return Optional.of("its query no longer gives any row for it")
                .filter(reason -> unknown && (isFinal || isGoneFromASource(name)) && isEmptied(name));
    }

    /** A partition that an earlier release has refreshed has no baseline, but its seal says which writes gave its rows. */
    private boolean mayHideADrop(String name, SourceContents source, Seals seals, SourceContents.Loss loss) {
        Map<String, Long> read = Optional.ofNullable(seals.partitions().get(name))
                .map(Seals.Seal::sources)
                .orElse(Map.of());
        if (read.isEmpty()) {
            return (!definition.continuous() || source.mayLackFirstHoursOf(valuesOf(name))) && losesRows(name);
        }
        return losesRows(name) && (loss.hidden() || !isReproducedBy(name, read));
    }

    /** Whether the sources' writes up to these ids still give all of the partition's rows. */
    private boolean isReproducedBy(String name, Map<String, Long> lastWriteIds) {
        PartitionScope partition = PartitionScope.of(table, List.of(name));
        return holdsAsOf(lastWriteIds, then -> !jobs.lostAsOf(then, partition).containsValue(true));
    }

    /** False if a compaction has merged those writes with later ones. */
    private boolean holdsAsOf(Map<String, Long> lastWriteIds, Predicate<Map<String, IdSnapshot>> test) {
        Map<String, IdSnapshot> then = new TreeMap<>(positions);
        positions.forEach((source, now) -> {
            long last = lastWriteIds.getOrDefault(source, now.highWatermark());
            then.put(source, new IdSnapshot(last, now.open(), now.aborted()));
        });
        try {
            return test.test(then);
        } catch (SkepException e) {
            if (e.code() != ErrorCode.SNAPSHOT_GONE) {
                throw e;
            }
            return false;
        }
    }

    private boolean isGoneFromASource(String name) {
        return sources.stream().anyMatch(source -> source.lacks(valuesOf(name)));
    }

    private boolean affectsFinal(
            String name, SourceContents source, Baseline baseline, boolean recorded, SourceContents.Loss loss) {
        if (baseline.aligned()) {
            return loss.isCertain()
                    || (loss.hidden() && (recorded ? mayHaveExpired(name, source, baseline) : isOldestOrEmptied(name)));
        }
        if (loss.isCertain() && !loss.writes().isEmpty()) {
            return !Objects.equals(
                    digestsAsOf(positions).get(name),
                    digestsAsOf(without(source.name(), loss.writes())).get(name));
        }
        if (recorded && loss.isCertain() && source.sharesKeys(valuesOf(name))) {
            return differs(name, positions) && !isStillGiven(name);
        }
        return loss.isCertain() ? losesRows(name) : loss.hidden() && isOldestOrEmptied(name);
    }

    /** Whether the writes that the last refresh has read still give just the partition's rows, so that it has lost none. */
    private boolean isStillGiven(String name) {
        Map<String, Long> read = new HashMap<>();
        baselines.getOrDefault(name, Map.of()).forEach((source, baseline) -> read.put(source, baseline.writeId()));
        return holdsAsOf(read, then -> !differs(name, then));
    }

    private boolean differs(String name, Map<String, IdSnapshot> writeIds) {
        return jobs.differAsOf(writeIds, PartitionScope.of(table, List.of(name)));
    }

    /**
     * Whether rows may have expired although the count has not fallen, since new rows made up for them. Retention removes
     * the oldest rows first, so none has expired while an older day still has rows from before the baseline.
     */
    private boolean mayHaveExpired(String name, SourceContents source, Baseline baseline) {
        return source.hidesWhyRowsWent(baseline, valuesOf(name))
                && baselines.keySet().stream()
                        .filter(other -> !new PartitionTimeline(List.of(other, name))
                                .earliest()
                                .contains(name))
                        .noneMatch(older -> source.holdsAnyUpTo(baseline.writeId(), valuesOf(older)))
                && jobs.lostAsOf(positions, PartitionScope.of(table, List.of(name)))
                        .containsValue(true);
    }

    private boolean affectsDay(String name, Baseline baseline, SourceContents.Loss loss) {
        if (loss.dropped() && (baseline.aligned() ? loss.rows() > 0 : isOldestOrEmptied(name))) {
            return true;
        }
        return (loss.isCertain() || (loss.hidden() && !baseline.aligned())) && isEmptied(name);
    }

    private boolean isEmptied(String name) {
        return !digestsAsOf(positions).containsKey(name);
    }

    private boolean losesRows(String name) {
        return lostRows().getOrDefault(name, false);
    }

    private Map<String, Boolean> lostRows() {
        if (lostRows == null) {
            lostRows = jobs.lostAsOf(positions, PartitionScope.ALL);
        }
        return lostRows;
    }

    /**
     * Decides when it is not known which rows have gone. Retention removes the oldest rows first, so a day that is later
     * than an intact day has not expired, unless it would become empty.
     */
    private boolean isOldestOrEmptied(String name) {
        if (DateKeys.keysOf(valuesOf(name)).isEmpty()) {
            return isEmptied(name);
        }
        if (oldestIntact == null) {
            oldestIntact = new PartitionTimeline(lostRows().keySet().stream()
                            .filter(other -> !losesRows(other))
                            .toList())
                    .earliest();
        }
        List<String> rivals = new ArrayList<>(oldestIntact);
        rivals.add(name);
        return losesRows(name) && (new PartitionTimeline(rivals).earliest().contains(name) || isEmptied(name));
    }

    private Map<String, IdSnapshot> without(TableName source, Set<Long> writes) {
        Map<String, IdSnapshot> asOf = new TreeMap<>(positions);
        asOf.computeIfPresent(
                source.toString(),
                (name, all) -> new IdSnapshot(
                        all.highWatermark(),
                        all.open(),
                        Stream.concat(all.aborted().stream(), writes.stream()).toList()));
        return asOf;
    }

    private Map<String, String> digestsAsOf(Map<String, IdSnapshot> writeIds) {
        return digests.computeIfAbsent(writeIds, jobs::digestsAsOf);
    }

    /** What the sources hold now for those of these partitions that a later refresh may have to keep. */
    Baselines measure(Collection<String> names) {
        Map<String, Map<String, Baseline>> measured = new TreeMap<>();
        boolean canBeFinal = table.isPartitioned()
                && (definition.continuous() || !definition.timeFormats().isEmpty());
        for (String name : names) {
            if (canBeFinal || isDay(name)) {
                Map<String, Baseline> bySource = new TreeMap<>();
                for (SourceContents source : sources) {
                    IdSnapshot read = positions.get(source.name().qualified());
                    bySource.put(
                            source.name().qualified(),
                            source.measure(
                                    valuesOf(name),
                                    isAligned(source, name),
                                    read == null ? 0 : read.firstUndecided() - 1));
                }
                measured.put(name, bySource);
            }
        }
        return new Baselines(measured);
    }

    /** Whether the partition is made of the source's partitions with the same values. One that looks back is not. */
    private boolean isAligned(SourceContents source, String name) {
        Map<String, String> day = new HashMap<>(valuesOf(name));
        day.keySet().retainAll(DateKeys.keysOf(valuesOf(name)));
        return source.hasPartitionsOf(valuesOf(name))
                && (day.isEmpty()
                        || keepsToItsDay.computeIfAbsent(
                                source.name(), read -> jobs.readsOnlyTheSameDay(read, name, day)));
    }
}
