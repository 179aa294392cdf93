package dev.skep.core.batch;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.layout.DataFile;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.read.ReadSplit;
import dev.skep.core.storage.Storage;
import dev.skep.core.upsert.NamedRows;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.fs.Path;

/** A finished file outside the table, for one bucket of one partition. Rows are in the table's format, without ids. */
public record StagedFile(
        @JsonProperty("partition") String partition,
        @JsonProperty("bucket") int bucket,
        @JsonProperty("path") String path,
        @JsonProperty("rows") long rows,
        @JsonProperty("content") Content content) {
    /** What the file's rows stand for. */
    public enum Content {
        @JsonProperty("ROWS")
        ROWS,
        /** Rows of which only the key and the version count. */
        @JsonProperty("DELETED_KEYS")
        DELETED_KEYS,
        /** In the form of {@link NamedRows}. */
        @JsonProperty("DELETED_IDS")
        DELETED_IDS,
        /** The keys of the rows that a MERGE inserts. The rows themselves are staged too. */
        @JsonProperty("NEW_KEYS")
        NEW_KEYS
    }

    /** A stored file without a content holds rows. */
    public StagedFile {
        content = Objects.requireNonNullElse(content, Content.ROWS);
    }

    public StagedFile(String partition, int bucket, String path, long rows) {
        this(partition, bucket, path, rows, Content.ROWS);
    }

    public ReadSplit whole(Storage storage) throws IOException {
        DataFile data = new DataFile(path, length(storage), bucket, 0, 0);
        return new ReadSplit(
                partition, IdSnapshot.EVERYTHING, List.of(new ReadSplit.Slice(data, 0, data.length(), 0)), List.of());
    }

    long length(Storage storage) throws IOException {
        requirePresent(storage);
        return storage.of(new Path(path)).getFileStatus(new Path(path)).getLen();
    }

    void requirePresent(Storage storage) throws IOException {
        if (!storage.exists(new Path(path))) {
            throw new SkepException(
                    ErrorCode.STAGED_FILE_MISSING,
                    "cannot commit a checkpoint: " + path + " is gone",
                    "The ledger does not show its rows in the table. Put the file back, or restore another checkpoint.");
        }
    }
}
