package dev.skep.server.http;

import dev.skep.server.ClientEndpoint;
import dev.skep.server.security.ListenAddress;
import io.javalin.Javalin;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import io.javalin.http.HttpStatus;
import io.javalin.util.JavalinException;
import java.io.IOException;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;

/** An HTTP server on one port, with TLS if its address has that. */
public final class HttpListener implements ClientEndpoint {
    private final ListenAddress where;
    private final Javalin server;

    /** Listens at once. If it cannot, the error names the option that chooses the port. */
    public HttpListener(ListenAddress where, String portOption, Consumer<JavalinConfig> routes) {
        this.where = where;
        this.server = Javalin.create(config -> {
            config.startup.showJavalinBanner = false;
            config.startup.showOldJavalinVersionWarning = false;
            config.jetty.addConnector(this::connector);
            routes.accept(config);
        });
        try {
            server.start();
        } catch (JavalinException e) {
            throw where.cannotListen(e, portOption);
        }
    }

    private ServerConnector connector(Server jetty, HttpConfiguration http) {
        // AccessControl checks the name. Jetty would refuse those that the certificate lacks, such as a proxy's.
        http.addCustomizer(new SecureRequestCustomizer(false));
        ServerConnector connector = new ServerConnector(
                jetty, where.tls().map(HttpListener::forJetty).orElse(null), new HttpConnectionFactory(http));
        connector.setHost(where.host());
        connector.setPort(where.port());
        return connector;
    }

    private static SslContextFactory.Server forJetty(SSLContext context) {
        SslContextFactory.Server factory = new SslContextFactory.Server();
        factory.setSslContext(context);
        return factory;
    }

    /** Reads a request's body, and refuses a larger one with those words. */
    public static byte[] body(Context request, int mostBytes, String refusal) throws IOException {
        byte[] bytes = request.bodyInputStream().readNBytes(mostBytes + 1);
        if (bytes.length > mostBytes) {
            throw new HttpResponseException(HttpStatus.CONTENT_TOO_LARGE.getCode(), refusal);
        }
        return bytes;
    }

    @Override
    public String address() {
        return (where.tls().isPresent() ? "https://" : "http://") + where.authority(server.port());
    }

    @Override
    public void close() {
        server.stop();
    }
}
