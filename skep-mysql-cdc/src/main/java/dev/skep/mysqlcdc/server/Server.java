package dev.skep.mysqlcdc.server;

import static dev.skep.mysqlcdc.SourceException.Code.LOGIN_FAILED;
import static dev.skep.mysqlcdc.SourceException.Code.SOURCE_CHANGED;
import static dev.skep.mysqlcdc.SourceException.Code.SOURCE_UNREACHABLE;
import static dev.skep.mysqlcdc.SourceException.Code.UNSUPPORTED_SOURCE;
import static dev.skep.mysqlcdc.SourceException.START_OVER;

import dev.skep.mysqlcdc.SourceException;
import dev.skep.mysqlcdc.schema.Charsets;
import dev.skep.mysqlcdc.schema.DdlException;
import dev.skep.mysqlcdc.schema.Encoding;
import dev.skep.mysqlcdc.schema.MysqlTableName;
import dev.skep.mysqlcdc.schema.TableSchema;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One connection to a MySQL server, for one thread. Its session is in UTC, and takes every date that a column can hold.
 * It does not reconnect, so what it has learned of the server stays true: after a failure, open another.
 */
public final class Server implements AutoCloseable {
    private static final int WRONG_LOGIN = 1045;
    private static final Set<Integer> NOT_GRANTED = Set.of(1044, 1142, 1143, 1227);
    private static final Set<Integer> NO_SUCH_TABLE = Set.of(1049, 1146);
    private static final Set<String> SYSTEM = Set.of("mysql", "sys", "information_schema", "performance_schema");

    /** Reads the current row. */
    public interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    /** The end of the binlog, and the databases that it is limited to or leaves out. */
    public record BinlogStatus(String file, long position, String onlyDatabases, String ignoredDatabases) {}

    public record BinlogFile(String name, long size) {}

    private final Endpoint endpoint;
    private final Connection connection;
    private final Map<String, String> variables = new HashMap<>();
    private final Map<Integer, String> charsets = new HashMap<>();
    private final Map<String, CodeTable> codeTables = new HashMap<>();
    private final MemberLabels labels = new MemberLabels(this);
    private @Nullable Boolean jsonMarksDoubles;

    public Server(Endpoint endpoint) {
        this.endpoint = endpoint;
        this.connection = connect();
        try {
            execute("SET time_zone = '+00:00', sql_mode = 'ALLOW_INVALID_DATES', sql_quote_show_create = 1,"
                    + " sql_select_limit = 18446744073709551615, autocommit = 1, wait_timeout = 2000000"
                    + " /*!80030 , show_gipk_in_create_table_and_information_schema = ON */");
            execute("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
            query(
                    "SHOW GLOBAL VARIABLES WHERE Variable_name LIKE 'binlog%' OR Variable_name LIKE 'log%' OR Variable_name"
                            + " IN ('version', 'server_uuid', 'gtid_mode', 'lower_case_table_names')",
                    row -> variables.put(row.getString(1), row.getString(2)));
            query("SHOW SESSION STATUS LIKE 'Ssl_cipher'", row -> variables.put(row.getString(1), row.getString(2)));
        } catch (SourceException e) {
            close();
            throw e;
        }
    }

    private Connection connect() {
        Properties properties = new Properties();
        properties.setProperty(
                "connectTimeout", Long.toString(endpoint.timeout().toMillis()));
        properties.setProperty("socketTimeout", "600000");
        properties.setProperty("allowPublicKeyRetrieval", "true");
        Map<String, String> tls = endpoint.tls();
        if (tls.containsKey("mode")) {
            properties.setProperty("sslMode", tls.get("mode").toUpperCase(Locale.ROOT));
        }
        Map.of("keystore", "client", "truststore", "trust").forEach((store, use) -> {
            if (tls.containsKey(store)) {
                properties.setProperty(use + "CertificateKeyStoreUrl", "file:" + tls.get(store));
                properties.setProperty(use + "CertificateKeyStorePassword", tls.getOrDefault(store + ".password", ""));
            }
        });
        properties.putAll(endpoint.driverProperties());
        properties.setProperty("characterEncoding", "UTF-8");
        properties.remove("characterSetResults");
        properties.setProperty("tinyInt1isBit", "false");
        properties.setProperty("user", endpoint.user());
        properties.setProperty("password", endpoint.password());
        try {
            return new com.mysql.cj.jdbc.NonRegisteringDriver().connect("jdbc:mysql://" + endpoint + "/", properties);
        } catch (SQLException e) {
            throw failure(e, e.getErrorCode());
        }
    }

    public Endpoint endpoint() {
        return endpoint;
    }

    /** A global variable as it was when this connection was opened, or "" if the server has none of that name. */
    public String variable(String name) {
        return variables.getOrDefault(name, "");
    }

    public String uuid() {
        return variable("server_uuid");
    }

    public boolean isEncrypted() {
        return !variable("Ssl_cipher").isEmpty();
    }

    public boolean hasGtids() {
        return variable("gtid_mode").equals("ON");
    }

    public boolean ignoresCase() {
        return !variable("lower_case_table_names").equals("0");
    }

    /** Whether the server's release is before the given one, such as 80400. */
    public boolean isOlderThan(int release) {
        String[] parts = variable("version").split("\\D", -1);
        return Integer.parseInt(parts[0]) * 10_000 + Integer.parseInt(parts[1]) * 100 + Integer.parseInt(parts[2])
                < release;
    }

    public BinlogStatus binlogStatus() {
        return query(
                        isOlderThan(80200) ? "SHOW MASTER STATUS" : "SHOW BINARY LOG STATUS",
                        row -> new BinlogStatus(row.getString(1), row.getLong(2), row.getString(3), row.getString(4)))
                .stream()
                .findFirst()
                .orElseThrow(() -> UNSUPPORTED_SOURCE.error(
                        "MySQL at " + endpoint + " writes no binlog", "Start it with log_bin and a server_id."));
    }

    public String executedGtids() {
        return query("SELECT @@global.gtid_executed", row -> row.getString(1)).get(0);
    }

    /** The oldest comes first. */
    public List<BinlogFile> binlogFiles() {
        return query("SHOW BINARY LOGS", row -> new BinlogFile(row.getString(1), row.getLong(2)));
    }

    /** The tables that the user can see and that match, without views. */
    public List<MysqlTableName> tables(Predicate<MysqlTableName> wanted) {
        return query(
                        "SELECT table_schema, table_name FROM information_schema.tables WHERE table_type = 'BASE TABLE'"
                                + " ORDER BY 1, 2",
                        row -> MysqlTableName.of(row.getString(1), row.getString(2), ignoresCase()))
                .stream()
                .filter(table -> !SYSTEM.contains(table.database()) && wanted.test(table))
                .toList();
    }

    /** Empty if the table is not there, or the user may not see it. */
    public Optional<String> definitionIfVisible(MysqlTableName table) {
        try {
            return Optional.of(definition(table));
        } catch (SourceException e) {
            if (e.mayPass()) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private String definition(MysqlTableName table) {
        return query("SHOW CREATE TABLE " + table.sql(), row -> row.getString(2))
                .get(0);
    }

    /** The table as it is now. */
    public TableSchema schema(MysqlTableName table) {
        try {
            return TableSchema.parse(table, definition(table));
        } catch (DdlException e) {
            throw UNSUPPORTED_SOURCE.error(
                    e,
                    "cannot read the definition of " + table + ": " + e.getMessage(),
                    "Skep reads the column types of MySQL 5.7 to 8.4.");
        }
    }

    /** The table as it is now, for reading its values. This can scan it, once for each connection. */
    public TableSchema exactSchema(MysqlTableName table) {
        return labels.correct(schema(table));
    }

    public Encoding encodingOf(String database) {
        return query(
                        "SELECT default_character_set_name, default_collation_name FROM information_schema.schemata"
                                + " WHERE schema_name = " + literal(database),
                        row -> new Encoding(row.getString(1), row.getString(2)))
                .stream()
                .findFirst()
                .orElse(Encoding.UNSTATED);
    }

    public String decodeStatement(byte[] text, int collationId) {
        String charset = charsetOf(collationId);
        return Charsets.needsCodeTable(charset)
                ? codeTable(charset).decodeStatement(text)
                : Charsets.decodeStatement(text, charset);
    }

    private String charsetOf(int collationId) {
        return charsets.computeIfAbsent(
                collationId,
                id -> query(
                                "SELECT character_set_name FROM information_schema.collations WHERE id = " + id,
                                row -> Charsets.normalize(row.getString(1)))
                        .stream()
                        .findFirst()
                        .orElse("utf8mb4"));
    }

    public CodeTable codeTable(String charset) {
        return codeTables.computeIfAbsent(charset, name -> new CodeTable(this, name));
    }

    /** Whether the server spells a double in JSON as 1.0, and not as 1. */
    public boolean jsonMarksDoubles() {
        if (jsonMarksDoubles == null) {
            jsonMarksDoubles = query("SELECT JSON_ARRAY(1e0)", row -> row.getString(1))
                    .get(0)
                    .contains(".");
        }
        return jsonMarksDoubles;
    }

    /** Text as a literal that no content can end early. */
    public static String literal(String text) {
        return "_utf8mb4 X'" + HexFormat.of().formatHex(text.getBytes(StandardCharsets.UTF_8)) + "'";
    }

    public void execute(String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw failure(e, e.getErrorCode());
        }
    }

    public <T extends @Nullable Object> List<T> query(String sql, RowReader<T> reader) {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            // Asks the driver to stream the rows.
            statement.setFetchSize(Integer.MIN_VALUE);
            List<T> rows = new ArrayList<>();
            ResultSet result = statement.executeQuery(sql);
            while (result.next()) {
                rows.add(reader.read(result));
            }
            return rows;
        } catch (SQLException e) {
            throw failure(e, e.getErrorCode());
        }
    }

    /** Sorts a failure of this connection, or of one to the binlog, by MySQL's error number. */
    public SourceException failure(Exception cause, int number) {
        String said = Objects.toString(cause.getMessage(), cause.toString())
                .lines()
                .findFirst()
                .orElse("");
        if (number == WRONG_LOGIN) {
            return LOGIN_FAILED.error(
                    cause, "MySQL at " + endpoint + " refused the login", said, "Check 'username' and 'password'.");
        }
        if (NOT_GRANTED.contains(number)) {
            return UNSUPPORTED_SOURCE.error(
                    cause,
                    "the user " + endpoint.user() + " lacks a privilege in MySQL at " + endpoint,
                    said,
                    "Grant SELECT on the tables, and REPLICATION SLAVE and REPLICATION CLIENT on *.*.");
        }
        if (NO_SUCH_TABLE.contains(number)) {
            return SOURCE_CHANGED.error(
                    cause, "a table that the job reads has gone from MySQL at " + endpoint, said, START_OVER);
        }
        if (cause instanceof SQLException refusal
                && Objects.toString(refusal.getSQLState()).startsWith("42")) {
            return UNSUPPORTED_SOURCE.error(cause, "MySQL at " + endpoint + " refused a query", said, START_OVER);
        }
        return SOURCE_UNREACHABLE.error(
                cause,
                "cannot read from MySQL at " + endpoint,
                said,
                "Check that it runs, and that 'hostname' and 'port' are right.");
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException ignored) {
            // Nothing was written on it.
        }
    }

    /** Begins a transaction. Until its commit, the table's metadata lock keeps DDL out. */
    public void beginWithoutDdl(MysqlTableName table) {
        execute("START TRANSACTION READ ONLY");
        query("SELECT 1 FROM " + table.sql() + " LIMIT 0", row -> true);
    }
}
