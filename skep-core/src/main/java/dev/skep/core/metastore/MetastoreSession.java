package dev.skep.core.metastore;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.HiveVersion;
import dev.skep.core.SkepException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.hadoop.hive.metastore.api.ConfigValSecurityException;
import org.apache.hadoop.hive.metastore.api.GetOpenTxnsRequest;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.api.TxnType;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TConfiguration;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TCompactProtocol;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransport;
import org.apache.thrift.transport.layered.TFramedTransport;

/** An open socket to something that has proved to be a metastore. */
record MetastoreSession(
        MetastoreAddress address, TTransport transport, ThriftHiveMetastore.Iface client, HiveVersion version) {
    /** Short, because a server that speaks another protocol may never answer at all. */
    private static final Duration GREETING_TIMEOUT = Duration.ofSeconds(5);

    static final String DEFAULT_CATALOG = "metastore.catalog.default";

    static MetastoreSession open(MetastoreAddress address, HiveSettings settings) {
        Duration callTimeout = settings.duration(
                Duration.ofMinutes(10), "hive.metastore.client.socket.timeout", "metastore.client.socket.timeout");
        TSocket socket = connect(address, settings);
        boolean sasl = settings.isMetastoreOn("sasl.enabled");
        try {
            TTransport transport = sasl
                    ? SecureTransport.sasl(socket, address, settings)
                    : settings.isMetastoreOn("thrift.framed.transport.enabled") ? new TFramedTransport(socket) : socket;
            ThriftHiveMetastore.Iface client = new ThriftHiveMetastore.Client(
                    settings.isMetastoreOn("thrift.compact.protocol.enabled")
                            ? new TCompactProtocol(transport)
                            : new TBinaryProtocol(transport));
            if (!sasl) {
                client.set_ugi(currentUser(), List.of());
            }
            socket.setSocketTimeout(Math.toIntExact(callTimeout.toMillis()));
            requireCatalog(client, address, settings);
            return new MetastoreSession(address, transport, client, versionOf(client));
        } catch (SkepException e) {
            socket.close();
            throw e;
        } catch (TException e) {
            socket.close();
            throw new HandshakeException(
                    HandshakeException.Stage.GREETING,
                    ErrorCode.METASTORE_UNREACHABLE,
                    e,
                    "the server at " + address + " does not answer as a metastore",
                    e.getCause() instanceof SocketTimeoutException
                            ? "It said nothing for " + GREETING_TIMEOUT.toSeconds() + " s."
                            : "It closed the connection, or speaks another protocol. Kerberos and TLS need its hive-site.xml.",
                    "Port 10000 is usually HiveServer2. The metastore usually listens on 9083.",
                    "Skep cannot use a metastore whose hive.metastore.server.thrift.transport.mode is http.");
        }
    }

    /** Hive's transactions and locks name no catalog, so those of two catalogs' namesakes would be taken for one. */
    private static void requireCatalog(
            ThriftHiveMetastore.Iface client, MetastoreAddress address, HiveSettings settings) throws TException {
        Optional<String> wanted = settings.get(DEFAULT_CATALOG);
        if (wanted.isEmpty()) {
            return;
        }
        String served = catalogNamed(setting(client, DEFAULT_CATALOG));
        if (!served.equalsIgnoreCase(wanted.get())) {
            throw new SkepException(
                            ErrorCode.INVALID_CONFIGURATION,
                            "%s is '%s', but Skep can use only the default catalog of the metastore at %s, which is '%s'"
                                    .formatted(DEFAULT_CATALOG, wanted.get(), address, served))
                    .withAdvice(
                            "Use Hive's own hive-site.xml in place of Spark's, or a metastore whose default is that catalog.");
        }
    }

    static String catalogNamed(String setting) {
        return setting.isBlank() ? "hive" : setting.strip().toLowerCase(Locale.ROOT);
    }

    static String setting(ThriftHiveMetastore.Iface client, String key) throws TException {
        try {
            return client.get_config_value(key, "");
        } catch (ConfigValSecurityException e) {
            return "";
        }
    }

    private static TSocket connect(MetastoreAddress address, HiveSettings settings) {
        try {
            if (settings.isMetastoreOn("use.SSL")) {
                return SecureTransport.tls(address, settings, GREETING_TIMEOUT);
            }
            TConfiguration limits = new TConfiguration();
            limits.setMaxMessageSize(Integer.MAX_VALUE);
            TSocket socket = new TSocket(limits, address.host(), address.port(), (int) GREETING_TIMEOUT.toMillis());
            socket.open();
            return socket;
        } catch (TException e) {
            throw new SkepException(
                            ErrorCode.METASTORE_UNREACHABLE,
                            e,
                            "cannot reach the metastore at " + address,
                            String.valueOf(e.getMessage()))
                    .withAdvice("Check the address, and that the metastore is running.");
        }
    }

    /** Asks what the server can do, since the version that it reports is "3.0" for several releases. */
    private static HiveVersion versionOf(ThriftHiveMetastore.Iface client) throws TException {
        GetOpenTxnsRequest request = new GetOpenTxnsRequest();
        request.setExcludeTxnTypes(List.of(TxnType.READ_ONLY));
        if (knows(client, probe -> probe.get_open_txns_req(request))) {
            return HiveVersion.HIVE_4;
        }
        return knows(client, ThriftHiveMetastore.Iface::get_catalogs) ? HiveVersion.HIVE_3 : HiveVersion.HIVE_2;
    }

    private static boolean knows(ThriftHiveMetastore.Iface client, MetastoreConnection.Action call) throws TException {
        try {
            call.on(client);
            return true;
        } catch (TApplicationException e) {
            return e.getType() != TApplicationException.UNKNOWN_METHOD;
        } catch (MetaException e) {
            return true;
        }
    }

    static String currentUser() {
        try {
            return UserGroupInformation.getCurrentUser().getShortUserName();
        } catch (IOException e) {
            throw new SkepException(
                    ErrorCode.INVALID_CONFIGURATION,
                    e,
                    "cannot tell which user is running Skep",
                    String.valueOf(e.getMessage()));
        }
    }

    void close() {
        transport.close();
    }
}
