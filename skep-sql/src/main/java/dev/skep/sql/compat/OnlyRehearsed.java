package dev.skep.sql.compat;

import java.util.Map;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogTable;

/** Ends the planning of a statement, after its names and types have been checked, at a table that is not really there. */
public final class OnlyRehearsed extends RuntimeException {
    /** The options of such a table. */
    public static final Map<String, String> OPTIONS = Map.of("connector", "rehearsed");

    private static final long serialVersionUID = 1L;

    /** Hints and LIKE may have added other options. */
    public static boolean describes(CatalogBaseTable table) {
        return table.getOptions().entrySet().containsAll(OPTIONS.entrySet());
    }

    static void stopAt(CatalogTable table) {
        if (describes(table)) {
            throw new OnlyRehearsed();
        }
    }
}
