package dev.skep.sql.compat;

import dev.skep.hiveql.Dialect;
import dev.skep.hiveql.Token;
import dev.skep.hiveql.Tokens;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.UnresolvedIdentifier;

/** The words that the shell offers: common keywords, and the names that the catalog knows. */
final class Completions {
    private static final Set<String> BEFORE_TABLES = Set.of("FROM", "JOIN", "INTO", "TABLE", "DESCRIBE", "DESC");
    private static final List<String> KEYWORDS = List.of("""
            ALTER AND AS BETWEEN BUCKETS BY CASE CAST CATALOG CATALOGS CLUSTERED COUNT CREATE DATABASE DATABASES \
            DESCRIBE DISTINCT DROP ELSE END EXISTS EXPLAIN EXTERNAL FROM FUNCTION FUNCTIONS GROUP HAVING IF IN \
            INSERT INTO IS JOIN LEFT LIKE LIMIT NOT NULL ON OR ORDER OVER OVERWRITE PARTITION PARTITIONED \
            PARTITIONS RESET SELECT SET SHOW STORED SUM TABLE TABLES TBLPROPERTIES TEMPORARY THEN UNION USE \
            VALUES VIEW VIEWS WATERMARK WHEN WHERE WITH""".split(" ", -1));

    private final CatalogManager catalogs;

    Completions(CatalogManager catalogs) {
        this.catalogs = catalogs;
    }

    /** Candidates for a word that has been begun, after some text. */
    List<String> after(String text, String begun) {
        List<Token> tokens = Tokens.of(text, Dialect.FLINK);
        String previous =
                tokens.isEmpty() ? "" : tokens.get(tokens.size() - 1).text().toUpperCase(Locale.ROOT);
        String catalog = catalogs.getCurrentCatalog();
        List<String> databases = catalogs.getCatalogOrError(catalog).listDatabases();
        String qualifier = begun.substring(0, Math.max(0, begun.lastIndexOf('.')));
        Set<String> words = new TreeSet<>();
        if (databases.contains(qualifier)) {
            catalogs.listTables(catalog, qualifier).forEach(table -> words.add(qualifier + "." + table));
        } else if (previous.equals("USE") || previous.equals("DATABASE")) {
            words.addAll(databases);
        } else if (BEFORE_TABLES.contains(previous)) {
            words.addAll(catalogs.listTables());
            databases.forEach(database -> words.add(database + "."));
        } else {
            words.addAll(KEYWORDS);
            for (int index = 1; index < tokens.size(); index++) {
                if (BEFORE_TABLES.contains(tokens.get(index - 1).text().toUpperCase(Locale.ROOT))) {
                    words.addAll(columnsOf(tokens.subList(index, tokens.size())));
                }
            }
        }
        return List.copyOf(words);
    }

    private List<String> columnsOf(List<Token> name) {
        boolean qualified = name.size() > 2 && name.get(1).text().equals(".");
        UnresolvedIdentifier table = qualified
                ? UnresolvedIdentifier.of(name.get(0).value(), name.get(2).value())
                : UnresolvedIdentifier.of(name.get(0).value());
        return catalogs.getTable(catalogs.qualifyIdentifier(table))
                .map(found -> found.getResolvedSchema().getColumnNames())
                .orElse(List.of());
    }
}
