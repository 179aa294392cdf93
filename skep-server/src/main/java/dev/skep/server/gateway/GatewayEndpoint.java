package dev.skep.server.gateway;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.server.ClientEndpoint;
import dev.skep.server.gateway.compat.GatewayRequests;
import dev.skep.server.gateway.compat.GatewayResponses;
import dev.skep.server.gateway.compat.ResultPage;
import dev.skep.server.http.AccessControl;
import dev.skep.server.http.HttpListener;
import dev.skep.server.security.ListenAddress;
import dev.skep.server.security.Permission;
import dev.skep.server.session.ClientSession;
import dev.skep.server.session.SessionRegistry;
import dev.skep.sql.error.Diagnosis;
import dev.skep.sql.error.ErrorReport;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HttpResponseException;
import io.javalin.http.HttpStatus;
import io.javalin.router.EndpointNotFound;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.commons.io.FileUtils;
import org.apache.flink.util.function.FunctionWithException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves Flink's SQL Client. Every request needs a token, and is checked before its body is read.
 *
 * <p>Flink's own endpoint does not fit. It tells its service nothing of a request, so a session cannot be tied to a
 * token. It calls the service on Netty's event loops, where one waiting client holds up others. And it answers each
 * failure with a stack trace.
 */
public final class GatewayEndpoint implements ClientEndpoint {
    private static final Logger LOG = LoggerFactory.getLogger(GatewayEndpoint.class);

    private static final String WRONG_TOKEN = "The token is missing or wrong. Send the header 'Authorization: Bearer"
            + " TOKEN'. For Flink's SQL Client, set FLINK_REST_CLIENT_HEADERS='Authorization:Bearer TOKEN'.";

    private static final String NO_ROUTE = "Skep's gateway has no such route. It has those for sessions, statements and"
            + " results. Send scripts and refreshes of materialized tables as statements.";

    private final AccessControl access;
    private final SessionRegistry registry;
    private final Map<UUID, GatewaySession> sessions = new ConcurrentHashMap<>();
    private final HttpListener listener;

    public GatewayEndpoint(ListenAddress address, AccessControl access, SessionRegistry registry) {
        this.access = access;
        this.registry = registry;
        this.listener = new HttpListener(address, "--gateway-port", config -> {
            guard(config.routes);
            GatewayResponses.byPrefix().forEach((prefix, responses) -> {
                config.routes.get(prefix + "/info", json(request -> responses.info()));
                config.routes.get(prefix + "/api_versions", json(request -> responses.versions()));
                sessionRoutes(config.routes, prefix + "/sessions", responses);
                operationRoutes(config.routes, prefix + "/sessions/{session}/operations/{operation}", responses);
            });
        });
    }

    private void guard(RoutesConfig routes) {
        routes.before(request -> {
            request.header("X-Content-Type-Options", "nosniff").header("Cache-Control", "no-store");
            access.requireOwnPage(request);
            var unused = permissionOf(request);
        });
        routes.exception(
                HttpResponseException.class,
                (refusal, request) -> refuse(
                        request,
                        refusal.getStatus(),
                        refusal instanceof EndpointNotFound ? NO_ROUTE : String.valueOf(refusal.getMessage())));
        routes.exception(Exception.class, (failure, request) -> {
            ErrorCode code = Diagnosis.of(failure).code();
            if (code.fault() == ErrorCode.Fault.SKEP) {
                LOG.warn("Cannot answer {}", request.path(), failure);
            }
            refuse(request, statusOf(code).getCode(), ErrorReport.of(failure, false));
        });
    }

    private static HttpStatus statusOf(ErrorCode code) {
        return switch (code) {
            case SESSION_NOT_FOUND -> HttpStatus.NOT_FOUND;
            case LIMIT_EXCEEDED -> HttpStatus.TOO_MANY_REQUESTS;
            default -> code.fault() == ErrorCode.Fault.USER ? HttpStatus.BAD_REQUEST : HttpStatus.INTERNAL_SERVER_ERROR;
        };
    }

    private static void refuse(Context request, int status, String why) {
        request.status(status).contentType(GatewayResponses.CONTENT_TYPE).result(GatewayResponses.error(why));
    }

    private void sessionRoutes(RoutesConfig routes, String all, GatewayResponses responses) {
        String one = all + "/{session}";
        routes.post(all, json(request -> responses.session(open(request))));
        routes.get(one, json(request -> responses.settings(session(request).settings())));
        routes.delete(one, json(request -> {
            session(request).close();
            sessions.values().removeIf(GatewaySession::isClosed);
            return responses.closed();
        }));
        routes.post(one + "/heartbeat", json(request -> {
            var unused = session(request);
            return responses.nothing();
        }));
        routes.post(one + "/configure-session", json(request -> {
            session(request).configure(GatewayRequests.configuration(body(request)));
            return responses.nothing();
        }));
        routes.get(
                one + "/complete-statement",
                json(request -> responses.candidates(
                        session(request).complete(GatewayRequests.textBeforeCursor(body(request))))));
        routes.post(one + "/statements", json(request -> {
            GatewaySession session = session(request);
            GatewayRequests.Execution execution = GatewayRequests.execution(body(request));
            return responses.operation(session.submit(execution.statement(), execution.settings()));
        }));
    }

    private void operationRoutes(RoutesConfig routes, String one, GatewayResponses responses) {
        routes.get(
                one + "/status",
                json(request -> responses.status(session(request).state(handle(request, "operation")))));
        routes.post(
                one + "/cancel",
                json(request -> responses.status(session(request).cancel(handle(request, "operation")))));
        routes.delete(one + "/close", json(request -> {
            session(request).close(handle(request, "operation"));
            return responses.closed();
        }));
        routes.get(one + "/result/{page}", json(request -> {
            UUID operation = handle(request, "operation");
            GatewayResponses.Fetch fetch = new GatewayResponses.Fetch(
                    handle(request, "session"),
                    operation,
                    parsed(request, "page", Long::valueOf, "a number"),
                    GatewayRequests.wantsPlainText(Optional.ofNullable(request.queryParam("rowFormat"))));
            Optional<ResultPage> page = session(request).fetch(operation, fetch.page());
            return page.map(rows -> responses.page(fetch, rows)).orElseGet(() -> responses.notReady(fetch));
        }));
    }

    private static Handler json(FunctionWithException<Context, byte[], IOException> answer) {
        return request -> request.contentType(GatewayResponses.CONTENT_TYPE).result(answer.apply(request));
    }

    private Permission permissionOf(Context request) {
        return access.permissionOf(request, WRONG_TOKEN);
    }

    private UUID open(Context request) throws IOException {
        ClientProperties properties = new ClientProperties(GatewayRequests.properties(body(request)));
        ClientSession session = registry.open(permissionOf(request), properties::applyTo);
        // The registry closes idle sessions by itself.
        sessions.values().removeIf(GatewaySession::isClosed);
        sessions.put(session.id(), new GatewaySession(session));
        return session.id();
    }

    /** Counts as a use of the session. */
    private GatewaySession session(Context request) {
        ClientSession session = registry.get(handle(request, "session"), permissionOf(request));
        return Optional.ofNullable(sessions.get(session.id()))
                .orElseThrow(() -> new SkepException(ErrorCode.SESSION_NOT_FOUND, "the gateway has no such session"));
    }

    private static UUID handle(Context request, String of) {
        return parsed(request, of, UUID::fromString, "a UUID");
    }

    private static <T> T parsed(Context request, String parameter, Function<String, T> parser, String expected) {
        try {
            return parser.apply(request.pathParam(parameter));
        } catch (IllegalArgumentException e) {
            throw new SkepException(
                    ErrorCode.INVALID_REQUEST, e, "the " + parameter + " in the request's path is not " + expected);
        }
    }

    private byte[] body(Context request) throws IOException {
        int most = registry.limits().requestBytes();
        return HttpListener.body(
                request,
                most,
                "A request may have " + FileUtils.byteCountToDisplaySize(most) + ". Load many rows from a file.");
    }

    @Override
    public String address() {
        return listener.address();
    }

    /** The registry ends the sessions. */
    @Override
    public void close() {
        listener.close();
    }
}
