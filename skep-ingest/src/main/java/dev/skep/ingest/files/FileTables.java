package dev.skep.ingest.files;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.flink.input.Resource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.Strings;
import org.apache.flink.table.catalog.ObjectIdentifier;

/** Tables of the filesystem connector, whose paths the user wrote in one process and Flink opens in another. */
public final class FileTables {
    public static final String PATH = "path";

    private static final String ORIGIN = "the path ";
    private static final String LENIENT = ", read with ignore-parse-errors";

    /** Files that a job's saved state knows by another path than they have now. */
    public record Move(Path first, Path current) {}

    private final Path workingDirectory;
    private final boolean localFlink;

    public FileTables(Path workingDirectory, boolean localFlink) {
        this.workingDirectory = workingDirectory;
        this.localFlink = localFlink;
    }

    /**
     * Finds the place that a relative path had before it moved with the working directory. Other files at that place
     * show that this is no move.
     *
     * @param savedOrigins those that the job's state has positions in
     */
    public Optional<Move> moveOf(Map<String, String> options, Set<String> savedOrigins) {
        String given = options.getOrDefault(PATH, "");
        if (!isRelative(given)) {
            return Optional.empty();
        }
        Path current = workingDirectory.resolve(given).normalize();
        List<Path> saved = savedOrigins.stream()
                .filter(origin -> origin.startsWith(ORIGIN + "/"))
                .map(origin -> Path.of(Strings.CS.removeEnd(origin.substring(ORIGIN.length()), LENIENT)))
                .toList();
        String tail = Path.of(given).normalize().toString().replaceFirst("^(\\.\\.(/|$))+", "");
        List<Path> candidates = saved.stream()
                .filter(first -> tail.isEmpty() || first.endsWith(tail))
                .filter(first -> Files.notExists(first) || isSameFile(first, current))
                .toList();
        if (saved.contains(current)) {
            return Optional.empty();
        }
        // Of a/in and a/old/in, the path 'in' was the shorter one.
        return candidates.stream()
                .min(Comparator.comparing(Path::getNameCount).thenComparing(Comparator.naturalOrder()))
                .map(first -> new Move(first, current));
    }

    /** A watched directory is meant to get new files, so it is never compared with an earlier state. */
    public static Resource asInput(Resource resource, Map<String, String> options) {
        return resource.kind() == Resource.Kind.FILES && isWatched(options)
                ? Resource.other(resource.describe() + ", which is watched")
                : resource;
    }

    public static boolean isWatched(Map<String, String> options) {
        return "filesystem".equals(options.get("connector")) && options.containsKey("source.monitor-interval");
    }

    public static boolean isRelative(String path) {
        return !path.isBlank() && !path.startsWith("/") && !path.contains(":/");
    }

    private static boolean isSameFile(Path one, Path other) {
        try {
            return Files.isSameFile(one, other);
        } catch (IOException missing) {
            return false;
        }
    }

    /** The path as this process can open it. Empty if only the cluster can. */
    public Optional<String> reachable(String given) {
        Map<String, String> options = new HashMap<>(Map.of(PATH, given));
        makeAbsolute(options);
        return Optional.ofNullable(options.get(PATH)).filter(path -> path.contains(":/"));
    }

    /** Changes the options in place, and returns where the rows come from. */
    public String prepareToRead(ObjectIdentifier table, Map<String, String> options, Optional<Move> move) {
        Optional<Path> local = makeAbsolute(options);
        if (localFlink && local.isPresent() && !Files.isReadable(local.get())) {
            throw new SkepException(
                    ErrorCode.UNREADABLE_FILE,
                    (Files.exists(local.get()) ? "cannot read " : "there is no file or directory ") + local.get(),
                    "It is the 'path' of the table " + table.getObjectName() + ".");
        }
        // Flink's lenient readers count their position in a file differently.
        boolean lenient = Boolean.parseBoolean(options.get(options.get("format") + ".ignore-parse-errors"));
        return ORIGIN
                + move.map(Move::first)
                        .or(() -> local)
                        .map(Path::toString)
                        .orElseGet(() -> options.getOrDefault(PATH, ""))
                + (lenient ? LENIENT : "");
    }

    public void prepareToWrite(Map<String, String> options) {
        makeAbsolute(options);
    }

    /** Empty if the path is missing, or on another file system. */
    private Optional<Path> makeAbsolute(Map<String, String> options) {
        String given = options.getOrDefault(PATH, "");
        if (given.isBlank()) {
            return Optional.empty();
        }
        Path local;
        if (given.startsWith("file:/")) {
            local = Path.of(new org.apache.flink.core.fs.Path(given).getPath());
        } else if (given.contains(":/") || (!localFlink && given.startsWith("/"))) {
            return Optional.empty();
        } else {
            local = workingDirectory.resolve(given).normalize();
        }
        options.put(PATH, "file://" + local);
        return Optional.of(local);
    }
}
