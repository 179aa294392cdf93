package dev.skep.flink.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.core.ErrorCode;
import dev.skep.core.metastore.Databases;
import dev.skep.core.metastore.Functions;
import dev.skep.core.metastore.Tables;
import dev.skep.core.table.TableName;
import dev.skep.flink.HiveCatalog;
import dev.skep.flink.Session;
import dev.skep.testing.HiveRelease;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogFunctionImpl;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.FunctionLanguage;
import org.apache.flink.table.catalog.ResolvedCatalogView;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.exceptions.DatabaseNotEmptyException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.FunctionAlreadyExistException;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.resource.ResourceType;
import org.apache.flink.table.resource.ResourceUri;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(HiveRelease.class)
public class CatalogObjectsTest {
    @Parameter
    HiveRelease release;

    private Session session;

    @BeforeEach
    void open() {
        session = new Session(release);
    }

    @AfterEach
    void close() {
        session.close();
    }

    @Test
    void flinkOnlyTableIsStoredAsTheStockConnectorStoresIt() {
        session.sql(
                """
                CREATE TABLE clicks (userId BIGINT NOT NULL COMMENT 'who', ts TIMESTAMP(3), off BIGINT METADATA FROM 'offset' VIRTUAL,
                  nextId AS userId + 1, WATERMARK FOR ts AS ts - INTERVAL '5' SECOND, PRIMARY KEY (userId) NOT ENFORCED)
                COMMENT 'c' DISTRIBUTED BY HASH(userId) INTO 4 BUCKETS WITH ('connector'='kafka', 'topic'='t')""",
                "ALTER TABLE clicks SET ('topic'='u')",
                "ALTER TABLE clicks ADD Url STRING",
                "ALTER TABLE clicks RENAME TO events");

        assertThat(session.stored("events").getSd().getCols()).isEmpty();
        assertThat(session.stored("events").getParameters())
                .containsAllEntriesOf(Map.of(
                        "flink.connector", "kafka",
                        "flink.topic", "u",
                        "flink.comment", "c",
                        "flink.schema.0.name", "userId",
                        "flink.schema.2.metadata", "offset",
                        "flink.schema.3.expr", "`userId` + 1",
                        "flink.schema.watermark.0.rowtime", "ts"))
                .doesNotContainKeys("is_generic", "transactional", "external.table.purge");
        assertThat(session.sql("SHOW CREATE TABLE events").get(0))
                .contains(
                        "`userId` BIGINT NOT NULL COMMENT 'who'",
                        "`Url` VARCHAR",
                        "WATERMARK FOR `ts`",
                        "PRIMARY KEY (`userId`)",
                        "INTO 4 BUCKETS")
                .doesNotContain("EXTERNAL", "'schema.", "'distribution.");
        assertThat(session.inHive("SHOW TABLES")).containsExactly("events");
    }

    @Test
    void tablesStoredByOldFlinkVersionsAreRead() throws Exception {
        session.inHive(
                "CREATE TABLE old (unused INT) TBLPROPERTIES ('is_generic'='true', 'flink.connector.type'='kafka',"
                        + " 'flink.generic.table.schema.0.name'='Id', 'flink.generic.table.schema.0.data-type'='BIGINT')");

        assertThat(session.flink.from("`old`").getResolvedSchema().getColumnNames())
                .containsExactly("Id");
        assertThat(session.catalog.getTable(session.path("old")).getOptions())
                .isEqualTo(Map.of("connector.type", "kafka"));
    }

    @Test
    void droppingAFlinkOnlyTableDeletesNoFiles() throws IOException {
        session.sql("CREATE EXTERNAL TABLE t (a INT)");
        Path rows = Files.writeString(session.directory("t").resolve("rows"), "1\n");

        session.sql("DROP TABLE t", "CREATE TABLE t (a INT) WITH ('connector'='datagen')", "DROP TABLE t");

        assertThat(rows).exists();
    }

    @Test
    @SuppressWarnings("deprecation") // Existing programs call registerCatalog.
    void storedTableViewAndFunctionWorkInAnotherSession() {
        session.sql(
                "CREATE TABLE numbers (N INT) WITH ('connector'='datagen', 'fields.N.kind'='sequence', 'fields.N.start'='1', 'fields.N.end'='3', 'number-of-rows'='3')",
                "CREATE FUNCTION Twice AS '" + Twice.class.getName() + "'",
                "CREATE VIEW v AS SELECT N FROM numbers",
                "ALTER VIEW v AS SELECT twice(N) AS Doubled FROM numbers");
        Catalog second = new HiveCatalog("second", null, session.hive.confDir().toString(), "3.1.2");
        session.flink.registerCatalog("second", second);

        assertThat(session.sql("SELECT Doubled FROM `second`." + session.database + ".v"))
                .containsExactlyInAnyOrder("2", "4", "6");
        assertThat(second.getDefaultDatabase()).isEqualTo("default");
        assertThat(session.stored("v").getParameters()).containsEntry("is_generic", "true");
        assertThat(session.sql("SHOW VIEWS")).containsExactly("v");
        assertThat(session.sql("DROP VIEW v", "SHOW TABLES")).containsExactly("numbers");
        second.close();
    }

    @Test
    void hivesViewIsReadOnlyWhereBothLanguagesAgree() {
        session.inHive(
                "CREATE TABLE t (a INT, s STRING) STORED AS ORC TBLPROPERTIES ('transactional'='true')",
                "CREATE VIEW plain AS SELECT s, count(*) AS n FROM t WHERE a >= 1 AND s <> 'x' GROUP BY s",
                "CREATE VIEW halves AS SELECT a / 2 AS half FROM t",
                "CREATE VIEW days AS SELECT date_format(s, 'yyyy') AS y FROM t");

        session.sql("INSERT INTO t VALUES (0, 'y'), (1, 'y'), (2, 'y'), (3, 'x')");
        assertThat(session.sql("SELECT n FROM plain")).containsExactly("2");
        session.assertRefused("SELECT * FROM halves", ErrorCode.UNSUPPORTED_TABLE, "it uses '/'");
        session.assertRefused("SELECT * FROM days", ErrorCode.UNSUPPORTED_TABLE, "it uses DATE_FORMAT");
        assertThat(session.sql("DESCRIBE halves")).containsExactly("half");
        assertThat(session.sql("DROP VIEW halves", "SHOW VIEWS")).containsExactly("days", "plain");
    }

    @Test
    void functionKeepsItsLanguageAndJars() throws Exception {
        List<ResourceUri> jars = List.of(new ResourceUri(ResourceType.JAR, "hdfs:///udf.jar"));
        session.catalog.createFunction(
                session.path("F"), new CatalogFunctionImpl("a.B", FunctionLanguage.SCALA, jars), false);

        CatalogFunction function = session.catalog.getFunction(session.path("f"));
        assertThat(List.of(function.getClassName(), function.getFunctionLanguage(), function.getFunctionResources()))
                .containsExactly("a.B", FunctionLanguage.SCALA, jars);
        assertThatThrownBy(() -> session.catalog.createFunction(session.path("f"), function, false))
                .isInstanceOf(FunctionAlreadyExistException.class);

        session.catalog.alterFunction(
                session.path("f"), new CatalogFunctionImpl("m.f", FunctionLanguage.PYTHON), false);
        assertThat(new Functions(session.metastore)
                        .find(session.database, "f")
                        .orElseThrow()
                        .className())
                .isEqualTo("flink:python:m.f");
        assertThat(session.catalog.listFunctions(session.database)).containsExactly("f");

        session.sql("DROP FUNCTION f", "DROP FUNCTION IF EXISTS f");
        assertThat(session.catalog.functionExists(session.path("f"))).isFalse();
    }

    @Test
    void databaseIsMadeAsHiveMakesItAndDroppedWithItsTables() throws Exception {
        String ours = session.database + "_ours";
        String hives = session.database + "_hives";
        String create = "CREATE DATABASE %s COMMENT 'c' WITH DBPROPERTIES ('k'='v')";
        session.inHive(create.formatted(hives));
        session.sql(create.formatted(ours.toUpperCase(Locale.ROOT)), "CREATE DATABASE IF NOT EXISTS " + ours);

        assertThat(session.inHive("DESCRIBE DATABASE EXTENDED " + ours)
                        .toString()
                        .replace(ours, hives))
                .isEqualTo(session.inHive("DESCRIBE DATABASE EXTENDED " + hives).toString());

        session.sql("ALTER DATABASE " + ours + " SET ('k'='w')", "CREATE TABLE " + ours + ".t (a INT)");
        assertThat(session.catalog.getDatabase(ours).getProperties()).containsEntry("k", "w");
        assertThat(session.catalog.getDatabase(ours).getComment()).isEqualTo("c");
        assertThatThrownBy(() -> session.catalog.dropDatabase(ours, false, false))
                .isInstanceOf(DatabaseNotEmptyException.class);

        String location = new Tables(session.metastore)
                .find(new TableName(ours, "t"))
                .orElseThrow()
                .storage()
                .location();
        session.sql("DROP DATABASE " + ours + " CASCADE", "DROP DATABASE IF EXISTS " + ours);
        assertThat(session.sql("SHOW DATABASES")).contains(hives).doesNotContain(ours);
        assertThat(Path.of(URI.create(location))).doesNotExist();
        assertThatThrownBy(() -> session.catalog.listTables(ours)).isInstanceOf(DatabaseNotExistException.class);
    }

    @Test
    void metastoreOptionOverridesTheSiteFile(@TempDir Path temporary) throws IOException {
        Path directory = Files.createDirectory(temporary.resolve("配置 a"));
        Files.writeString(
                directory.resolve("hive-site.xml"),
                "<configuration><property><name>hive.metastore.uris</name><value>none</value></property></configuration>");

        session.sql("""
                CREATE CATALOG other WITH ('type'='skep', 'hive-conf-dir'='%s', 'metastore'='%s', 'hive-version'='3.1.2',
                  'system-database'='own', 'flink.hive.lock-acquire-timeout'='8 min')""".formatted(directory, session.hive.metastoreUri()));

        Catalog other = session.flink.getCatalog("other").orElseThrow();
        assertThat(other.listDatabases()).contains(session.database);
        other.close();
    }

    @Test
    void badCatalogOptionsAreNamed() {
        String create =
                "CREATE CATALOG other WITH ('type'='hive', 'metastore'='" + session.hive.metastoreUri() + "', %s)";

        session.assertRefused(
                create.formatted("'default-database'='nowhere'"), ErrorCode.INVALID_CONFIGURATION, "nowhere");
        session.assertRefused(
                create.formatted("'hadoop-conf-dir'='/no/such'"), ErrorCode.INVALID_CONFIGURATION, "/no/such");
        assertThatThrownBy(() -> session.sql(create.formatted("'hive-conf'='x'")))
                .rootCause()
                .hasMessageContaining("Unsupported options:\n\nhive-conf\n");
    }

    public static final class Twice extends ScalarFunction {
        public Integer eval(Integer number) {
            return 2 * number;
        }
    }

    @Test
    void typedPasswordsAreInFilesOfTheirOwnersAndNotInTheMetastore() throws Exception {
        Map<String, String> hidden = Map.of(
                "password",
                "hush one",
                "url",
                "jdbc:mysql://db/d?user=me&password=hush",
                "hosts",
                "https://me:hush@search:9200",
                "oracle.url",
                "jdbc:oracle:thin:me/hush@db:1521/d",
                "server.url",
                "jdbc:sqlserver://db;pwd=hush",
                "properties.sasl.jaas.config",
                "Module required username=\"me\" password=\"hush\";");
        Map<String, String> open = Map.of(
                "connector", "jdbc",
                "sink.password", "${db_password}",
                "lookup.url", "jdbc:mysql://me:${db_password}@db:3306/d?password=${db_password}",
                "fields.password.length", "9");
        Map<String, String> options = new HashMap<>(hidden);
        options.putAll(open);
        session.sql(options.entrySet().stream()
                .map(option -> "'%s'='%s'".formatted(option.getKey(), option.getValue()))
                .collect(
                        Collectors.joining(", ", "CREATE TABLE t (password STRING COMMENT 'password=x') WITH (", ")")));
        Path database = Path.of(URI.create(new Databases(session.metastore)
                .find(session.database)
                .orElseThrow()
                .location()));
        List<Path> files = Session.filesUnder(database);

        session.sql("ALTER TABLE t ADD n INT", "ALTER TABLE t RENAME TO u");

        assertThat(session.inHive("SHOW TBLPROPERTIES u").toString())
                .doesNotContain("hush")
                .contains("password=x")
                .contains(open.values());
        assertThat(session.catalog.getTable(session.path("u")).getOptions()).isEqualTo(options);
        assertThat(Session.filesUnder(database)).isEqualTo(files).hasSize(hidden.size());
        for (Path file : files) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                    .isEqualTo("rw-------");
        }

        session.sql("ALTER TABLE u SET ('password'='hush two')", "ALTER TABLE u RESET ('url')");
        assertThat(session.catalog.getTable(session.path("u")).getOptions()).containsEntry("password", "hush two");
        assertThat(Session.filesUnder(database)).hasSize(hidden.size() - 1);

        Files.delete(Session.filesUnder(database).get(0));
        session.assertRefused("CREATE TABLE v LIKE u", ErrorCode.INVALID_OPTION, "cannot read the table's");
        Map<String, String> incomplete =
                session.catalog.getTable(session.path("u")).getOptions();
        assertThatThrownBy(() -> PasswordFiles.requireFilledIn(incomplete))
                .hasMessageContaining("cannot read the table's");
        session.sql("DROP TABLE u");
        assertThat(Session.filesUnder(database)).isEmpty();
    }

    @Test
    void aPasswordThatIsInTheMetastoreIsReadAndLeavesItAtTheNextChange() throws Exception {
        session.inHive(
                "CREATE EXTERNAL TABLE t (unused INT) TBLPROPERTIES ('flink.connector'='jdbc', 'flink.password'='hush',"
                        + " 'flink.schema.0.name'='n', 'flink.schema.0.data-type'='INT')");
        assertThat(session.catalog.getTable(session.path("t")).getOptions()).containsEntry("password", "hush");

        session.sql("ALTER TABLE t SET ('connector'='jdbc')");

        assertThat(session.stored("t").getParameters().toString()).doesNotContain("hush");
        assertThat(session.catalog.getTable(session.path("t")).getOptions()).containsEntry("password", "hush");
    }

    @Test
    void aViewWithAPasswordInAHintIsRefused() {
        ResolvedCatalogView view = new ResolvedCatalogView(
                CatalogView.of(
                        Schema.newBuilder().build(),
                        null,
                        "SELECT n FROM t /*+ OPTIONS('password'='hush') */",
                        "",
                        Map.of()),
                ResolvedSchema.of());

        assertThatThrownBy(() -> session.catalog.createTable(session.path("v"), view, false))
                .hasMessageContaining("the hint 'password' holds a password")
                .hasMessageNotContaining("hush");
    }
}
