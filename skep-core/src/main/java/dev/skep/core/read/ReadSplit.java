package dev.skep.core.read;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.layout.DataFile;
import dev.skep.core.layout.IdSnapshot;
import dev.skep.core.table.FileEncoding;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A share of one bucket of one partition, with all that a reader needs to find its live rows.
 *
 * @param encoding null for ORC, whose files describe themselves
 * @param since if given, rows that had been committed by then are left out
 */
public record ReadSplit(
        @JsonProperty("partition") String partition,
        @JsonProperty("writeIds") IdSnapshot writeIds,
        @JsonProperty("slices") List<Slice> slices,
        @JsonProperty("deletes") List<DataFile> deletes,
        @JsonProperty("encoding") @Nullable FileEncoding encoding,
        @JsonProperty("since") @Nullable IdSnapshot since) {
    /**
     * The stripes, row groups or lines of a file that start within a range of bytes.
     *
     * @param firstRowId for a file whose rows carry no ids: the id of the file's first row
     */
    public record Slice(
            @JsonProperty("file") DataFile file,
            @JsonProperty("offset") long offset,
            @JsonProperty("length") long length,
            @JsonProperty("firstRowId") long firstRowId) {}

    public ReadSplit(String partition, IdSnapshot writeIds, List<Slice> slices, List<DataFile> deletes) {
        this(partition, writeIds, slices, deletes, null, null);
    }

    public ReadSplit after(IdSnapshot earlier) {
        return new ReadSplit(partition, writeIds, slices, deletes, encoding, earlier);
    }
}
