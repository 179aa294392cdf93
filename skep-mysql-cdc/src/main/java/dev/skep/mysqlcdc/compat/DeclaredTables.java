package dev.skep.mysqlcdc.compat;

import static dev.skep.mysqlcdc.SourceException.Code.SOURCE_MISMATCH;

import dev.skep.mysqlcdc.SourceException;
import dev.skep.mysqlcdc.capture.Layout;
import dev.skep.mysqlcdc.capture.Subscription;
import dev.skep.mysqlcdc.capture.UnloggedChange;
import dev.skep.mysqlcdc.flink.Declaration;
import dev.skep.mysqlcdc.flink.RowConverter;
import dev.skep.mysqlcdc.schema.ColumnType;
import dev.skep.mysqlcdc.schema.MysqlTableName;
import dev.skep.mysqlcdc.schema.TableSchema;
import dev.skep.mysqlcdc.server.Endpoint;
import dev.skep.mysqlcdc.server.Server;
import dev.skep.mysqlcdc.server.Settings;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfig;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/** The MySQL tables that one Flink table reads. */
final class DeclaredTables implements Subscription {
    private final Declaration declaration;
    private final MySqlSourceConfig config;
    private final Map<MysqlTableName, Boolean> matches = new ConcurrentHashMap<>();

    DeclaredTables(Declaration declaration, MySqlSourceConfig config) {
        this.declaration = declaration;
        this.config = config;
    }

    Declaration declaration() {
        return declaration;
    }

    MySqlSourceConfig config() {
        return config;
    }

    ZoneId zone() {
        return ZoneId.of(config.getServerTimeZone());
    }

    Server connect() {
        long serverId = config.getServerIdRange() == null
                ? ThreadLocalRandom.current().nextLong(1L << 30, 1L << 31)
                : Long.parseLong(config.getDbzProperties().getProperty("database.server.id"));
        return new Server(new Endpoint(
                config.getHostname(),
                config.getPort(),
                config.getUsername(),
                config.getPassword(),
                serverId,
                config.getConnectTimeout(),
                under("", config.getJdbcProperties()),
                under("database.ssl.", config.getDbzProperties())));
    }

    /** Connects, and checks the server's settings, which can have changed since the last time. */
    Server connectChecked() {
        Server server = connect();
        try {
            Settings.check(server, server.tables(this::includes));
            return server;
        } catch (SourceException e) {
            server.close();
            throw e;
        }
    }

    private static Map<String, String> under(String prefix, Properties properties) {
        Map<String, String> found = new HashMap<>();
        properties.stringPropertyNames().stream()
                .filter(name -> name.startsWith(prefix))
                .forEach(name -> found.put(name.substring(prefix.length()), properties.getProperty(name)));
        return found;
    }

    /** The tables that match now, of which there must be one. */
    List<MysqlTableName> find(Server server) {
        List<MysqlTableName> tables = server.tables(this::includes);
        if (tables.isEmpty()) {
            throw SOURCE_MISMATCH.error(
                    "MySQL at " + server.endpoint() + " has no table that matches "
                            + String.join(",", config.getTableList()).replace("\\.", "."),
                    "Check 'database-name' and 'table-name', and that the user " + config.getUsername()
                            + " has SELECT on the table. A view cannot be read.");
        }
        return tables;
    }

    @Override
    public boolean includes(MysqlTableName table) {
        if (matches.size() > 100_000) {
            matches.clear();
        }
        return matches.computeIfAbsent(
                table,
                name -> config.getDatabaseFilter().test(name.database())
                        && config.getTableFilter().test(CdcStateForms.id(name)));
    }

    @Override
    public List<String> columns(TableSchema table) {
        return declaration.columns().getFieldNames();
    }

    @Override
    public List<String> key(TableSchema table) {
        return declaration.key();
    }

    @Override
    public void check(Layout layout, Server server) {
        new RowConverter(layout, declaration, zone());
        List<RowType.RowField> fields = declaration.columns().getFields();
        for (int i = 0; i < fields.size(); i++) {
            if (!fields.get(i).getType().is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE)
                    && layout.column(i)
                            .filter(column -> column.type().kind() == ColumnType.Kind.TIMESTAMP)
                            .isPresent()) {
                Settings.checkZone(server, zone());
                return;
            }
        }
    }

    @Override
    public Optional<String> chunkColumn() {
        return Optional.ofNullable(declaration.chunkColumn());
    }

    @Override
    public boolean ignores(UnloggedChange change) {
        return declaration.ignored().contains(change);
    }

    @Override
    public boolean followsOnlineSchemaChanges() {
        return config.isParseOnLineSchemaChanges();
    }

    @Override
    public boolean snapshotsNewTables() {
        return config.isScanNewlyAddedTableEnabled();
    }
}
