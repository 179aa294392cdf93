package dev.skep.jobs.store;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.fs.permission.FsPermission;

/** A directory on a mounted file system. Hadoop's listing would drop a name whose file goes before it has been looked at. */
record LocalFolder(Path store, Path directory, Visibility visibility) implements Folder {
    private static final int SETGID = 02000;

    @Override
    public List<String> names() throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.map(file -> file.getFileName().toString()).toList();
        } catch (NoSuchFileException e) {
            return List.of();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    @Override
    public Optional<byte[]> read(String name) throws IOException {
        try {
            return Optional.of(Files.readAllBytes(directory.resolve(name)));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    @Override
    public void create(String name, byte[] bytes) throws IOException {
        make(directory);
        Set<PosixFilePermission> mode = posix(Visibility.ofFileIn(modeOfStore()));
        if (bytes.length == 0) {
            // A heartbeat must not wait for a busy disk.
            Files.createFile(directory.resolve(name), PosixFilePermissions.asFileAttribute(mode));
        } else {
            DurableWrite.replace(directory.resolve(name), bytes, mode);
        }
    }

    private void make(Path missing) throws IOException {
        if (Files.isDirectory(missing)) {
            return;
        }
        Path parent = missing.resolve("..").normalize();
        if (missing.equals(store)) {
            Files.createDirectories(parent);
        } else {
            make(parent);
        }
        Set<PosixFilePermission> mode =
                posix(missing.equals(store) ? Visibility.OF_A_NEW_STORE : visibility.ofDirectoryIn(modeOfStore()));
        try {
            Files.createDirectory(missing, PosixFilePermissions.asFileAttribute(mode));
        } catch (FileAlreadyExistsException e) {
            if (Files.isDirectory(missing)) {
                return;
            }
            throw e;
        }
        if (mode.contains(PosixFilePermission.GROUP_WRITE)) {
            giveToGroup(missing, mode);
        } else if (!Files.getPosixFilePermissions(missing).equals(mode)) {
            // The umask has taken some of it away.
            Files.setPosixFilePermissions(missing, mode);
        }
        DurableWrite.sync(parent);
    }

    /** With the setgid bit, its files get the store's group too, and not that of their writer. */
    private void giveToGroup(Path made, Set<PosixFilePermission> mode) throws IOException {
        Files.setAttribute(made, "unix:gid", Files.getAttribute(store, "unix:gid"));
        Files.setAttribute(
                made,
                "unix:mode",
                SETGID
                        | FsPermission.valueOf("d" + PosixFilePermissions.toString(mode))
                                .toShort());
    }

    private FsPermission modeOfStore() throws IOException {
        return FsPermission.valueOf("d" + PosixFilePermissions.toString(Files.getPosixFilePermissions(store)));
    }

    private static Set<PosixFilePermission> posix(FsPermission mode) {
        return PosixFilePermissions.fromString(mode.toString());
    }

    @Override
    public void delete(String name) throws IOException {
        Files.deleteIfExists(directory.resolve(name));
    }

    @Override
    public Folder child(String name) {
        return new LocalFolder(store, directory.resolve(name), visibility);
    }
}
