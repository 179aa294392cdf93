package dev.skep.core.read;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.layout.BucketFiles;
import dev.skep.core.layout.DataFile;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.layout.PartitionFiles;
import dev.skep.core.layout.PlainFiles;
import dev.skep.core.orc.OrcFiles;
import dev.skep.core.table.FileEncoding;
import dev.skep.core.table.StorageFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.orc.Reader;

/** Cuts a partition's files into splits: large files into several, and small ones of a bucket into one. */
public record SplitPlanner(OrcFiles orc, IdSnapshot writeIds, long splitBytes, long fileOpenCost) {
    private static final int SPLITS_PER_READER = 4;

    /** Cuts the splits again if they are too few to keep the readers busy until about the same moment. */
    public static List<ReadSplit> spread(List<ReadSplit> splits, int readers, long leastBytes) {
        long total = splits.stream()
                .flatMap(split -> split.slices().stream())
                .mapToLong(ReadSplit.Slice::length)
                .sum();
        long bytes = readers == 1 ? Long.MAX_VALUE : Math.max(leastBytes, total / readers / SPLITS_PER_READER);
        return splits.stream()
                .flatMap(split -> {
                    List<ReadSplit.Slice> slices = split.slices().stream()
                            .flatMap(slice -> split.encoding() == null
                                            || split.encoding()
                                                    .canSplit(slice.file().path())
                                    ? cut(slice, bytes).stream()
                                    : Stream.of(slice))
                            .toList();
                    return pack(slices, bytes, 0).stream()
                            .map(some -> new ReadSplit(
                                    split.partition(),
                                    split.writeIds(),
                                    some,
                                    split.deletes(),
                                    split.encoding(),
                                    split.since()));
                })
                .toList();
    }

    public List<ReadSplit> plan(String partition, PartitionFiles files) throws IOException {
        return planOrc(partition, files.rows(), files.deletes(), false);
    }

    /** For a reader that needs the id of every row, which costs a look into each file that holds none. */
    public List<ReadSplit> planWithIds(String partition, List<DataFile> rows, List<DataFile> deletes)
            throws IOException {
        rows.forEach(DataFile::requireBucket);
        return planOrc(partition, rows, deletes, true);
    }

    List<ReadSplit> plan(TablePart part, List<FileStatus> plainFiles) throws IOException {
        return plan(part, plainFiles.stream().map(PlainFiles::dataFile).toList(), List.of());
    }

    List<ReadSplit> plan(TablePart part, List<DataFile> rows, List<DataFile> deletes) throws IOException {
        FileEncoding encoding = part.encoding();
        if (encoding.format() == StorageFormat.ORC) {
            return planOrc(part.name(), rows, deletes, false);
        }
        List<ReadSplit.Slice> slices = rows.stream()
                .flatMap(file -> cut(file, encoding.canSplit(file.path()) ? splitBytes : file.length(), 0).stream())
                .toList();
        return pack(slices).stream()
                .map(some -> new ReadSplit(part.name(), writeIds, some, List.of(), encoding, null))
                .toList();
    }

    private List<ReadSplit> planOrc(String partition, List<DataFile> rows, List<DataFile> allDeletes, boolean withIds)
            throws IOException {
        Map<Integer, List<DataFile>> deletes = byBucket(allDeletes);
        List<ReadSplit> splits = new ArrayList<>();
        for (Map.Entry<Integer, List<DataFile>> bucket : byBucket(rows).entrySet()) {
            if (bucket.getKey() < 0 && !deletes.isEmpty()) {
                throw new SkepException(
                        ErrorCode.UNREADABLE_FILE,
                        "cannot tell which rows of " + bucket.getValue().get(0).path() + " are deleted",
                        "Its name gives no bucket, so it was not put there by Hive.");
            }
            List<DataFile> itsDeletes = deletes.getOrDefault(bucket.getKey(), List.of());
            for (List<ReadSplit.Slice> slices : pack(slices(bucket.getValue(), withIds || !itsDeletes.isEmpty()))) {
                splits.add(new ReadSplit(partition, writeIds, slices, itsDeletes));
            }
        }
        return splits;
    }

    /** One bucket of the files, as one split whose rows come in the order of their ids. */
    public ReadSplit inOrderOfIds(String partition, PartitionFiles files, int bucket) throws IOException {
        return new ReadSplit(
                partition,
                writeIds,
                inOrderOfIds(byBucket(files.rows()).getOrDefault(bucket, List.of())),
                byBucket(files.deletes()).getOrDefault(bucket, List.of()));
    }

    /** The files of one bucket, such that their rows come in the order of their ids. */
    public List<ReadSplit.Slice> inOrderOfIds(List<DataFile> files) throws IOException {
        return slices(
                files.stream()
                        .sorted(Comparator.comparingLong(DataFile::writeId)
                                .thenComparingInt(DataFile::statement)
                                .thenComparing(DataFile::path))
                        .toList(),
                true);
    }

    private static Map<Integer, List<DataFile>> byBucket(List<DataFile> files) {
        return files.stream()
                .sorted(Comparator.comparing(DataFile::path))
                .collect(Collectors.groupingBy(DataFile::bucket, TreeMap::new, Collectors.toList()));
    }

    /** Hive numbers the rows of plain files straight through those of one bucket and one statement. */
    private List<ReadSplit.Slice> slices(List<DataFile> files, boolean needsRowIds) throws IOException {
        Map<List<Long>, Long> rowsSoFar = new HashMap<>();
        List<ReadSplit.Slice> slices = new ArrayList<>();
        for (DataFile file : files) {
            List<Long> statement = List.of(file.writeId(), (long) file.statement());
            long firstRowId = rowsSoFar.getOrDefault(statement, 0L);
            if (needsRowIds && !BucketFiles.holdsEvents(file.name())) {
                try (Reader reader = orc.open(new Path(file.path()), file.length())) {
                    rowsSoFar.put(statement, firstRowId + reader.getNumberOfRows());
                }
            }
            slices.addAll(cut(file, splitBytes, firstRowId));
        }
        return slices;
    }

    private static List<ReadSplit.Slice> cut(DataFile file, long bytes, long firstRowId) {
        return cut(new ReadSplit.Slice(file, 0, file.length(), firstRowId), bytes);
    }

    private static List<ReadSplit.Slice> cut(ReadSplit.Slice whole, long bytes) {
        List<ReadSplit.Slice> slices = new ArrayList<>();
        for (long done = 0; done < whole.length(); done += bytes) {
            slices.add(new ReadSplit.Slice(
                    whole.file(), whole.offset() + done, Math.min(bytes, whole.length() - done), whole.firstRowId()));
        }
        return slices;
    }

    private List<List<ReadSplit.Slice>> pack(List<ReadSplit.Slice> slices) {
        return pack(slices, splitBytes, fileOpenCost);
    }

    private static List<List<ReadSplit.Slice>> pack(List<ReadSplit.Slice> slices, long splitBytes, long fileOpenCost) {
        List<List<ReadSplit.Slice>> packs = new ArrayList<>();
        long room = -1;
        for (ReadSplit.Slice slice : slices) {
            long cost = Math.max(slice.length(), fileOpenCost);
            if (cost > room) {
                packs.add(new ArrayList<>());
                room = splitBytes;
            }
            packs.get(packs.size() - 1).add(slice);
            room -= cost;
        }
        return packs;
    }
}
