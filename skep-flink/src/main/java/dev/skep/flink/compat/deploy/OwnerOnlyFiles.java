package dev.skep.flink.compat.deploy;

import static org.apache.hadoop.fs.CommonConfigurationKeysPublic.IO_FILE_BUFFER_SIZE_DEFAULT;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.local.LocalFileSystem;
import org.apache.flink.runtime.fs.hdfs.HadoopFileSystem;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsPermission;

/** Flink's file systems have no permissions, so this asks the ones beneath them. */
public final class OwnerOnlyFiles {
    private OwnerOnlyFiles() {}

    /** Creates or replaces a file that only its owner can read. An object store has no permissions for a single file. */
    public static OutputStream create(Path file) throws IOException {
        FileSystem files = FileSystem.getUnguardedFileSystem(file.toUri());
        files.delete(file, false);
        if (files instanceof LocalFileSystem local) {
            files.mkdirs(file.getParent());
            return Channels.newOutputStream(Files.newByteChannel(
                    local.pathToFile(file).toPath(),
                    Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE),
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))));
        }
        if (files instanceof HadoopFileSystem wrapper) {
            org.apache.hadoop.fs.FileSystem hadoop = wrapper.getHadoopFileSystem();
            org.apache.hadoop.fs.Path path = HadoopFileSystem.toHadoopPath(file);
            return hadoop.create(
                    path,
                    new FsPermission(FsAction.READ_WRITE, FsAction.NONE, FsAction.NONE),
                    true,
                    IO_FILE_BUFFER_SIZE_DEFAULT,
                    hadoop.getDefaultReplication(path),
                    hadoop.getDefaultBlockSize(path),
                    null);
        }
        return files.create(file, FileSystem.WriteMode.OVERWRITE);
    }
}
