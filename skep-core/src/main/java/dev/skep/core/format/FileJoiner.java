package dev.skep.core.format;

import dev.skep.core.orc.OrcFiles;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.StorageFormat;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.Path;

/** Joins staged files into one file of the table, without decoding a row. */
public interface FileJoiner {
    static FileJoiner of(Storage storage, HiveTable table) {
        return table.encoding().format() == StorageFormat.ORC
                ? new OrcFiles(storage, table)::join
                : RowFiles.of(storage, table, table.encoding());
    }

    /** No staged files make a file without rows. */
    void join(List<Path> staged, Path target) throws IOException;

    /** What the target's name must end in. */
    default String ending() {
        return "";
    }
}
