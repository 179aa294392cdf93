package dev.skep.core.storage;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.Login;
import dev.skep.core.SkepException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.AccessDeniedException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.Trash;
import org.apache.hadoop.io.IOUtils;

/** The file systems of one Hive. Safe to share between threads. */
public final class Storage {
    private static final String DENIED = "Permission denied";

    private static final Set<String> OBJECT_STORES =
            Set.of("s3", "s3a", "s3n", "oss", "obs", "cos", "cosn", "gs", "wasb", "wasbs");

    private final Configuration configuration;
    private final LocalFiles localFiles = new LocalFiles();

    public Storage(HiveSettings settings) {
        Login.ensure(settings);
        configuration = settings.hadoop();
        try {
            localFiles.initialize(URI.create("file:///"), configuration);
        } catch (IOException e) {
            throw failed("open the local file system", e);
        }
    }

    public Configuration configuration() {
        return configuration;
    }

    public FileSystem of(Path path) throws IOException {
        FileSystem files = path.getFileSystem(configuration);
        FileSystem chosen = files instanceof LocalFileSystem ? localFiles : files;
        return chosen instanceof RawLocalFileSystem ? new CheckedWrites(chosen) : chosen;
    }

    /** A directory's entries in order of name. Fails if it is missing. */
    public List<FileStatus> list(Path directory) throws IOException {
        return Arrays.stream(of(directory).listStatus(directory)).sorted().toList();
    }

    public List<FileStatus> listIfPresent(Path directory) throws IOException {
        try {
            return list(directory);
        } catch (FileNotFoundException e) {
            if (exists(directory)) {
                throw e;
            }
            return List.of();
        }
    }

    public boolean exists(Path path) throws IOException {
        return of(path).exists(path);
    }

    public byte[] read(Path file) throws IOException {
        try (InputStream in = of(file).open(file)) {
            return in.readAllBytes();
        }
    }

    public void copy(Path source, Path target) throws IOException {
        IOUtils.copyBytes(of(source).open(source), of(target).create(target, false), configuration());
    }

    public void write(Path file, byte[] bytes) throws IOException {
        try (OutputStream out = of(file).create(file, true)) {
            out.write(bytes);
        }
        syncNames(file.getParent());
    }

    /** Makes what was added to a local directory, or deleted from it, outlast a power cut. Other stores see to that. */
    public void syncNames(Path directory) throws IOException {
        if (isLocal(directory)) {
            localFiles.syncNames(directory);
        }
    }

    private boolean isLocal(Path path) throws IOException {
        return path.getFileSystem(configuration) instanceof LocalFileSystem;
    }

    /** Removes a table's data as Hive does: into the trash, if there is one and the table does not forgo it. */
    public void discard(Path path, Map<String, String> tableParameters) throws IOException {
        boolean purge =
                Stream.of("auto.purge", "skip.trash").map(tableParameters::get).anyMatch(Boolean::parseBoolean);
        if (purge || !Trash.moveToAppropriateTrash(path.getFileSystem(configuration), path, configuration)) {
            delete(path);
        }
        syncNames(path.getParent());
    }

    /** Fails, where Hadoop would return false or move the source into an existing directory. */
    public void rename(Path source, Path target) throws IOException {
        if (exists(target)) {
            throw new IOException(target + " exists already");
        }
        if (!of(source).rename(source, target)) {
            throw new IOException("Cannot rename " + source + " to " + target);
        }
    }

    /** Renames something into a table, with the permissions of its new directory. */
    public void publish(Path source, Path target) throws IOException {
        FileSystem files = of(source);
        if (!"file".equals(files.getUri().getScheme()) && !isObjectStore(source)) {
            Permissions.of(files, target.getParent()).giveTo(files.getFileStatus(source));
        }
        rename(source, target);
        if (isLocal(target)) {
            localFiles.syncPathTo(target.getParent());
        }
    }

    /** There a rename copies and then deletes, file by file, and a directory has no time. */
    public boolean isObjectStore(Path path) throws IOException {
        return OBJECT_STORES.contains(of(path).getUri().getScheme());
    }

    /** Deletes a file or a whole directory, if it is there. */
    public void delete(Path path) throws IOException {
        if (!of(path).delete(path, true) && exists(path)) {
            throw new IOException("Cannot delete " + path);
        }
    }

    public static SkepException failed(String action, IOException cause) {
        String message = String.valueOf(cause.getMessage()).lines().findFirst().orElse("");
        // Java gives this exception the path alone.
        String reason = cause instanceof AccessDeniedException denied && denied.getReason() == null
                ? message + ": " + DENIED
                : message;
        Function<String, SkepException> failure =
                why -> new SkepException(ErrorCode.STORAGE_FAILED, cause, "cannot " + action, why);
        if (reason.contains(DENIED)) {
            return failure.apply(reason).withAdvice("Give the user that runs the job access to it, and try again.");
        }
        if (cause instanceof AccessDeniedException && cause.getCause() != null) {
            // S3A has the store's answer only after naming the path twice.
            return failure.apply(String.valueOf(cause.getCause().getMessage())).withAdvice("Check the store's keys.");
        }
        if (Stream.of("No space left", "quota").anyMatch(reason::contains)) {
            return failure.apply(reason).withAdvice("Make room there, and try again.");
        }
        return failure.apply(cause.getClass().getSimpleName() + ": " + reason);
    }
}
