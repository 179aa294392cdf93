package dev.skep.bench.answers;

import io.trino.tpcds.Results;
import io.trino.tpcds.column.ColumnType;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.flink.util.FileUtils;

/** The queries of TPC-H and TPC-DS as Spark's tests spell them, on data from Trino's generators. */
record TpcSuite(Engines engines, Score score, Path directory) {
    private static final int TPCH_QUERIES = 22;
    private static final int TPCDS_QUERIES = 99;

    void run(String suite, double scale) throws IOException {
        engines.oracle().load(suite, "scale " + scale, () -> generate(suite, scale));
        for (int number = 1; number <= (suite.equals("tpch") ? TPCH_QUERIES : TPCDS_QUERIES); number++) {
            for (String part : List.of("", "a", "b")) {
                String name = suite + "/q" + number + part;
                if (TpcSuite.class.getResource("/" + name + ".sql") != null && score.wants(name)) {
                    System.err.println(LocalTime.now(ZoneOffset.UTC).withNano(0) + " " + name);
                    score.judge(name, engines.ask(suite, statements(name)), false);
                }
            }
        }
    }

    /** One column has another name in the generator, and Hive wants a digit before a point. */
    private static List<String> statements(String name) {
        return Answers.statements(Answers.resource("/" + name + ".sql")
                .replaceAll("\\bc_last_review_date\\b", "$0_sk")
                .replace(" .06", " 0.06"));
    }

    private void generate(String suite, double scale) throws IOException {
        if (suite.equals("tpch")) {
            for (TpchTable<?> table : TpchTable.getTables()) {
                load(
                        suite,
                        table.getTableName(),
                        table.getColumns().stream()
                                .map(column -> column.getColumnName() + " " + typeOf(column))
                                .toList(),
                        StreamSupport.stream(table.createGenerator(scale, 1, 1).spliterator(), false)
                                .map(TpchEntity::toLine));
            }
        } else {
            for (io.trino.tpcds.Table table : io.trino.tpcds.Table.getBaseTables()) {
                io.trino.tpcds.Session session = io.trino.tpcds.Session.getDefaultSession()
                        .withScale(scale)
                        .withTable(table);
                load(
                        suite,
                        table.getName(),
                        Stream.of(table.getColumns())
                                .map(column -> column.getName() + " " + typeOf(column.getType()))
                                .toList(),
                        StreamSupport.stream(
                                        Results.constructResults(table, session).spliterator(), false)
                                .map(rows -> rows.get(0).stream()
                                        .map(value -> Objects.requireNonNullElse(value, "\\N"))
                                        .collect(Collectors.joining("|"))));
            }
        }
    }

    private static String typeOf(TpchColumn<?> column) {
        return switch (column.getType().getBase()) {
            case IDENTIFIER -> "BIGINT";
            case INTEGER -> "INT";
            case DATE -> "DATE";
            case DOUBLE -> "DECIMAL(12,2)";
            case VARCHAR -> "STRING";
        };
    }

    private static String typeOf(ColumnType type) {
        return switch (type.getBase()) {
            case IDENTIFIER -> "BIGINT";
            case INTEGER -> "INT";
            case DATE -> "DATE";
            case DECIMAL ->
                "DECIMAL(%d,%d)"
                        .formatted(
                                type.getPrecision().orElseThrow(),
                                type.getScale().orElseThrow());
            case VARCHAR, CHAR, TIME -> "STRING";
        };
    }

    private void load(String database, String table, List<String> columns, Stream<String> lines) throws IOException {
        Path text = Files.createDirectories(directory.resolve(database).resolve(table));
        try (Writer out = Files.newBufferedWriter(text.resolve("rows"))) {
            for (Iterator<String> all = lines.iterator(); all.hasNext(); ) {
                out.append(all.next()).append('\n');
            }
        }
        engines.oracle()
                .hive()
                .execute(
                        "USE " + database,
                        "CREATE EXTERNAL TABLE %s_text (%s) ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' LOCATION 'file://%s'"
                                .formatted(table, String.join(", ", columns), text),
                        "CREATE TABLE %s STORED AS ORC TBLPROPERTIES ('transactional' = 'true') AS SELECT * FROM %s_text"
                                .formatted(table, table));
        FileUtils.deleteDirectory(text.toFile());
    }
}
