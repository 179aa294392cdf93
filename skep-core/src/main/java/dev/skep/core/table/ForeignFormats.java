package dev.skep.core.table;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** Reads files with a table's own SerDe and input format. The bridge does, if its jar is there. */
public interface ForeignFormats {
    /** Among an encoding's properties, the two classes. */
    String SERDE = "serialization.lib";

    String INPUT_FORMAT = "file.inputformat";

    /** A whole file's rows, with the values of a {@code RowReader}. */
    interface Rows extends Closeable {
        @Nullable
        List<@Nullable Object> next() throws IOException;
    }

    Rows read(Configuration hadoop, FileEncoding encoding, String file) throws IOException;

    /** The names and types, in order, that a SerDe makes of a table's properties. Throws if the SerDe cannot start. */
    Map<String, String> columns(Configuration hadoop, Map<String, String> properties);

    static Optional<ForeignFormats> find() {
        return ServiceLoader.load(ForeignFormats.class, ForeignFormats.class.getClassLoader())
                .findFirst();
    }
}
