package dev.skep.sql.layout;

import dev.skep.core.metastore.DatabaseDefinition;
import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** What a session's catalogs hold. A name that gives no catalog or database is in the current one. */
public interface SessionObjects {
    String currentDatabase();

    Collection<String> databases();

    Optional<DatabaseDefinition> database(List<String> name);

    /** With the views, and the session's temporary ones. */
    Collection<String> tables(String database);

    Collection<String> views(String database);

    Optional<ShownTable> table(List<String> name);

    /** Those that HiveQL can call. A permanent one has its database before its name. */
    Collection<String> functions();

    ZoneId zone();
}
