package dev.skep.flink.compat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.CatalogException;
import org.junit.jupiter.api.Test;

class SubmissionTest {
    @Test
    @SuppressWarnings("deprecation") // Its successor takes no catalog object.
    void aCatalogCanTellCreateTableAsFromCreateTable() {
        Map<String, Boolean> fromQuery = new HashMap<>();
        TableEnvironment flink = TableEnvironment.create(EnvironmentSettings.inBatchMode());
        flink.registerCatalog("c", new GenericInMemoryCatalog("c") {
            @Override
            public void createTable(ObjectPath name, CatalogBaseTable table, boolean ifAbsent) {
                fromQuery.put(name.getObjectName(), Submission.createsTableFromQuery());
                throw new CatalogException("No job is wanted");
            }
        });

        for (String table : List.of("plain (n INT)", "filled WITH ('connector' = 'blackhole') AS SELECT 1 AS n")) {
            assertThatThrownBy(() -> flink.executeSql("CREATE TABLE IF NOT EXISTS c.`default`." + table))
                    .hasRootCauseMessage("No job is wanted");
        }

        assertThat(fromQuery)
                .as("whether TableEnvironmentImpl.getModifyOperation is among the callers")
                .isEqualTo(Map.of("plain", false, "filled", true));
    }
}
