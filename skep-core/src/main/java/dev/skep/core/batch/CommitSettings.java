package dev.skep.core.batch;

import dev.skep.core.HiveSettings;
import dev.skep.core.table.HiveTable;
import java.util.function.Consumer;

/**
 * What one job's committer works with.
 *
 * @param table as it was when the job was planned, which is how the job's files are laid out
 * @param acceptDuplicates go on from a state that the table has moved past
 * @param localDirectory where keys are looked up and sorted
 * @param progress told of each step of each commit
 */
public record CommitSettings(
        HiveSettings hive,
        HiveTable table,
        Staging staging,
        boolean acceptDuplicates,
        WriteKind kind,
        String localDirectory,
        Consumer<CommitStep> progress) {
    /** With the temporary directory as the local one. */
    public CommitSettings(
            HiveSettings hive,
            HiveTable table,
            Staging staging,
            boolean acceptDuplicates,
            WriteKind kind,
            Consumer<CommitStep> progress) {
        this(hive, table, staging, acceptDuplicates, kind, System.getProperty("java.io.tmpdir"), progress);
    }

    /** For appending. */
    public CommitSettings(
            HiveSettings hive,
            HiveTable table,
            Staging staging,
            boolean acceptDuplicates,
            Consumer<CommitStep> progress) {
        this(hive, table, staging, acceptDuplicates, WriteKind.append(), progress);
    }
}
