package dev.skep.core.read;

import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.storage.Storage;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.fs.FileStatus;

/**
 * Follows a plain table by its files. Recent ones are remembered by name, and all before a moving horizon
 * count as read, which bounds the state. Partitions that have fallen quiet are looked at only now and then.
 */
final class FileFollower implements Follower {
    private static final Seen FORGOTTEN = new Seen(Map.of(), -1);
    private static final Seen NEW = new Seen(Map.of(), 0);
    private static final String BEING_UPLOADED = "._COPYING_";
    private static final int SWEEPS_IN_MEMORY = 24;

    private final Settings settings;
    private final Clock clock;

    /** Spares the metastore. After a restore, the first round finds them again. */
    private final Set<String> quiet = new HashSet<>();

    /** Has the dropped partitions too, which a checkpoint leaves out. */
    private final Map<String, Seen> lastSeen = new HashMap<>();

    private final Set<String> foundEmpty = new HashSet<>();

    private Instant nextSweep = Instant.MIN;
    private boolean hasLooked;

    FileFollower(Settings settings, Clock clock) {
        this.settings = settings;
        this.clock = clock;
    }

    @Override
    public Round next(TableRead read, Cursor cursor) {
        Instant now = clock.instant();
        long horizon = cursor.horizon();
        // Only a round that looks everywhere may move the horizon.
        if (!now.isBefore(nextSweep)) {
            quiet.clear();
            nextSweep = now.plus(settings.memory().dividedBy(SWEEPS_IN_MEMORY));
            horizon = Math.max(horizon, now.minus(settings.memory()).toEpochMilli());
        }
        List<String> names = read.names();
        Set<String> existing = Set.copyOf(names);
        if (!hasLooked) {
            List<String> known = cursor.partitions().keySet().stream()
                    .filter(Settings::mayExpire)
                    .toList();
            if (!known.isEmpty() && known.stream().noneMatch(existing::contains)) {
                settings.allPartitionsHaveGone();
            }
        }
        hasLooked = true;
        quiet.retainAll(existing);
        List<String> active =
                names.stream().filter(name -> !quiet.contains(name)).toList();
        quiet.addAll(active);
        Map<String, Seen> partitions = new TreeMap<>(cursor.partitions());
        partitions.keySet().retainAll(existing);
        SplitPlanner planner = read.planner(IdSnapshot.EVERYTHING, settings.sizes());
        List<ReadSplit> splits = new ArrayList<>();
        for (TablePart part : settings.choice().apply(read.describe(active))) {
            try {
                List<FileStatus> unread = new ArrayList<>();
                List<FileStatus> files = read.plainFiles(part).stream()
                        .filter(file -> !file.getPath().getName().endsWith(BEING_UPLOADED))
                        .toList();
                Seen seen = compare(part, before(part, cursor, files), files, cursor.horizon(), horizon, unread);
                lastSeen.put(part.name(), seen);
                partitions.put(part.name(), seen);
                splits.addAll(planner.plan(part, unread));
                if (!seen.recent().isEmpty()
                        || files.isEmpty()
                        || part.name().isEmpty()
                        || part.created().toEpochMilli() >= horizon) {
                    quiet.remove(part.name());
                }
            } catch (IOException e) {
                throw Storage.failed("list " + part.location(), e);
            }
        }
        return new Round(splits, new Cursor(true, null, horizon, partitions));
    }

    private Seen before(TablePart part, Cursor cursor, List<FileStatus> files) {
        if (!files.isEmpty()) {
            foundEmpty.remove(part.name());
        } else if (!foundEmpty.add(part.name()) && settings.onChange() == OnChange.SKIP) {
            // Empty at two looks, it has been truncated, and is not between the halves of an overwrite.
            return NEW;
        }
        Seen unknown = part.created().toEpochMilli() >= cursor.horizon() ? NEW : FORGOTTEN;
        return cursor.partitions().getOrDefault(part.name(), lastSeen.getOrDefault(part.name(), unknown));
    }

    private Seen compare(
            TablePart part,
            Seen before,
            List<FileStatus> files,
            long oldHorizon,
            long horizon,
            List<FileStatus> unread) {
        Map<String, Long> present = new TreeMap<>();
        long start = settings.startTime().map(Instant::toEpochMilli).orElse(Long.MIN_VALUE);
        int older = 0;
        for (FileStatus file : files) {
            long time = file.getModificationTime();
            present.put(nameOf(file), time);
            // A partition that was empty may be given files of any age.
            if (time < oldHorizon && before.older() != 0 && !before.recent().containsKey(nameOf(file))) {
                older++;
            } else if (time >= start && !Objects.equals(before.recent().get(nameOf(file)), time)) {
                unread.add(file);
            }
        }
        int expected = before.older() < 0 ? Math.max(1, older) : before.older();
        if (older > expected && settings.onChange() == OnChange.FAIL) {
            throw settings.changed(part, "has been given files that are older than 'streaming-source.file-memory'");
        }
        boolean lostFiles = older < expected
                || !present.entrySet().containsAll(before.recent().entrySet());
        boolean rewritten = lostFiles && !unread.isEmpty();
        if (rewritten && settings.onChange() == OnChange.FAIL) {
            throw settings.changed(part, "has been rewritten, or has lost files");
        }
        if (rewritten && settings.onChange() == OnChange.SKIP) {
            boolean anySurvives = files.size() > unread.size();
            unread.removeIf(file -> !anySurvives || before.recent().containsKey(nameOf(file)));
        }
        // Files that are gone stay on record: an overwrite may be caught between its two halves.
        Map<String, Long> recent = new TreeMap<>(rewritten ? Map.of() : before.recent());
        recent.putAll(present);
        int all = recent.size() + (rewritten ? 0 : Math.max(0, expected - older));
        recent.values().removeIf(time -> time < horizon);
        return new Seen(recent, all - recent.size());
    }

    private static String nameOf(FileStatus file) {
        return file.getPath().toUri().getPath();
    }
}
