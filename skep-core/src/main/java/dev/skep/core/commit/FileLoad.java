package dev.skep.core.commit;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.batch.CommitSettings;
import dev.skep.core.batch.StagedFile;
import dev.skep.core.batch.Staging;
import dev.skep.core.batch.TargetTable;
import dev.skep.core.batch.WriteKind;
import dev.skep.core.layout.BucketFiles;
import dev.skep.core.layout.PlainFiles;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.StorageFormat;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** Puts files into a table byte for byte, as one commit. */
public record FileLoad(HiveSettings hive, HiveTable table, Staging staging) {
    private static final Pattern ENDING = Pattern.compile("\\.\\w{1,16}$");

    /**
     * Checks every file before it copies any.
     *
     * @param source a file, a directory of files, or a pattern of either
     * @param moves whether the files are deleted once the table has them
     */
    public void run(Path source, String partition, boolean overwrite, boolean moves) {
        if (table.kind() == HiveTable.Kind.FULL_ACID
                || !table.bucketing().columns().isEmpty()) {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_OPERATION,
                            "LOAD DATA is not supported for %s, which is %s"
                                    .formatted(
                                            table.name(),
                                            table.kind() == HiveTable.Kind.FULL_ACID
                                                    ? "a full ACID table"
                                                    : "bucketed"))
                    .withAdvice("Load the files into an external table, and INSERT from that.");
        }
        if (table.encoding().format() == StorageFormat.OTHER) {
            throw new SkepException(
                    ErrorCode.UNSUPPORTED_OPERATION,
                    "LOAD DATA is not supported for %s, whose format Skep only reads".formatted(table.name()));
        }
        Storage storage = new Storage(hive);

        try (Committer committer = new Committer(
                new CommitSettings(hive, table, staging, false, new WriteKind.Load(overwrite), step -> {}),
                UUID.randomUUID().toString())) {
            List<FileStatus> files = files(storage, source, directoryOf(partition));
            committer.startWithoutCheckpoints();
            try {
                for (FileStatus file : files) {
                    // Nobody counts the rows. A file with none would be left out.
                    committer.add(
                            new StagedFile(partition, 0, stage(storage, file).toString(), 1));
                }
                committer.commitWholeInput();
            } catch (IOException | RuntimeException e) {
                discardCopies(storage, e);
                throw e;
            }
            register(partition);
            for (FileStatus file : moves ? files : List.<FileStatus>of()) {
                try {
                    storage.delete(file.getPath());
                } catch (IOException e) {
                    throw new SkepException(
                                    ErrorCode.STORAGE_FAILED,
                                    e,
                                    "%s has the rows, but %s cannot be deleted".formatted(table.name(), file.getPath()))
                            .withAdvice("Do not load the files again. Delete them yourself.");
                }
            }
        } catch (IOException e) {
            throw Storage.failed("load " + source + " into " + table.name(), e);
        }
    }

    private Path directoryOf(String partition) {
        try (MetastoreConnection metastore = new MetastoreConnection(hive)) {
            return Objects.requireNonNull(TargetTable.load(metastore, table.name())
                    .directories(List.of(partition))
                    .get(partition));
        }
    }

    /** The copy keeps the ending of the file's name, by which readers tell its compression. */
    private Path stage(Storage storage, FileStatus file) throws IOException {
        Matcher ending = ENDING.matcher(file.getPath().getName());
        Path copy = staging.newFile(OptionalLong.empty()).suffix(ending.find() ? ending.group() : "");
        storage.copy(file.getPath(), copy);
        if (storage.of(file.getPath()).getFileStatus(file.getPath()).getLen() != file.getLen()) {
            throw refusal(file, "It is still being written.");
        }
        return copy;
    }

    private void discardCopies(Storage storage, Exception failure) {
        try {
            storage.delete(staging.files());
        } catch (IOException e) {
            failure.addSuppressed(e);
        }
    }

    /** A commit to a plain table leaves this to its caller, so that nobody sees the partition before its files. */
    private void register(String partition) {
        if (table.isTransactional() || !table.isPartitioned()) {
            return;
        }
        try (MetastoreConnection metastore = new MetastoreConnection(hive)) {
            TargetTable.load(metastore, table.name()).create(List.of(partition));
        } catch (SkepException e) {
            throw new SkepException(
                            e.code(),
                            e,
                            "the files are in the directory of %s, but its partition %s could not be added"
                                    .formatted(table.name(), partition))
                    .withAdvice(
                            "Do not load the files again. Add the partition with ALTER TABLE or MSCK REPAIR TABLE.");
        }
    }

    private List<FileStatus> files(Storage storage, Path source, Path directory) throws IOException {
        // A pattern may match a file twice.
        Set<FileStatus> files = new TreeSet<>(Comparator.comparing(FileStatus::getPath));
        for (FileStatus match : Objects.requireNonNullElse(storage.of(source).globStatus(source), new FileStatus[0])) {
            if (BucketFiles.isHidden(match.getPath().getName())
                    && !match.getPath().getName().equals(source.getName())) {
                continue;
            }
            files.addAll(match.isDirectory() ? PlainFiles.entries(storage, match.getPath()) : List.of(match));
        }
        if (files.isEmpty()) {
            throw new SkepException(ErrorCode.UNREADABLE_FILE, "no file matches " + source);
        }
        for (FileStatus file : files) {
            if (file.isDirectory()) {
                throw refusal(
                        file,
                        "It is a directory within the one that is loaded. Give a pattern that matches its files.");
            }
            if (Stream.of(new Path(table.location()), directory)
                    .anyMatch(own -> file.getPath().toString().startsWith(own + "/"))) {
                throw refusal(file, "It is in the table's own directory.");
            }
            try (FSDataInputStream in = storage.of(file.getPath()).open(file.getPath())) {
                Optional<String> fault =
                        LoadedFormat.fault(file, in, table.encoding().format());
                if (fault.isPresent()) {
                    throw refusal(file, fault.get());
                }
            }
        }
        return List.copyOf(files);
    }

    private SkepException refusal(FileStatus file, String reason) {
        return new SkepException(
                ErrorCode.UNREADABLE_FILE,
                "cannot load %s into %s".formatted(file.getPath(), table.name()),
                reason,
                "Nothing has been loaded or moved.");
    }
}
