package dev.skep.core.layout;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;

/**
 * A file of rows or of deletes.
 *
 * @param length how much of the file may be read
 * @param bucket from the file's name; -1 if the name gives none
 * @param writeId for a file whose rows carry no ids: the write id that Hive makes up for them
 * @param statement likewise, the statement id
 */
public record DataFile(
        @JsonProperty("path") String path,
        @JsonProperty("length") long length,
        @JsonProperty("bucket") int bucket,
        @JsonProperty("writeId") long writeId,
        @JsonProperty("statement") int statement) {
    public String name() {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** Without a bucket its rows have no ids, so none can be deleted. */
    public void requireBucket() {
        if (bucket < 0) {
            throw new SkepException(
                    ErrorCode.UNSUPPORTED_TABLE,
                    "cannot tell the ids of the rows of " + path,
                    "Its name gives no bucket, so it was not put there by Hive. Rewrite it with INSERT OVERWRITE.");
        }
    }
}
