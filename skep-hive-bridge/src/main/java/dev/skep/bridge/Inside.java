package dev.skep.bridge;

import dev.skep.hiveql.function.Bound;
import dev.skep.hiveql.function.Kind;
import dev.skep.hiveql.function.Site;
import dev.skep.hiveql.tree.Type;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What Hive's side offers. The values are those of Skep's own functions, and no class of Hadoop's crosses. */
public interface Inside {
    record Traits(Kind kind, boolean deterministic) {}

    /** A file's rows. */
    interface Rows extends Closeable {
        @Nullable
        List<@Nullable Object> next() throws IOException;
    }

    Optional<String> classOfBuiltin(String name);

    Set<String> builtinNames();

    Optional<Traits> traits(Class<?> function);

    Bound bind(Class<?> function, Site site);

    /**
     * Opens one file of a table.
     *
     * @param properties the table's, with the names of its SerDe and its input format
     */
    Rows read(Map<String, String> hadoop, Map<String, String> properties, Type.Struct row, String file)
            throws IOException;

    /** The names and types of the columns, in order, as the SerDe that the properties name has them. */
    Map<String, String> columns(Map<String, String> hadoop, Map<String, String> properties);
}
