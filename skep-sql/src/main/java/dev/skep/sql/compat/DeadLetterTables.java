package dev.skep.sql.compat;

import dev.skep.ingest.compat.CatalogAccess;
import dev.skep.ingest.dirty.CheckedSource.Scan;
import dev.skep.ingest.dirty.DeadLetterTable;
import dev.skep.sql.engine.SqlEngine;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.ObjectIdentifier;

/** The dead-letter tables of one job. A name is relative to its source table, so it means the same in every session. */
final class DeadLetterTables {
    private final CatalogManager catalogs;
    private final ReadableConfig job;
    private final Map<ObjectIdentifier, DeadLetterTable> opened = new HashMap<>();

    DeadLetterTables(CatalogManager catalogs, ReadableConfig job) {
        this.catalogs = catalogs;
        this.job = job;
    }

    DeadLetterTable of(Scan scan) {
        ObjectIdentifier source = scan.table();
        List<String> parts =
                List.of(Objects.requireNonNull(scan.deadLetterTable()).split("\\.", -1));
        boolean inMemory = catalogs.getCatalog(source.getCatalogName())
                .flatMap(Catalog::getFactory)
                .isEmpty();
        String catalog = parts.size() == 3 ? parts.get(0) : inMemory ? SqlEngine.HIVE_CATALOG : source.getCatalogName();
        String database =
                parts.size() > 1 ? parts.get(parts.size() - 2) : inMemory ? "default" : source.getDatabaseName();
        ObjectIdentifier name = ObjectIdentifier.of(
                catalog,
                database.toLowerCase(Locale.ROOT),
                parts.get(parts.size() - 1).toLowerCase(Locale.ROOT));
        return opened.computeIfAbsent(name, absent -> DeadLetterTable.open(new CatalogAccess(catalogs), name, job));
    }
}
