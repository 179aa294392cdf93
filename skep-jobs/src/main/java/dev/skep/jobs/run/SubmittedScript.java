package dev.skep.jobs.run;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The file of a text that the console submits. Each text has its own, so that one which is refused leaves the run's
 * script as it is. A text may hold a password, so only that of the name's current run is kept.
 */
public record SubmittedScript(RunStore runs, String name, Path file) {
    private static final Logger LOG = LoggerFactory.getLogger(SubmittedScript.class);
    private static final String SCRIPTS = ".scripts";

    public static SubmittedScript write(RunStore runs, String name, String sql) throws IOException {
        String digest =
                UUID.nameUUIDFromBytes(sql.getBytes(StandardCharsets.UTF_8)).toString();
        Path scripts = Files.createDirectories(runs.home().resolve(SCRIPTS));
        Files.setPosixFilePermissions(scripts, PosixFilePermissions.fromString("rwx------"));
        Path directory = Files.createDirectories(scripts.resolve(digest));
        return new SubmittedScript(runs, name, Files.writeString(directory.resolve(name + ".sql"), sql));
    }

    /** Deletes the name's other texts. */
    public void started() {
        try (Stream<Path> copies = Files.walk(runs.home().resolve(SCRIPTS), 1)) {
            copies.filter(Files::isDirectory)
                    .map(directory -> directory.resolve(name + ".sql"))
                    .filter(copy -> !copy.equals(file))
                    .forEach(this::delete);
        } catch (IOException e) {
            LOG.warn("Cannot list the earlier scripts of {}", name, e);
        }
    }

    /** Deletes this text, unless it is the script of the recorded run. Returns whether it is. */
    public boolean failed() {
        boolean recorded = runs.run(name)
                .read()
                .map(RunRecord::script)
                .filter(script -> ScriptIdentity.isSame(script.file(), file.toString()))
                .isPresent();
        if (recorded) {
            started();
        } else {
            delete(file);
        }
        return recorded;
    }

    private void delete(Path copy) {
        try {
            if (Files.deleteIfExists(copy)) {
                Files.delete(Objects.requireNonNull(copy.getParent()));
            }
        } catch (DirectoryNotEmptyException e) {
            LOG.debug("Another name has a script beside {}", copy);
        } catch (IOException e) {
            LOG.warn("Cannot delete {}", copy, e);
        }
    }
}
