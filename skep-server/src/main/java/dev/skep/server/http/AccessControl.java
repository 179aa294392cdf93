package dev.skep.server.http;

import dev.skep.server.security.Credentials;
import dev.skep.server.security.Permission;
import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import io.javalin.http.UnauthorizedResponse;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Who may ask what. The token travels in a header and never in a cookie, so no other site's page can borrow it.
 *
 * @param hosts the names by which the server may be addressed, besides those of loopback
 */
public record AccessControl(Credentials credentials, List<String> hosts) {
    private static final String BEARER = "Bearer ";

    /** Refuses other host names, against DNS rebinding. */
    public void requireOwnName(Context request) {
        if (Stream.concat(Stream.of("127.0.0.1", "localhost", "[::1]"), hosts.stream())
                .noneMatch(hostOf(request).replaceFirst(":\\d+$", "")::equalsIgnoreCase)) {
            throw new ForbiddenResponse("This server does not go by that name. Start it with --allow-host NAME.");
        }
    }

    /** Refuses other host names, and requests from other origins. */
    public void requireOwnPage(Context request) {
        requireOwnName(request);
        String origin = request.header("Origin");
        if (origin != null
                && !origin.equalsIgnoreCase("http://" + hostOf(request))
                && !origin.equalsIgnoreCase("https://" + hostOf(request))) {
            throw new ForbiddenResponse("Requests from other sites are refused.");
        }
    }

    private static String hostOf(Context request) {
        return Objects.requireNonNullElse(request.header("Host"), "");
    }

    /** What the request's token allows. A request without a right token is refused with those words. */
    public Permission permissionOf(Context request, String refusal) {
        return Optional.ofNullable(request.header("Authorization"))
                .filter(given -> given.startsWith(BEARER))
                .flatMap(given -> credentials.permissionOf(given.substring(BEARER.length())))
                .orElseThrow(() -> new UnauthorizedResponse(refusal));
    }
}
