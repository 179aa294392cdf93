package dev.skep.sql.compat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.storage.Storage;
import dev.skep.flink.catalog.PasswordFiles;
import dev.skep.hiveql.statement.Statement;
import dev.skep.sql.script.Step;
import java.io.IOException;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;

/** The file that COMPILE PLAN writes. It holds the options of the statement's tables. */
final class PlanFile {
    private final Storage storage;
    private final Path file;
    private final long modifiedBefore;

    /** To be made before the step, and run once its plan is written. */
    static Runnable protection(Step step, Supplier<MetastoreConnection> metastore) {
        return step.statement() instanceof Statement.CompilePlan plan
                ? new PlanFile(plan.file(), new Storage(metastore.get().settings()))::protect
                : () -> {};
    }

    private PlanFile(String name, Storage storage) {
        Path given = new Path(name);
        // Flink takes a path without a scheme for a local one, and Hadoop for one of its default file system.
        this.file = given.toUri().getScheme() == null
                ? new Path(java.nio.file.Path.of(name).toUri())
                : given;
        this.storage = storage;
        this.modifiedBefore = modified();
    }

    /** Closes the file to other users, if the statement has written it and it holds a password. */
    private void protect() {
        try {
            if (modified() != modifiedBefore
                    && new ObjectMapper()
                            .readTree(storage.read(file)).findValues("options").stream()
                                    .flatMap(options -> options.properties().stream())
                                    .anyMatch(option -> PasswordFiles.isPassword(
                                            option.getKey(), option.getValue().asText()))) {
                storage.of(file).setPermission(file, PasswordFiles.OWNER_ONLY);
            }
        } catch (IOException e) {
            throw Storage.failed("close the plan " + file + " to other users", e);
        }
    }

    private long modified() {
        try {
            return storage.exists(file) ? storage.of(file).getFileStatus(file).getModificationTime() : -1;
        } catch (IOException e) {
            throw Storage.failed("look for the plan " + file, e);
        }
    }
}
