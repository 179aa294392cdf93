package dev.skep.cli.engine;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.skep.core.storage.Storage;
import dev.skep.flink.catalog.PasswordFiles;
import java.io.IOException;
import org.apache.hadoop.fs.Path;

/** The file that COMPILE PLAN writes. It holds the options of the statement's tables. */
final class PlanFile {
    private PlanFile() {}

    /** Closes the file to other users if it holds a password. */
    static void protect(String name, Storage storage) {
        Path given = new Path(name);
        // Flink takes a path without a scheme for a local one, and Hadoop for one of its default file system.
        Path file = given.toUri().getScheme() == null
                ? new Path(java.nio.file.Path.of(name).toUri())
                : given;
        try {
            if (storage.exists(file)
                    && new ObjectMapper()
                            .readTree(storage.read(file)).findValues("options").stream()
                                    .flatMap(options -> options.properties().stream())
                                    .anyMatch(option -> PasswordFiles.isPassword(
                                            option.getKey(), option.getValue().asText()))) {
                storage.of(file).setPermission(file, PasswordFiles.OWNER_ONLY);
            }
        } catch (IOException e) {
            throw Storage.failed("close the plan " + name + " to other users", e);
        }
    }
}
