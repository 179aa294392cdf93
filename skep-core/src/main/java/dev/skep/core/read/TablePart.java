package dev.skep.core.read;

import dev.skep.core.table.FileEncoding;
import java.time.Instant;
import java.util.Map;
import org.apache.hadoop.fs.Path;

/** A partition, or the whole of a table that has none. */
public record TablePart(
        String name, Path location, FileEncoding encoding, Instant created, Map<String, String> parameters) {
    /** Changes when the partition is dropped and made again, or moved. */
    public String incarnation() {
        return created.getEpochSecond() + "-"
                + Integer.toHexString(location.toString().hashCode());
    }
}
