package dev.skep.sql.compat;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.sql.error.ForeignErrors;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.ObjectIdentifier;

/** Says where a table is when a statement has looked for it in another catalog or database. */
record MissingTableHint(CatalogManager catalogs) {
    private static final int MAX_DATABASES = 100;
    private static final int MAX_NAMED = 3;

    <T> T explaining(Supplier<T> statement) {
        try {
            return statement.get();
        } catch (RuntimeException e) {
            String name = ForeignErrors.missingTableOf(e).orElseThrow(() -> e);
            List<String> places = find(name, e);
            if (places.isEmpty()) {
                throw e;
            }
            throw new SkepException(
                            ErrorCode.TABLE_NOT_FOUND,
                            e,
                            "the table '%s' is in another catalog or database".formatted(name))
                    .withAdvice(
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
