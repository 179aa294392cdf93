package dev.skep.core.key;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.StoredForm;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.HiveTable;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/**
 * The streams that have kept a table equal to a source, in a hidden directory of the table. A later full read of that
 * source does not delete what has gone since they stopped.
 */
public final class MirrorStarts {
    private static final String DIRECTORY = "_skep_mirrors";
    private static final StoredForm<Start> FORM = new StoredForm<>("the record of a stream's start", Start.class, 1);

    /**
     * One stream.
     *
     * @param columns those that it writes, other than the key, unless the table has no others
     * @param afterWriteId its rows have higher write ids
     */
    public record Start(
            @JsonProperty("sources") List<String> sources,
            @JsonProperty("columns") List<String> columns,
            @JsonProperty("afterWriteId") long afterWriteId) {
        public boolean overlaps(List<String> otherSources, List<String> otherColumns) {
            return !Collections.disjoint(sources, otherSources) && !Collections.disjoint(columns, otherColumns);
        }
    }

    private final Storage storage;
    private final Path directory;

    public MirrorStarts(Storage storage, HiveTable table) {
        this.storage = storage;
        this.directory = new Path(table.location(), DIRECTORY);
    }

    /** By the ids of their sinks. */
    public Map<String, Start> read() throws IOException {
        Map<String, Start> starts = new HashMap<>();
        for (FileStatus file : storage.listIfPresent(directory)) {
            if (!file.getPath().getName().startsWith(".")) {
                starts.put(file.getPath().getName(), FORM.read(storage.read(file.getPath())));
            }
        }
        return starts;
    }

    public void note(String sinkId, Start start) throws IOException {
        Path draft = new Path(directory, "." + sinkId);
        storage.write(draft, FORM.write(start));
        storage.publish(draft, new Path(directory, sinkId));
    }

    public void forgetAll() throws IOException {
        storage.delete(directory);
    }
}
