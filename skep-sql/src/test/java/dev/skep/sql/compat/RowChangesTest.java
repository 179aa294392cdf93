package dev.skep.sql.compat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.flink.data.RowIdColumn;
import dev.skep.hiveql.Dialect;
import dev.skep.hiveql.ParsedStatement;
import dev.skep.hiveql.compat.PlannerCorrections;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogModel;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.TemporaryOperationListener;
import org.apache.flink.table.operations.ModifyOperation;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs the query of each statement in this process, and shows the edits that the sink would get: {@code -r1} deletes
 * the row with that id, and {@code +1,a,10} inserts a row.
 */
class RowChangesTest {
    private static final String ROWS = """
            1,a,10,r1
            2,b,20,r2
            3,c,30,r3
            4,d,null,r4
            null,e,50,r5
            """;

    private static TableEnvironmentImpl planner;

    /** Reads a table with its row ids from a CSV file. */
    private static final class CsvCatalog extends GenericInMemoryCatalog implements TemporaryOperationListener {
        private final Path rows;

        CsvCatalog(Path rows) {
            super("hive", "db");
            this.rows = rows;
        }

        @Override
        public CatalogBaseTable onCreateTemporaryTable(ObjectPath name, CatalogBaseTable table) {
            return CatalogTable.newBuilder()
                    .schema(Schema.newBuilder()
                            .fromColumns(
                                    table.getUnresolvedSchema().getColumns().subList(0, 3))
                            .column(RowIdColumn.ID, DataTypes.STRING())
                            .build())
                    .options(Map.of(
                            "connector",
                            "filesystem",
                            "path",
                            rows.toString(),
                            "format",
                            "csv",
                            "csv.null-literal",
                            "null"))
                    .build();
        }

        @Override
        public void onDropTemporaryTable(ObjectPath name) {}

        @Override
        public CatalogModel onCreateTemporaryModel(ObjectPath name, CatalogModel model) {
            return model;
        }

        @Override
        public void onDropTemporaryModel(ObjectPath name) {}

        @Override
        public CatalogFunction onCreateTemporaryFunction(ObjectPath name, CatalogFunction function) {
            return function;
        }

        @Override
        public void onDropTemporaryFunction(ObjectPath name) {}
    }

    @BeforeAll
    static void createTables(@TempDir Path directory) throws IOException {
        planner =
                PlannerCorrections.install((TableEnvironmentImpl) TableEnvironment.create(Configuration.fromMap(Map.of(
                        "execution.runtime-mode", "batch",
                        "parallelism.default", "1",
                        "rest.bind-address", "127.0.0.1"))));
        Path rows = Files.writeString(directory.resolve("rows.csv"), ROWS);
        planner.registerCatalog("hive", new CsvCatalog(rows));
        planner.useCatalog("hive");
        String columns = " (id INT, v VARCHAR(5), n DECIMAL(20, 0)) WITH ('connector' = 'hive', ";
        planner.executeSql("CREATE TABLE t" + columns + "'transactional' = 'true')");
        planner.executeSql("CREATE TABLE keyed" + columns + "'transactional' = 'true', 'sink.primary-key' = 'id')");
        planner.executeSql("CREATE TABLE plain" + columns + "'transactional' = 'false')");
        planner.executeSql("""
                CREATE TABLE copy (id INT, v STRING, n INT, r STRING)
                WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv', 'csv.null-literal' = 'null')""".formatted(rows));
        planner.executeSql("""
                CREATE VIEW s (id, v) AS VALUES
                  (1, 'x'), (2, CAST(NULL AS STRING)), (3, 'keep'), (6, 'z'), (-7, 'no'), (CAST(NULL AS INT), 'none')""");
    }

    @AfterEach
    void nothingTemporaryIsLeft() {
        assertThat(planner.listTemporaryTables()).isEmpty();
        assertThat(planner.listUserDefinedFunctions()).isEmpty();
    }

    private static List<String> edits(String statement) {
        try (RowChanges changes = changesOf(statement).orElseThrow()) {
            ModifyOperation insert = changes.toInsert();
            List<String> edits = new ArrayList<>();
            planner.executeInternal(insert.getChild()).collect().forEachRemaining(row -> {
                String deleted = row.getField(3) == null ? "" : "-" + row.getField(3);
                String inserted = row.<Boolean>getFieldAs(4)
                        ? "+%s,%s,%s".formatted(row.getField(0), row.getField(1), row.getField(2))
                        : "";
                edits.add((deleted + " " + inserted).strip());
            });
            return edits;
        }
    }

    @Test
    void theFirstClauseThatFitsTakesARowAndNullMatchesNothing() {
        assertThat(edits("""
                        MERGE INTO t USING s ON t.id = s.id
                        WHEN MATCHED AND s.v IS NULL THEN DELETE
                        WHEN MATCHED AND s.v <> 'keep' OR t.id = 2 THEN UPDATE SET v = CASE WHEN t.v = 'a' THEN 'was a' ELSE s.v END
                        WHEN NOT MATCHED AND s.id > 0 OR s.v = 'keep' THEN INSERT VALUES (s.id, s.v, 0)
                        WHEN NOT MATCHED AND s.id IS NULL THEN INSERT (V, id) VALUES (s.v, 99)""")).containsExactlyInAnyOrder("-r1 +1,was a,10", "-r2", "+6,z,0", "+99,none,null");
    }

    @Test
    void aCorrelatedSubqueryLeavesTheOrderOfTheClauses() {
        assertThat(edits("""
                        MERGE INTO db.t AS `the target` USING (SELECT * FROM s WHERE id > 0) AS src ON `the target`.id = src.id
                        WHEN MATCHED AND src.v = 'x' THEN DELETE
                        WHEN MATCHED AND EXISTS (SELECT 1 FROM copy c WHERE c.id = src.id) THEN UPDATE SET n = 1
                        WHEN NOT MATCHED THEN INSERT (id) VALUES (src.id)""")).containsExactlyInAnyOrder("-r1", "-r2 +2,b,1", "-r3 +3,c,1", "+6,null,null");
    }

    /** The committer refuses a row that is named twice, so both edits must reach it. */
    @Test
    void aRowThatTwoSourceRowsMatchIsEditedTwice() {
        assertThat(edits("MERGE INTO t USING (VALUES (1), (1)) u (id) ON t.id = u.id WHEN MATCHED THEN DELETE"))
                .containsExactly("-r1", "-r1");
    }

    @Test
    void eachRowTakesExactlyOneClauseEvenIfTheConditionIsRandom() {
        String values = IntStream.range(100, 160).mapToObj(id -> "(" + id + ")").collect(Collectors.joining(", "));

        assertThat(edits("MERGE INTO t USING (VALUES " + values + ") u (id) ON t.id = u.id"
                        + " WHEN NOT MATCHED AND RAND() < 0.5 THEN INSERT VALUES (u.id, 'heads', 1)"
                        + " WHEN NOT MATCHED THEN INSERT VALUES (u.id, 'tails', 0)"))
                .hasSize(60)
                .allMatch(edit -> edit.matches("\\+1\\d\\d,(heads,1|tails,0)"))
                .map(edit -> edit.substring(0, 4))
                .doesNotHaveDuplicates();
    }

    @Test
    void aValueIsNotRoundedToTheTypeOfAnotherClause() {
        assertThat(edits("""
                        MERGE INTO t USING s ON t.id = s.id
                        WHEN MATCHED AND t.id = 1 THEN UPDATE SET n = 9007199254740993
                        WHEN MATCHED AND t.id = 2 THEN UPDATE SET n = CAST(5 AS DOUBLE)""")).containsExactlyInAnyOrder("-r1 +1,a,9007199254740993", "-r2 +2,b,5");
    }

    @Test
    void anUpdateReadsTheOldValuesAndSkipsRowsWhoseConditionIsNull() {
        assertThat(
                        edits(
                                "UPDATE t AS o SET o.id = CAST(n AS INT), n = id, v = null WHERE n > 10 AND id IS NOT NULL OR v = 'WHERE'"))
                .containsExactlyInAnyOrder("-r2 +20,null,2", "-r3 +30,null,3");
    }

    @Test
    void aValueThatIsTooLongFailsTheJob() {
        assertThatThrownBy(() -> edits("UPDATE t SET v = v || 'longer'"))
                .hasStackTraceContaining("error[VALUE_DOES_NOT_FIT]");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "UPDATE t SET w = 1|error[INVALID_SQL]: db.t has no column 'w'",
                "UPDATE t SET v = 'a', V = 'b'|error[INVALID_SQL]: the column v is given two values",
                "UPDATE t SET n = ARRAY[1]|error[INVALID_SQL]: the column n of db.t is DECIMAL(20, 0), and its new value is ARRAY",
                "UPDATE t SET n = 1 WHERE w = 1|error[INVALID_SQL]: Column 'w' not found",
                "UPDATE keyed SET ID = 1|error[UNSUPPORTED_OPERATION]: cannot update id, which is in the key of db.keyed",
                "MERGE INTO t USING s ON TRUE WHEN NOT MATCHED THEN INSERT VALUES (1)|error[INVALID_SQL]: the INSERT has 1 values",
                "MERGE INTO plain USING s ON TRUE WHEN MATCHED THEN DELETE|error[UNSUPPORTED_TABLE]: cannot merge into plain",
                "MERGE INTO gone USING s ON TRUE WHEN MATCHED THEN DELETE|error[TABLE_NOT_FOUND]: there is no table gone",
                "MERGE INTO t USING s ON t.id = s.id WHEN MATCHED AND RAND() < 0.5 THEN DELETE WHEN MATCHED THEN UPDATE SET"
                        + " n = (SELECT COUNT(*) FROM s o WHERE o.id = t.id)|error[UNSUPPORTED_OPERATION]: cannot evaluate a random",
            })
    void aStatementThatCannotBeDoneExactlyIsRefused(String statement, String refusal) {
        assertThatThrownBy(() -> edits(statement)).hasMessageStartingWith(refusal);
    }

    /** Flink plans these itself, and asks the table's sink to take their changes. */
    @Test
    void aDeleteAndAnUpdateOfAnotherKindOfTableAreLeftToFlink() {
        assertThat(changesOf("DELETE FROM t WHERE id = 1")).isEmpty();
        assertThat(changesOf("UPDATE plain SET n = 1")).isEmpty();
    }

    private static Optional<RowChanges> changesOf(String sql) {
        return RowChanges.of(planner, ParsedStatement.of(sql, Dialect.FLINK).statement());
    }
}
