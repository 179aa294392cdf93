package dev.skep.core.layout;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.SparkTable;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/** Refuses a {@link SparkTable} in whose directory Spark counts other files than Hive does. */
public final class SparkFiles {
    private static final String STREAM_LOG = "_spark_metadata";

    private SparkFiles() {}

    public static void requireWritable(Storage storage, HiveTable table) {
        SparkTable.requireNoBuckets(table);
        requireNoStreamLog(storage, table);
    }

    public static void requireNoStreamLog(Storage storage, HiveTable table) {
        Path log = new Path(table.location(), STREAM_LOG);
        try {
            if (SparkTable.isDataSource(table.parameters()) && storage.exists(log)) {
                throw new SkepException(
                                ErrorCode.UNSUPPORTED_TABLE,
                                "cannot use %s, which a stream of Spark's writes".formatted(table.name()),
                                "Only the files that are listed in %s count, and Skep does not follow that list."
                                        .formatted(log))
                        .withAdvice("Have the stream append to an ordinary table, with foreachBatch.");
            }
        } catch (IOException e) {
            throw Storage.failed("look for " + log, e);
        }
    }

    /** The files of a plain table's directory. Whether Spark reads a subdirectory depends on its name and on options. */
    public static List<FileStatus> list(Storage storage, HiveTable table, Path directory) throws IOException {
        List<FileStatus> files = PlainFiles.list(storage, directory);
        for (FileStatus file : SparkTable.isDataSource(table.parameters()) ? files : List.<FileStatus>of()) {
            if (file.getPath().depth() > directory.depth() + 1) {
                throw new SkepException(
                                ErrorCode.UNSUPPORTED_TABLE,
                                "cannot read %s, a table of Spark's with files in a subdirectory"
                                        .formatted(table.name()),
                                "Spark may not count %s.".formatted(file.getPath()))
                        .withAdvice("Move the files up, or out of the table.");
            }
        }
        return files;
    }
}
