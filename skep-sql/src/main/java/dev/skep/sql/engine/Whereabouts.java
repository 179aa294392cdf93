package dev.skep.sql.engine;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.ObjectIdentifier;

/** Says where a table is when a statement has looked for it in another catalog or database. */
record Whereabouts(CatalogManager catalogs) {
    private static final int MAX_DATABASES = 100;
    private static final int MAX_NAMED = 3;

    /** How Flink misses a table that is read, and one that is written. */
    private static final Pattern MISSING =
            Pattern.compile("Object '([^']+)' not found|Cannot find table '`[^`]+`\\.`[^`]+`\\.`([^`]+)`'");

    <T> T explaining(Supplier<T> statement) {
        try {
            return statement.get();
        } catch (RuntimeException e) {
            Matcher missing = MISSING.matcher(
                    String.valueOf(ExceptionUtils.getRootCause(e).getMessage()));
            if (!missing.lookingAt()) {
                throw e;
            }
            String name = missing.group(1) == null ? missing.group(2) : missing.group(1);
            List<String> places = find(name, e);
            if (places.isEmpty()) {
                throw e;
            }
            throw new SkepException(
                    ErrorCode.TABLE_NOT_FOUND,
                    e,
                    "the table '%s' is in another catalog or database".formatted(name),
                    "Write " + String.join(" or ", places) + ".",
                    "A bare name now means %s.%s."
                            .formatted(catalogs.getCurrentCatalog(), catalogs.getCurrentDatabase()));
        }
    }

    private List<String> find(String name, RuntimeException failure) {
        try {
            return catalogs.listCatalogs().stream()
                    .sorted()
                    .flatMap(catalog -> candidates(catalog, name))
                    .filter(table -> catalogs.getTable(table).isPresent())
                    .limit(MAX_NAMED)
                    .map(ObjectIdentifier::asSerializableString)
                    .toList();
        } catch (RuntimeException e) {
            // The statement's own fault matters more.
            failure.addSuppressed(e);
            return List.of();
        }
    }

    private Stream<ObjectIdentifier> candidates(String catalog, String name) {
        return catalogs.getCatalogOrError(catalog).listDatabases().stream()
                .limit(MAX_DATABASES)
                .map(database -> ObjectIdentifier.of(catalog, database, name));
    }
}
