package dev.skep.core;

import dev.skep.core.layout.DataFile;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.orc.OrcFiles;
import dev.skep.core.read.ReadSplit;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.Bucketing;
import dev.skep.core.table.Column;
import dev.skep.core.table.FileEncoding;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.StorageFormat;
import dev.skep.core.table.TableName;
import java.io.File;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.apache.orc.TypeDescription;

/** A full ACID table that is only a directory, for tests of its files. */
public record LocalTable(File directory, Storage storage, HiveTable table, OrcFiles orc) {
    public static LocalTable of(File directory, String rowType, Map<String, String> parameters) {
        TypeDescription row = TypeDescription.fromString(rowType);
        HiveTable table = new HiveTable(
                new TableName("db", "t"),
                0,
                directory.toURI().toString(),
                IntStream.range(0, row.getChildren().size())
                        .mapToObj(i -> new Column(
                                row.getFieldNames().get(i), row.getChildren().get(i)))
                        .toList(),
                List.of(),
                Bucketing.NONE,
                parameters,
                HiveVersion.HIVE_4,
                HiveTable.Kind.FULL_ACID,
                new FileEncoding(StorageFormat.ORC, rowType, Map.of()));
        Storage storage = new Storage(HiveSettings.empty());
        return new LocalTable(directory, storage, table, new OrcFiles(storage, table));
    }

    public Path path(String name) {
        return new Path(new File(directory, name).toURI());
    }

    public DataFile file(String name) {
        return new DataFile(path(name).toString(), new File(directory, name).length(), 0, 0, 0);
    }

    public ReadSplit split(List<DataFile> rows, List<DataFile> deletes) {
        return new ReadSplit(
                "",
                IdSnapshot.EVERYTHING,
                rows.stream()
                        .map(file -> new ReadSplit.Slice(file, 0, file.length(), 0))
                        .toList(),
                deletes);
    }
}
