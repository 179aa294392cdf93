package dev.skep.jobs.store;

import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * A directory that machines share, with only the operations that local files, HDFS and object stores all have. Nothing
 * here decides a race: no two writers ever create the same name, and no file changes once it is there.
 *
 * <p>A listing must show every file whose creation had returned before the listing began.
 */
interface Folder {
    /** In no order. Empty if the directory is missing. */
    List<String> names() throws IOException;

    /** Empty if the file is missing. */
    Optional<byte[]> read(String name) throws IOException;

    /** The file appears whole or not at all. Makes the directory if need be. */
    void create(String name, byte[] bytes) throws IOException;

    /** Does nothing if the file is missing. */
    void delete(String name) throws IOException;

    Folder child(String name);
}
