package dev.skep.core.read;

import dev.skep.core.format.RowFiles;
import dev.skep.core.layout.DataFile;
import dev.skep.core.layout.PartitionFiles;
import dev.skep.core.layout.PlainFiles;
import dev.skep.core.layout.TableSnapshot;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Snapshots;
import dev.skep.core.orc.OrcFiles;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.Column;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.PartitionNames;
import dev.skep.core.table.StorageFormat;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.apache.orc.Reader;
import org.jspecify.annotations.Nullable;

/** About how many rows a scan will give: by the metastore's count where it has one, and else by some files. */
public final class RowEstimate {
    private static final int SAMPLED_PARTS = 8;
    private static final int SAMPLED_FILES = 2;

    /** The rows, and for each partition key its values among them. */
    public record Result(long rows, Map<Column, List<String>> keyValues) {}

    private final MetastoreConnection metastore;
    private final HiveTable table;
    private final Storage storage;
    private @Nullable TableSnapshot snapshot;

    public RowEstimate(MetastoreConnection metastore, HiveTable table) {
        this.metastore = metastore;
        this.table = table;
        this.storage = new Storage(metastore.settings());
    }

    /** Takes no lock, so it can fail on a file that is being cleaned away. */
    public Result of(RowFilter filter) throws IOException {
        TableParts parts = new TableParts(metastore, table);
        List<String> names = parts.names(filter);
        List<TablePart> sample = parts.describe(spread(names, SAMPLED_PARTS));
        long rows = 0;
        for (TablePart part : sample) {
            OptionalLong stated = stated(part.parameters());
            rows += stated.isPresent() ? stated.getAsLong() : fromFiles(part);
        }
        Map<Column, List<String>> distinct = IntStream.range(
                        0, table.partitionKeys().size())
                .boxed()
                .collect(Collectors.toMap(
                        i -> table.partitionKeys().get(i),
                        i -> names.stream()
                                .map(name -> PartitionNames.valuesOf(name).get(i))
                                .distinct()
                                .toList()));
        return new Result(sample.isEmpty() ? 0 : rows * names.size() / sample.size(), distinct);
    }

    /** Hive also stores 0 and -1 where it has not counted. */
    public static OptionalLong stated(Map<String, String> parameters) {
        String rows = parameters.getOrDefault("numRows", "");
        return rows.matches("[1-9][0-9]{0,17}") ? OptionalLong.of(Long.parseLong(rows)) : OptionalLong.empty();
    }

    private static <T> List<T> spread(List<T> all, int count) {
        int size = Math.min(count, all.size());
        return IntStream.range(0, size)
                .mapToObj(i -> all.get((int) ((long) i * all.size() / size)))
                .toList();
    }

    private long fromFiles(TablePart part) throws IOException {
        List<DataFile> largestFirst = filesOf(part).stream()
                .sorted(Comparator.comparingLong(DataFile::length).reversed())
                .toList();
        double rows = 0;
        double bytes = 0;
        for (DataFile file : spread(largestFirst, SAMPLED_FILES)) {
            Path path = new Path(file.path());
            if (part.encoding().format() == StorageFormat.ORC) {
                try (Reader reader = new OrcFiles(storage, table).open(path, file.length())) {
                    rows += (double) reader.getNumberOfRows();
                }
            } else {
                rows += (double) RowFiles.of(storage, table, part.encoding()).estimateRows(path, file.length());
            }
            bytes += (double) file.length();
        }
        return bytes == 0
                ? 0
                : Math.round(rows
                        / bytes
                        * largestFirst.stream().mapToDouble(DataFile::length).sum());
    }

    private List<DataFile> filesOf(TablePart part) throws IOException {
        if (!table.isTransactional()) {
            return PlainFiles.list(storage, part.location()).stream()
                    .map(PlainFiles::dataFile)
                    .toList();
        }
        if (snapshot == null) {
            snapshot = new Snapshots(metastore).of(table.name());
        }
        return PartitionFiles.list(storage, part.location(), snapshot).rows();
    }
}
