package dev.skep.core.metastore;

import dev.skep.core.ErrorCode;
import dev.skep.core.HiveSettings;
import dev.skep.core.Login;
import dev.skep.core.SkepException;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.hive.metastore.security.HadoopThriftAuthBridge;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.thrift.transport.TSSLTransportFactory;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransport;
import org.apache.thrift.transport.TTransportException;

/** TLS by Thrift, and SASL by Hive's own client, as hive-site.xml asks for them. */
final class SecureTransport {
    private static final String TOKEN_KIND = "HIVE_DELEGATION_TOKEN";

    private SecureTransport() {}

    /** Checks the certificate, and that it is this host's. */
    static TSocket tls(MetastoreAddress address, HiveSettings settings, Duration timeout) throws TTransportException {
        Optional<String> store = settings.ofMetastoreKey("truststore.path");
        try {
            TSocket socket = store.isEmpty()
                    ? TSSLTransportFactory.getClientSocket(address.host(), address.port(), (int) timeout.toMillis())
                    : TSSLTransportFactory.getClientSocket(
                            address.host(), address.port(), (int) timeout.toMillis(), trusting(store.get(), settings));
            SSLSocket secure = (SSLSocket) socket.getSocket();
            SSLParameters parameters = secure.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            secure.setSSLParameters(parameters);
            secure.startHandshake();
            socket.getConfiguration().setMaxMessageSize(Integer.MAX_VALUE);
            socket.updateKnownMessageSize(0);
            return socket;
        } catch (IOException | TTransportException e) {
            if (isOfTheNetwork(e)) {
                throw new TTransportException(e);
            }
            throw new HandshakeException(
                            HandshakeException.Stage.TLS,
                            ErrorCode.INVALID_CONFIGURATION,
                            e,
                            "cannot set up TLS with the metastore at " + address,
                            ExceptionUtils.getRootCauseMessage(e))
                    .withAdvice("Check hive.metastore.truststore.path and its password, and that the certificate names "
                            + address.host() + ".");
        }
    }

    private static TSSLTransportFactory.TSSLTransportParameters trusting(String store, HiveSettings settings)
            throws IOException {
        // The password may be in one of Hadoop's credential stores.
        char[] password = settings.hadoop().getPassword("hive.metastore.truststore.password");
        TSSLTransportFactory.TSSLTransportParameters parameters = new TSSLTransportFactory.TSSLTransportParameters();
        parameters.setTrustStore(
                store,
                password == null
                        ? settings.ofMetastoreKey("truststore.password").orElse(null)
                        : new String(password),
                null,
                settings.ofMetastoreKey("truststore.type").orElse(null));
        return parameters;
    }

    /** By Kerberos, or where this process has no ticket by a delegation token. */
    static TTransport sasl(TSocket socket, MetastoreAddress address, HiveSettings settings) throws TTransportException {
        Login.ensure(settings);
        String server = settings.ofMetastoreKey("kerberos.principal").orElse("hive-metastore/_HOST");
        try {
            UserGroupInformation user = UserGroupInformation.getCurrentUser();
            Optional<Token<?>> token = user.hasKerberosCredentials() ? Optional.empty() : tokenOf(user, settings);
            HadoopThriftAuthBridge bridge = HadoopThriftAuthBridge.getBridge();
            TTransport transport = bridge.createClient()
                    .createClientTransport(
                            server,
                            address.host(),
                            token.isPresent() ? "DIGEST" : "KERBEROS",
                            token.isPresent() ? token.get().encodeToUrlString() : null,
                            socket,
                            bridge.getHadoopSaslProperties(settings.hadoop()));
            try {
                transport.open();
            } catch (TTransportException e) {
                Login.lookAtTicketCacheAgain();
                throw e;
            }
            return transport;
        } catch (IOException | TTransportException e) {
            if (isOfTheNetwork(e)) {
                throw new TTransportException(e);
            }
            throw new SkepException(
                            ErrorCode.LOGIN_FAILED,
                            e,
                            "the metastore at %s did not accept %s".formatted(address, MetastoreSession.currentUser()),
                            ExceptionUtils.getRootCauseMessage(e))
                    .withAdvice("Check that the ticket or token is valid, and that the metastore is " + server + ".");
        }
    }

    /** Skep names the metastore in the tokens that it fetches. Others may not. */
    private static Optional<Token<?>> tokenOf(UserGroupInformation user, HiveSettings settings) {
        String metastore = MetastoreAddress.listOf(settings).toString();
        return user.getTokens().stream()
                .filter(token -> token.getKind().toString().equals(TOKEN_KIND))
                .<Token<?>>map(token -> token)
                .max(Comparator.comparing(token -> token.getService().toString().equals(metastore)));
    }

    /** Such a fault may pass, or spare another metastore. */
    private static boolean isOfTheNetwork(Exception failure) {
        return ExceptionUtils.getThrowableList(failure).stream()
                .anyMatch(cause -> cause instanceof SocketException
                        || cause instanceof SocketTimeoutException
                        || (cause instanceof TTransportException thrift
                                && thrift.getType() == TTransportException.END_OF_FILE));
    }
}
