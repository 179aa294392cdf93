package dev.skep.core.batch;

import dev.skep.core.format.RowFiles;
import dev.skep.core.orc.OrcFiles;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.StorageFormat;
import java.io.IOException;
import java.io.Serializable;
import java.util.OptionalLong;
import java.util.UUID;
import org.apache.hadoop.fs.Path;

/**
 * Where one job keeps files that are not yet in the table. It lies beside the table, because a
 * rename must reach the table from it, and not inside, where TRUNCATE would take it along.
 *
 * @param root shared by all the jobs that write to the table
 */
public record Staging(String root, String run) implements Serializable {
    private static final String DEFAULT_DIRECTORY = "_skep_staging";

    public static Staging besideTable(HiveTable table) {
        return in(new Path(new Path(table.location()).getParent(), DEFAULT_DIRECTORY), table);
    }

    public static Staging in(Path directory, HiveTable table) {
        return new Staging(
                new Path(directory, table.name().qualified()).toString(),
                UUID.randomUUID().toString());
    }

    public Path files() {
        return new Path(root, "files-" + run);
    }

    /**
     * A name that no writer has used. It holds the earliest checkpoint that the file can belong to, if
     * the writer knows one: a stateless task is not told which checkpoint it was restored from.
     */
    public Path newFile(OptionalLong earliestCheckpoint) {
        String prefix = earliestCheckpoint.isPresent() ? earliestCheckpoint.getAsLong() + "_" : "";
        return new Path(files(), prefix + UUID.randomUUID());
    }

    /** What an overwrite commits to a partition that gets no rows. Trino sees a base only if it holds a file. */
    public StagedFile newEmptyFile(Storage storage, HiveTable table, String partition) throws IOException {
        Path path = newFile(OptionalLong.empty());
        if (table.encoding().format() == StorageFormat.ORC) {
            new OrcFiles(storage, table).createPlain(path).close();
        } else {
            RowFiles.of(storage, table, table.encoding()).stage(path).close();
        }
        return new StagedFile(partition, 0, path.toString(), 0);
    }

    public static OptionalLong earliestCheckpoint(Path file) {
        String name = file.getName();
        try {
            return OptionalLong.of(Long.parseLong(name, 0, Math.max(0, name.indexOf('_')), 10));
        } catch (NumberFormatException e) {
            return OptionalLong.empty();
        }
    }

    public Path attempts(String sinkId) {
        return new Path(root, "commits-" + sinkId);
    }
}
