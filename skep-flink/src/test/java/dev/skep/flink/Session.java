package dev.skep.flink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.SkepException;
import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.TableDefinition;
import dev.skep.core.table.TableName;
import dev.skep.hiveql.Dialect;
import dev.skep.hiveql.ParsedStatement;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;
import org.apache.flink.util.ExceptionUtils;
import org.apache.hadoop.hive.metastore.api.Table;
import org.awaitility.core.ConditionFactory;

/** A Flink session whose current database is a new one in a real Hive. */
public final class Session implements AutoCloseable {
    public static final String ACID = " STORED AS ORC TBLPROPERTIES ('transactional'='true')";

    public static final String INSERT_ONLY =
            " STORED AS TEXTFILE TBLPROPERTIES ('transactional'='true', 'transactional_properties'='insert_only')";

    public final TestHive hive;
    public final String database;
    public final TableEnvironment flink;
    public final Catalog catalog;
    public final MetastoreConnection metastore;

    /** In batch mode. */
    public Session(HiveRelease release) {
        this(TestHive.of(release), TestHive.of(release).newDatabase(), "batch");
    }

    /** In batch mode, on a database that exists. */
    public Session(TestHive hive, String database) {
        this(hive, database, "batch");
    }

    private Session(TestHive hive, String database, String mode) {
        this.hive = hive;
        this.database = database;
        Configuration settings = TestCluster.client();
        settings.setString("execution.runtime-mode", mode);
        flink = TableEnvironment.create(
                EnvironmentSettings.newInstance().withConfiguration(settings).build());
        sql(
                "CREATE CATALOG hive WITH ('type'='hive', 'hive-conf-dir'='%s', 'default-database'='%s')"
                        .formatted(hive.confDir(), database),
                "USE CATALOG hive");
        catalog = flink.getCatalog("hive").orElseThrow();
        metastore = new MetastoreConnection(HiveSettings.ofMetastore(hive.metastoreUri()));
    }

    /** Another session on the same database, in streaming mode. */
    public Session streaming() {
        // A streaming sink has its table compacted.
        hive.excuseCleanerRacesIn(database);
        return new Session(hive, database, "streaming");
    }

    public Session set(String key, String value) {
        flink.getConfig().set(key, value);
        return this;
    }

    /** Starts Flink SQL or Hive's DDL. */
    public TableResult start(String statement) {
        return flink.executeSql(
                ParsedStatement.of(statement, Dialect.FLINK).translation().orElse(statement));
    }

    /** Runs the statements to their end, and returns the first column of the last result. */
    public List<String> sql(String... statements) {
        List<Row> rows = List.of();
        for (String statement : statements) {
            rows = rows(statement);
        }
        return rows.stream().map(row -> String.valueOf(row.getField(0))).toList();
    }

    public List<Row> rows(String statement) {
        return CollectionUtil.iteratorToList(start(statement).collect());
    }

    /** The rows of a query in the form of {@link #inHive}. */
    public List<String> query(String statement) {
        return rows(statement).stream().map(Session::text).toList();
    }

    static String text(Row row) {
        return IntStream.range(0, row.getArity())
                .mapToObj(i -> row.getField(i) == null ? "NULL" : String.valueOf(row.getField(i)))
                .collect(Collectors.joining("\t"));
    }

    /** Runs statements in HiveServer2, and returns the rows of the last. */
    public List<String> inHive(String... statements) {
        return hive.query(Stream.concat(Stream.of("USE " + database), Stream.of(statements))
                .toArray(String[]::new));
    }

    /** Declares a source of the numbers from 1, in the column n. */
    public void numbers(String name, int count, int perSecond) {
        sql(("CREATE TEMPORARY TABLE %s (n INT) WITH ('connector'='datagen', 'fields.n.kind'='sequence',"
                        + " 'fields.n.start'='1', 'fields.n.end'='%d', 'number-of-rows'='%d', 'rows-per-second'='%d')")
                .formatted(name, count, count, perSecond));
    }

    /** For a statement that is refused before any job starts. */
    public void assertRefused(String statement, ErrorCode code, String words) {
        Throwable failure = catchThrowable(() -> sql(statement));
        assertThat(failure).as(statement).isNotNull();
        SkepException cause = ExceptionUtils.findThrowable(failure, SkepException.class)
                .orElseThrow(() -> new AssertionError(statement, failure));
        assertThat(cause).as(statement).hasMessageContaining(words);
        assertThat(cause.code()).as(statement).isEqualTo(code);
    }

    /** For a statement whose job fails. */
    public void assertFails(String statement, ErrorCode code, String words) {
        assertThat(catchThrowable(() -> sql(statement)))
                .as(statement)
                .hasStackTraceContaining("error[" + code + "]")
                .hasStackTraceContaining(words);
    }

    public ObjectPath path(String name) {
        return new ObjectPath(database, name);
    }

    public Table stored(String name) {
        return definition(name).thrift();
    }

    public TableDefinition definition(String name) {
        return new Tables(metastore).get(new TableName(database, name));
    }

    public Path directory(String name) {
        return Path.of(new org.apache.hadoop.fs.Path(stored(name).getSd().getLocation())
                .toUri()
                .getPath());
    }

    public static List<Path> filesUnder(Path directory) {
        try (Stream<Path> all = Files.exists(directory) ? Files.walk(directory) : Stream.empty()) {
            return all.filter(Files::isRegularFile).sorted().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public List<Path> stagedFiles(String table) {
        return filesUnder(directory(table).resolveSibling("_skep_staging"));
    }

    @Override
    public void close() {
        catalog.close();
        metastore.close();
    }

    /** Writes a file into a directory of a table, as another program would. */
    public Path put(String table, String file, byte[] bytes) {
        try {
            Path path = directory(table).resolve(file);
            Files.createDirectories(path.getParent());
            Path hidden = Files.write(path.resolveSibling("." + path.getFileName()), bytes);
            return Files.move(hidden, path);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Path put(String table, String file, String text) {
        return put(table, file, text.getBytes(UTF_8));
    }

    public static ConditionFactory patiently() {
        return await().atMost(Duration.ofMinutes(3)).pollInterval(Duration.ofMillis(100));
    }
}
