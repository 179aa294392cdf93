package dev.skep.local;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;

/** The directory that holds Skep's own state and the embedded warehouse. */
public final class Home {
    private static final int FORMAT = 1;
    private static final String CHOOSE_ANOTHER = "Give --home a new or empty directory.";

    private final HomeLayout layout;

    private Home(HomeLayout layout) {
        this.layout = layout;
    }

    /**
     * Opens a home, creating it if need be. A directory that holds other files can become one, unless
     * they have names that Skep uses.
     */
    public static Home open(Path directory) {
        if (Files.exists(directory) && !Files.isDirectory(directory)) {
            throw new SkepException(ErrorCode.INVALID_HOME, "the home " + directory + " is not a directory")
                    .withAdvice(CHOOSE_ANOTHER);
        }
        try {
            if (Files.notExists(directory)) {
                Files.createDirectories(directory);
            }
            HomeLayout found = new HomeLayout(directory.toRealPath());
            claim(found);
            HomeLayout layout = check(found);
            for (Path part : layout.directories()) {
                if (!Files.isDirectory(part)) {
                    Files.createDirectories(part);
                }
            }
            return new Home(layout);
        } catch (IOException e) {
            throw new SkepException(ErrorCode.INVALID_HOME, e, "cannot use " + directory + " as the home", e.toString())
                    .withAdvice("Give --home a directory that you can write to.");
        }
    }

    private static void claim(HomeLayout layout) throws IOException {
        // The marker is written first and looked for last, so that a home which another command is
        // creating right now is never mistaken for the user's files.
        Optional<Path> taken = layout.directories().stream()
                .filter(part -> Files.exists(part, LinkOption.NOFOLLOW_LINKS))
                .findFirst();
        if (Files.exists(layout.marker())) {
            return;
        }
        if (taken.isPresent()) {
            throw new SkepException(
                            ErrorCode.INVALID_HOME,
                            layout.root() + " is not a Skep home, and already holds '"
                                    + taken.get().getFileName() + "'",
                            "Skep needs that name, and leaves your files alone.")
                    .withAdvice(CHOOSE_ANOTHER);
        }
        DurableFiles.write(
                layout.marker(),
                Map.of(
                        "format",
                        String.valueOf(FORMAT),
                        "location",
                        layout.root().toString()));
    }

    /** Returns the layout under the path that the home was created with. */
    private static HomeLayout check(HomeLayout found) throws IOException {
        int format;
        Properties marker;
        try {
            marker = DurableFiles.readProperties(found.marker());
            format = Integer.parseInt(marker.getProperty("format", "").strip());
        } catch (IllegalArgumentException e) {
            throw new SkepException(ErrorCode.INVALID_HOME, e, found.marker() + " does not state the home's format")
                    .withAdvice(CHOOSE_ANOTHER);
        }
        if (format > FORMAT) {
            throw new SkepException(
                            ErrorCode.FORMAT_TOO_NEW,
                            "the home " + found.root() + " was made by a newer Skep",
                            "It has format %d, and this Skep reads up to %d.".formatted(format, FORMAT))
                    .withAdvice("Upgrade Skep, or give --home another directory.");
        }
        // A moved home would show empty tables, and a copy would write into the original's.
        Path location = Path.of(marker.getProperty("location", found.root().toString()));
        if (!Files.exists(location) || !Files.isSameFile(location, found.root())) {
            throw new SkepException(
                            ErrorCode.INVALID_HOME,
                            "the home " + found.root() + " was moved or copied from " + location,
                            "Its tables and checkpoints are recorded under the old path.")
                    .withAdvice(
                            "Move it back, make the old path a symbolic link to it, or give --home another directory.");
        }
        return new HomeLayout(location);
    }

    public Path root() {
        return layout.root();
    }

    /** Whether the directory is this home, by any of its names. */
    public boolean isAt(Path directory) {
        try {
            return Files.isSameFile(root(), directory);
        } catch (IOException missing) {
            return false;
        }
    }

    public Path logs() {
        return layout.logs();
    }

    public Path runs() {
        return layout.runs();
    }

    /** Records and checkpoints name their sources' hosts, topics and paths, in which a secret may stand. */
    public void keepRunsPrivate() {
        try {
            if (!Files.getPosixFilePermissions(runs()).equals(DurableFiles.OWNER_ONLY)) {
                Files.setPosixFilePermissions(runs(), DurableFiles.OWNER_ONLY);
            }
        } catch (IOException e) {
            throw new SkepException(
                            ErrorCode.INVALID_HOME,
                            e,
                            "cannot keep other users out of " + runs() + ", as an environment with secrets needs",
                            e.toString())
                    .withAdvice("Give --home a directory of your own.");
        }
    }

    public Path warehouse() {
        return layout.warehouse();
    }

    /** Where {@code skep serve} has its tokens and its history. */
    public Path monitor() {
        return layout.services().resolve("monitor");
    }

    public Path history(String hive) {
        return monitor().resolve(hive + ".db");
    }

    HomeLayout layout() {
        return layout;
    }
}
