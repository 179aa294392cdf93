package dev.skep.server.security;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Collections;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** The server's TLS, without which its tokens must not cross a network. */
public final class ServerTls {
    private static final String ADVICE = "Give a PKCS #12 or JKS file, and its password in $SKEP_TLS_PASSWORD.";

    private ServerTls() {}

    /** Reads the certificate and its key. */
    public static SSLContext load(Path keyStore, String password) {
        try {
            KeyStore keys = KeyStore.getInstance(keyStore.toFile(), password.toCharArray());
            boolean hasKey = false;
            for (String alias : Collections.list(keys.aliases())) {
                hasKey |= keys.entryInstanceOf(alias, KeyStore.PrivateKeyEntry.class);
            }
            if (!hasKey) {
                throw new SkepException(ErrorCode.INVALID_CONFIGURATION, keyStore + " holds no private key")
                        .withAdvice(ADVICE);
            }
            KeyManagerFactory managers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            managers.init(keys, password.toCharArray());
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(managers.getKeyManagers(), null, null);
            return context;
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw new SkepException(
                            ErrorCode.INVALID_CONFIGURATION,
                            e,
                            "cannot read the key store " + keyStore,
                            String.valueOf(e.getMessage()))
                    .withAdvice(ADVICE);
        }
    }

    /** Refuses a host that other machines can reach. */
    public static void requireLoopback(String host) {
        try {
            if (!Stream.of(InetAddress.getAllByName(host)).allMatch(InetAddress::isLoopbackAddress)) {
                throw new SkepException(
                                ErrorCode.INVALID_CONFIGURATION,
                                "listening on " + host + " needs TLS, or the tokens would cross the network in clear")
                        .withAdvice("Give --tls-keystore FILE, or --tls-proxy if a proxy in front does TLS.");
            }
        } catch (UnknownHostException e) {
            throw new SkepException(ErrorCode.INVALID_CONFIGURATION, e, "the host " + host + " is unknown")
                    .withAdvice("Give another --host.");
        }
    }
}
