package dev.skep.core.format;

import dev.skep.core.storage.Storage;
import dev.skep.core.table.FileEncoding;
import dev.skep.core.table.HiveTable;
import java.io.IOException;
import java.util.Set;
import org.apache.hadoop.fs.Path;

/** The files of a format whose rows are handled one at a time. */
public interface RowFiles extends FileJoiner {
    /** ORC has no place here, since it is read and written in vectors. */
    static RowFiles of(Storage storage, HiveTable table, FileEncoding encoding) {
        return switch (encoding.format()) {
            case PARQUET -> new ParquetFiles(storage, table, encoding);
            case TEXT ->
                new TextFiles(
                        storage, table, encoding, new DelimitedLines(encoding, table.hive(), storage.configuration()));
            case CSV -> new TextFiles(storage, table, encoding, new CsvLines(encoding, table.hive()));
            case JSON -> new TextFiles(storage, table, encoding, new JsonLines(encoding, table.hive()));
            case OTHER -> new ForeignFiles(storage, table, encoding);
            case ORC -> throw new IllegalArgumentException("ORC is not read by rows");
        };
    }

    /** The rows that start within a range of bytes. The columns are positions in the encoding's row. */
    RowReader read(Path file, long offset, long length, Set<Integer> columns) throws IOException;

    /** A file for {@link #join} to take. */
    RowWriter stage(Path file) throws IOException;

    /** From the footer, or from the lines as {@link LineCount} finds them. */
    long estimateRows(Path file, long length) throws IOException;

    /** Refuses settings under which Hive could not read what is written. */
    void requireWritable();
}
