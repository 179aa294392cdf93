package dev.skep.ingest.files;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.ingest.dirty.DataLossOption;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.lang3.Strings;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.slf4j.LoggerFactory;

/** The files of a watched path. Flink reads each name once, and would pass over whatever comes under it later. */
final class WatchedFiles {
    /** A file that has changed so recently may still be being written. */
    private static final Duration SETTLING = Duration.ofSeconds(2);

    record Version(
            @JsonProperty("size") long size,
            @JsonProperty("modified") long modified) {}

    private final String table;
    private final String root;
    private final boolean failOnDataLoss;

    /** By their paths below the root, which stay the same if that moves. */
    private final Map<String, Version> taken;

    private Map<String, Version> lastLook = Map.of();

    WatchedFiles(String table, String root, boolean failOnDataLoss, Map<String, Version> taken) {
        this.table = table;
        this.root = root;
        this.failOnDataLoss = failOnDataLoss;
        this.taken = new HashMap<>(taken);
    }

    Map<String, Version> taken() {
        return Map.copyOf(taken);
    }

    /**
     * The files of a look that are ready to be read, or have been. Each is one split, however many blocks it has, since
     * Flink keeps only the first split of a path.
     */
    List<FileSourceSplit> admit(Collection<FileSourceSplit> found, long now) {
        Map<String, Version> look = found.stream()
                .collect(Collectors.toMap(
                        this::nameOf,
                        split -> new Version(split.fileSize(), split.fileModificationTime()),
                        (one, same) -> one));
        look.forEach((name, version) -> {
            Version read = taken.get(name);
            if (read != null && !read.equals(version)) {
                changed(name, read, version);
            }
            if (read != null || hasSettled(name, version, now)) {
                taken.put(name, version);
            }
        });
        lastLook = look;
        return found.stream()
                .filter(split -> split.offset() == 0 && taken.containsKey(nameOf(split)))
                .map(WatchedFiles::whole)
                .toList();
    }

    private static FileSourceSplit whole(FileSourceSplit first) {
        return new FileSourceSplit(
                first.splitId(),
                first.path(),
                0,
                first.fileSize(),
                first.fileModificationTime(),
                first.fileSize(),
                first.hostnames());
    }

    /** The file system's clock may be ahead of this one, so a second look settles a file too. */
    private boolean hasSettled(String name, Version version, long now) {
        return version.size > 0 && (now - version.modified > SETTLING.toMillis() || version.equals(lastLook.get(name)));
    }

    private String nameOf(FileSourceSplit split) {
        return Strings.CS.removeStart(split.path().getPath(), root);
    }

    private void changed(String name, Version read, Version now) {
        SkepException change = new SkepException(
                        ErrorCode.SOURCE_CHANGED,
                        "the file %s%s of the table %s has changed since the job took it".formatted(root, name, table),
                        "It had %d bytes and now has %d. A watched file is read only once."
                                .formatted(read.size, now.size))
                .withAdvice(
                        "Write each file under a name that begins with a dot, and give it a new name when it is whole.",
                        "To go on without the change, add '%s'='false' to the table's options and give the command again."
                                .formatted(DataLossOption.KEY));
        if (failOnDataLoss) {
            throw change;
        }
        LoggerFactory.getLogger(WatchedFiles.class).warn("Going on, although {}", change.summary());
    }
}
