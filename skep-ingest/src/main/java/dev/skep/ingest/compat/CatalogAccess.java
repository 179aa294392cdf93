package dev.skep.ingest.compat;

import java.util.Optional;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogBaseTable;

/** The catalogs of one of Flink's sessions. */
public final class CatalogAccess {
    private final CatalogManager catalogs;

    public CatalogAccess(CatalogManager catalogs) {
        this.catalogs = catalogs;
    }

    public Optional<Catalog> catalog(String name) {
        return catalogs.getCatalog(name);
    }

    public void createIfAbsent(ObjectIdentifier name, CatalogTable table) {
        catalogs.createTable(table, name, true);
    }

    public ResolvedCatalogBaseTable<?> resolve(CatalogBaseTable table) {
        return catalogs.resolveCatalogBaseTable(table);
    }
}
