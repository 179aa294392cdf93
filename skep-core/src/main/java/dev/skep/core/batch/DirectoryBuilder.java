package dev.skep.core.batch;

import dev.skep.core.concurrent.Parallel;
import dev.skep.core.format.FileJoiner;
import dev.skep.core.layout.BucketFiles;
import dev.skep.core.orc.OrcFiles;
import dev.skep.core.orc.Stamper;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;

/** Builds a directory of finished files for each of a batch's partitions, several buckets at a time. */
public record DirectoryBuilder(Storage storage, BucketWriter writer, Path workDirectory) {
    /** Makes the files of one kind of table out of staged ones. */
    interface BucketWriter {
        void start(Path directory) throws IOException;

        void write(List<StagedFile> files, Path directory, int bucket) throws IOException;
    }

    public static DirectoryBuilder of(
            Storage storage, HiveTable table, long writeId, WriteKind kind, Path workDirectory) {
        if (!(kind instanceof WriteKind.OfRows rows)) {
            return new DirectoryBuilder(storage, new Copying(storage), workDirectory);
        }
        return new DirectoryBuilder(
                storage,
                table.kind() == HiveTable.Kind.FULL_ACID
                        ? new Stamping(new Stamper(new OrcFiles(storage, table), writeId))
                        : new Joining(storage, FileJoiner.of(storage, table), rows.fileBytes()),
                workDirectory);
    }

    private record Stamping(Stamper stamper) implements BucketWriter {
        @Override
        public void start(Path directory) throws IOException {
            stamper.startDirectory(directory);
        }

        @Override
        public void write(List<StagedFile> files, Path directory, int bucket) throws IOException {
            long expected = files.stream().mapToLong(StagedFile::rows).sum();
            long rows = stamper.stamp(
                    files.stream().map(file -> new Path(file.path())).toList(), directory, bucket);
            if (rows != expected) {
                throw new IOException("The staged files hold %d rows instead of %d".formatted(rows, expected));
            }
        }
    }

    private record Copying(Storage storage) implements BucketWriter {
        @Override
        public void start(Path directory) throws IOException {
            storage.of(directory).mkdirs(directory);
        }

        @Override
        public void write(List<StagedFile> files, Path directory, int bucket) throws IOException {
            for (int copy = 0; copy < files.size(); copy++) {
                Path file = new Path(files.get(copy).path());
                storage.copy(
                        file,
                        new Path(
                                directory,
                                BucketFiles.plainName(bucket, copy)
                                        + file.getName().replaceFirst("[^.]*", "")));
            }
        }
    }

    private record Joining(Storage storage, FileJoiner joiner, long fileBytes) implements BucketWriter {
        @Override
        public void start(Path directory) throws IOException {
            storage.of(directory).mkdirs(directory);
        }

        @Override
        public void write(List<StagedFile> files, Path directory, int bucket) throws IOException {
            List<List<Path>> groups = new ArrayList<>();
            long room = -1;
            for (StagedFile file : files) {
                Path path = new Path(file.path());
                long bytes = storage.of(path).getFileStatus(path).getLen();
                if (bytes > room) {
                    groups.add(new ArrayList<>());
                    room = fileBytes;
                }
                groups.get(groups.size() - 1).add(path);
                room -= bytes;
            }
            for (int copy = 0; copy < groups.size(); copy++) {
                joiner.join(
                        groups.get(copy), new Path(directory, BucketFiles.plainName(bucket, copy) + joiner.ending()));
            }
        }
    }

    /** Returns the finished directory of each partition. */
    public Map<String, Path> build(List<StagedFile> staged) throws IOException {
        Map<String, Path> directories = new TreeMap<>();
        for (String partition :
                staged.stream().map(StagedFile::partition).distinct().toList()) {
            Path directory = new Path(workDirectory, String.valueOf(directories.size()));
            directories.put(partition, directory);
            writer.start(directory);
        }
        Parallel.forEach(
                staged.stream()
                        .collect(Collectors.groupingBy(file -> Map.entry(file.partition(), file.bucket())))
                        .values(),
                files -> write(
                        files,
                        Objects.requireNonNull(directories.get(files.get(0).partition()))));
        return directories;
    }

    private void write(List<StagedFile> files, Path directory) throws IOException {
        try {
            writer.write(files, directory, files.get(0).bucket());
        } catch (IOException e) {
            for (StagedFile file : files) {
                file.requirePresent(storage);
            }
            throw e;
        }
    }
}
