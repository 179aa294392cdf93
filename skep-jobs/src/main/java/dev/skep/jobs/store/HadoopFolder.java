package dev.skep.jobs.store;

import static org.apache.hadoop.fs.CommonConfigurationKeysPublic.IO_FILE_BUFFER_SIZE_DEFAULT;

import dev.skep.core.storage.Storage;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * A directory in HDFS or an object store.
 *
 * @param storage is asked at each call, so that it can renew a login
 */
record HadoopFolder(Supplier<Storage> storage, Path store, Path directory, Visibility visibility) implements Folder {
    @Override
    public List<String> names() throws IOException {
        try {
            return storage.get().list(directory).stream()
                    .map(file -> file.getPath().getName())
                    .toList();
        } catch (FileNotFoundException e) {
            return List.of();
        }
    }

    @Override
    public Optional<byte[]> read(String name) throws IOException {
        Path file = new Path(directory, name);
        try {
            return Optional.of(storage.get().read(file));
        } catch (IOException e) {
            // A file that is deleted while it is being read fails in other ways than one that is missing.
            if (e instanceof FileNotFoundException || !storage.get().exists(file)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    @Override
    public void create(String name, byte[] bytes) throws IOException {
        Path file = new Path(directory, name);
        FileSystem files = storage.get().of(file);
        if (storage.get().isObjectStore(file)) {
            // An object appears whole when it is closed, and has no permissions of its own.
            write(files, file, FsPermission.getFileDefault(), bytes);
            return;
        }
        make(files, directory);
        FsPermission mode = Visibility.ofFileIn(files.getFileStatus(store).getPermission());
        Path draft = bytes.length == 0 ? file : file.suffix(DurableWrite.DRAFT);
        write(files, draft, mode, bytes);
        if (!draft.equals(file)) {
            storage.get().rename(draft, file);
        }
    }

    private static void write(FileSystem files, Path file, FsPermission mode, byte[] bytes) throws IOException {
        try (OutputStream out = files.create(
                file,
                mode,
                true,
                IO_FILE_BUFFER_SIZE_DEFAULT,
                files.getDefaultReplication(file),
                files.getDefaultBlockSize(file),
                null)) {
            out.write(bytes);
        }
    }

    private void make(FileSystem files, Path missing) throws IOException {
        if (files.exists(missing)) {
            return;
        }
        if (missing.equals(store)) {
            files.mkdirs(missing.getParent());
        } else {
            make(files, missing.getParent());
        }
        FsPermission mode = missing.equals(store)
                ? Visibility.OF_A_NEW_STORE
                : visibility.ofDirectoryIn(files.getFileStatus(store).getPermission());
        files.mkdirs(missing, mode);
        // The umask may have taken some of it away.
        files.setPermission(missing, mode);
    }

    @Override
    public void delete(String name) throws IOException {
        Path file = new Path(directory, name);
        storage.get().of(file).delete(file, false);
    }

    @Override
    public Folder child(String name) {
        return new HadoopFolder(storage, store, new Path(directory, name), visibility);
    }
}
