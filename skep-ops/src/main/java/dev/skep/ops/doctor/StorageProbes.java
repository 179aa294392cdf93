package dev.skep.ops.doctor;

import dev.skep.core.HiveSettings;
import dev.skep.core.metastore.DatabaseDefinition;
import dev.skep.core.metastore.Databases;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.storage.Storage;
import dev.skep.ops.survey.Humanize;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.security.AccessControlException;

/** Whether this user can write where jobs will. It asks, and writes nothing. */
public final class StorageProbes {
    private static final long SLOW_MILLIS = 1000;

    private StorageProbes() {}

    /** A user may well own only some databases, so this is no failure. */
    public static List<Finding> warehouse(MetastoreConnection metastore) throws IOException {
        Optional<String> location = Optional.of(metastore.serverSetting("metastore.warehouse.dir", ""))
                .filter(given -> given.contains(":/"))
                .or(() -> new Databases(metastore).find("default").map(DatabaseDefinition::location));
        return location.isEmpty()
                ? List.of()
                : directory("warehouse", metastore.settings(), location.get()).stream()
                        .map(finding -> finding.status() == Finding.Status.FAIL ? finding.asWarning() : finding)
                        .toList();
    }

    /** A directory that does not exist yet is judged by its nearest parent that does. */
    public static List<Finding> directory(String check, HiveSettings settings, String location) throws IOException {
        Storage storage = new Storage(settings);
        Path path = new Path(location);
        FileSystem files = storage.of(path);
        String user = MetastoreConnection.currentUser();
        Finding denied = Finding.fail(
                check,
                user + " cannot write to " + location,
                "Give " + user + " access to it, or use another directory.");
        long millis;
        try {
            while (!files.exists(path) && !path.isRoot()) {
                path = path.getParent();
            }
            long start = System.nanoTime();
            boolean isDirectory = files.getFileStatus(path).isDirectory();
            millis = Duration.ofNanos(System.nanoTime() - start).toMillis();
            if (!isDirectory) {
                return List.of(
                        Finding.fail(check, path + " is a file", "Use another directory than " + location + "."));
            }
            if (files.getUri().getScheme().equals("file")) {
                if (!new File(path.toUri().getPath()).canWrite()) {
                    return List.of(denied);
                }
            } else if (!storage.isObjectStore(path)) {
                files.access(path, FsAction.WRITE_EXECUTE);
            }
        } catch (AccessControlException e) {
            return List.of(denied);
        }
        return List.of(
                millis > SLOW_MILLIS
                        ? Finding.warn(
                                check,
                                "%s is slow: it takes %s to describe a directory"
                                        .formatted(files.getUri(), Humanize.time(millis)),
                                "Each commit and query makes many such calls. Look at the NameNode's heap and its RPC queue.")
                        : Finding.pass(
                                check,
                                user + (storage.isObjectStore(path) ? " can list " : " can write to ") + location));
    }
}
