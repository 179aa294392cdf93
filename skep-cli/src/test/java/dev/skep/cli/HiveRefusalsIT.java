package dev.skep.cli;

import static dev.skep.cli.SqlEndpoint.rows;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.skep.testing.HiveJdbc;
import dev.skep.testing.HiveRelease;
import dev.skep.testing.TestHive;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.apache.hive.service.rpc.thrift.TOperationHandle;
import org.apache.hive.service.rpc.thrift.TSessionHandle;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TField;
import org.apache.thrift.protocol.TList;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.protocol.TType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the endpoint for Hive's clients refuses. A bystander's session must outlast each case. */
class HiveRefusalsIT {
    private static final TestHive HIVE = TestHive.of(HiveRelease.HIVE_4_0);
    private static final String DATABASE = HIVE.newDatabase();

    @AutoClose
    private static final SqlEndpoint SERVER = SqlEndpoint.start(HIVE, Map.of());

    private Connection bystander;

    private interface Body {
        void write(TProtocol request) throws TException;
    }

    @BeforeEach
    void connect() throws SQLException {
        bystander = SERVER.connect(DATABASE + "#mine=kept");
    }

    @AfterEach
    void theBystanderIsUnharmed() throws SQLException {
        try (Connection connection = bystander) {
            assertThat(rows(connection, "SET mine")).containsExactly("mine=kept");
        }
    }

    private static Socket socket() throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), SERVER.port());
        socket.setSoTimeout((int) Invocation.PATIENCE.toMillis());
        return socket;
    }

    private static String answerTo(byte[] bytes) throws IOException {
        try (Socket socket = socket()) {
            socket.getOutputStream().write(bytes);
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    private static byte[] saslStart(int length, String mechanism) {
        return ByteBuffer.allocate(5 + mechanism.length())
                .put((byte) 1)
                .putInt(length)
                .put(mechanism.getBytes(UTF_8))
                .array();
    }

    @ParameterizedTest
    @EnumSource
    void aWrongLoginIsToldWhy(HiveRelease driver) {
        assertThatThrownBy(() -> SERVER.connect(driver, DATABASE, "guess"))
                .hasMessageContaining("the password is not a token")
                .hasMessageNotContaining("guess");
        assertThatThrownBy(() -> SERVER.connect(driver, DATABASE, "")).hasMessageContaining("ACCESS_DENIED");
        assertThatThrownBy(() -> SERVER.connect(driver, DATABASE + ";auth=noSasl", SqlEndpoint.TOKEN))
                .hasStackTraceContaining("does not take NOSASL");
        assertThatThrownBy(() -> SERVER.connect(driver, DATABASE + ";hive.server2.proxy.user=bob", SqlEndpoint.TOKEN))
                .hasStackTraceContaining("acts as one user");
    }

    @Test
    void otherProtocolsAreToldWhy() throws IOException {
        assertThat(answerTo("POST /cliservice HTTP/1.1\r\n\r\n".getBytes(UTF_8)))
                .startsWith("HTTP/1.1 400")
                .contains("binary mode");
        assertThat(answerTo(saslStart(6, "GSSAPI"))).contains("neither Kerberos");
        assertThat(answerTo(saslStart(Integer.MAX_VALUE, "PLAIN"))).contains("a login can have at most");
        assertThat(answerTo(saslStart(-1, "PLAIN"))).contains("a login can have at most");
        assertThat(answerTo("\7\7garbage".getBytes(UTF_8))).contains("does not speak HiveServer2's protocol");
    }

    @Test
    void silentConnectionsShutNobodyOutAndAreEnded() throws Exception {
        List<Socket> silent = new ArrayList<>();
        try {
            while (silent.size() < 300) {
                silent.add(socket());
            }

            SERVER.connect(DATABASE).close();

            assertThat(silent.get(0).getInputStream().read()).isEqualTo(-1);
            assertThat(new String(silent.get(299).getInputStream().readAllBytes(), UTF_8))
                    .contains("has not logged in within");
        } finally {
            silent.forEach(IOUtils::closeQuietly);
        }
    }

    @ParameterizedTest
    @EnumSource
    void theReadOnlyTokenCannotWrite(HiveRelease driver) throws SQLException {
        String table = "kept_" + driver;
        rows(bystander, "CREATE TABLE " + table + " (n INT) STORED AS ORC");
        try (Connection reader = SERVER.connect(driver, DATABASE, SqlEndpoint.READ_TOKEN)) {
            for (String write : List.of(
                    "INSERT INTO " + table + " VALUES (1)",
                    "USE " + DATABASE + "; DROP TABLE " + table,
                    "SET pipeline.jars=file:///some.jar")) {
                assertThatThrownBy(() -> rows(reader, write)).hasMessageContaining("this session is read-only");
            }
        }
        assertThatThrownBy(() -> SERVER.connect(driver, DATABASE + "?pipeline.jars=a.jar", SqlEndpoint.READ_TOKEN))
                .hasStackTraceContaining("read-only, and cannot set pipeline.jars");
        assertThat(HIVE.query("SELECT * FROM " + DATABASE + "." + table)).isEmpty();
    }

    @Test
    void aHandleNeedsThePermissionThatOpenedItAndEndsWithItsConnection() throws Exception {
        try (ThriftClient reader = ThriftClient.login(SERVER.port(), SqlEndpoint.READ_TOKEN);
                ThriftClient peer = ThriftClient.login(SERVER.port(), SqlEndpoint.TOKEN)) {
            TSessionHandle session;
            try (ThriftClient writer = ThriftClient.login(SERVER.port(), SqlEndpoint.TOKEN)) {
                session = writer.open();
                TOperationHandle result = writer.execute(session, "SET").getOperationHandle();

                assertThat(reader.execute(session, "CREATE DATABASE stolen")
                                .getStatus()
                                .getErrorMessage())
                        .contains("SESSION_NOT_FOUND");
                assertThat(reader.fetch(result, 1).getStatus().getErrorMessage())
                        .contains("SESSION_NOT_FOUND");
                assertThat(peer.fetch(result, 1).getResults().getColumns()).hasSize(1);
            }

            await().atMost(Invocation.PATIENCE)
                    .untilAsserted(() -> assertThat(
                                    peer.execute(session, "SET x").getStatus().getSqlState())
                            .isEqualTo("08003"));
        }
    }

    @ParameterizedTest
    @EnumSource
    void anOversizedStatementIsRefusedAndItsSessionGoesOn(HiveRelease driver) throws SQLException {
        try (Connection connection = SERVER.connect(driver, DATABASE, SqlEndpoint.TOKEN)) {
            assertThatThrownBy(() -> rows(connection, "SELECT '" + "x".repeat(5 << 20) + "'"))
                    .hasMessageContaining("the request is larger than 4 MB");

            assertThat(connection.isValid(0)).isTrue();
        }
    }

    @Test
    void malformedRequestsAreRefusedAndTheirConnectionGoesOn() throws Exception {
        try (ThriftClient client = ThriftClient.login(SERVER.port(), SqlEndpoint.TOKEN)) {
            assertRefused(client, "shorter than it says", request -> {
                request.writeFieldBegin(new TField("", TType.STRING, (short) 3));
                request.writeI32(Integer.MAX_VALUE);
            });
            assertRefused(client, "shorter than it says", request -> {
                request.writeFieldBegin(new TField("", TType.LIST, (short) 5));
                request.writeListBegin(new TList(TType.STRING, 20_000_000));
            });
            assertRefused(client, "nested too deeply", request -> {
                for (int depth = 0; depth < 100_000; depth++) {
                    request.writeFieldBegin(new TField("", TType.STRUCT, (short) 99));
                }
            });
            assertRefused(client, "shorter than it says", request -> {});

            client.open();
        }
    }

    @Test
    void aStatementThatOverflowsTheStackFailsAlone() throws Exception {
        try (ThriftClient client = ThriftClient.login(SERVER.port(), SqlEndpoint.TOKEN)) {
            TSessionHandle session = client.open();
            for (String dialect : List.of("hive", "default")) {
                client.execute(session, "SET table.sql-dialect=" + dialect);

                assertThat(client.execute(session, "SELECT 1" + " + 1".repeat(20_000))
                                .getStatus()
                                .getErrorMessage())
                        .startsWith("error[");
            }
            assertThat(client.execute(session, "SHOW DATABASES")
                            .getOperationHandle()
                            .isHasResultSet())
                    .isTrue();
        }
    }

    private static void assertRefused(ThriftClient client, String reason, Body body) throws TException {
        TProtocol protocol = client.calls().getOutputProtocol();
        protocol.writeMessageBegin(new TMessage("GetTables", TMessageType.CALL, 7));
        protocol.writeFieldBegin(new TField("", TType.STRUCT, (short) 1));
        body.write(protocol);
        client.transport().flush();

        assertThat(protocol.readMessageBegin()).isEqualTo(new TMessage("GetTables", TMessageType.EXCEPTION, 7));
        assertThat(TApplicationException.readFrom(protocol).getMessage()).contains(reason);
    }

    @Test
    void sessionsAndConnectionsHaveLimitsAndIdleSessionsEnd() throws Exception {
        List<ThriftClient> clients = new ArrayList<>();
        try (SqlEndpoint small = SqlEndpoint.start(HIVE, Map.of(), "--max-sessions", "1", "--idle-timeout", "5")) {
            while (clients.size() < 17) {
                clients.add(ThriftClient.login(small.port(), SqlEndpoint.TOKEN));
            }
            assertThatThrownBy(() -> small.connect(DATABASE)).hasMessageContaining("17 connections open");

            TSessionHandle first = clients.get(0).open();
            assertThat(clients.get(1).tryOpen().getStatus().getErrorMessage()).contains("1 sessions open");

            await().atMost(Invocation.PATIENCE)
                    .until(() -> clients.get(1).tryOpen().isSetSessionHandle());
            assertThat(clients.get(0).execute(first, "SELECT 1").getStatus().getErrorMessage())
                    .contains("idle for too long");
        } finally {
            clients.forEach(ThriftClient::close);
        }
    }

    @Test
    void withAKeyStoreOnlyTlsIsSpoken(@TempDir Path directory) throws Exception {
        Path keys = directory.resolve("keys.p12");
        Invocation.process(
                        directory,
                        Map.of(),
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        ("-genkeypair -keyalg EC -dname CN=localhost -ext san=ip:127.0.0.1 -storepass changeit"
                                        + " -keystore keys.p12")
                                .split(" ", -1))
                .succeeds();
        try (SqlEndpoint secure =
                SqlEndpoint.start(HIVE, Map.of("SKEP_TLS_PASSWORD", "changeit"), "--tls-keystore", keys.toString())) {
            assertThat(secure.url()).endsWith("/default;ssl=true");
            String trusting = "default;sslTrustStore=" + keys + ";trustStorePassword=changeit";
            for (HiveRelease driver : HiveRelease.values()) {
                try (Connection connection = secure.connect(driver, trusting, SqlEndpoint.TOKEN)) {
                    assertThat(rows(connection, "SHOW DATABASES")).contains(DATABASE);
                }
                assertThatThrownBy(() -> secure.connect(driver, trusting, "guess"))
                        .hasMessageContaining("not a token");
                assertThatThrownBy(() ->
                                HiveJdbc.connect(driver, secure.url().replace(";ssl=true", ""), SqlEndpoint.TOKEN))
                        .hasMessageContaining("only connections with TLS");
            }
        }
    }
}
