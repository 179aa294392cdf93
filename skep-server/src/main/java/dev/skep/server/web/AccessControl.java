package dev.skep.server.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import io.javalin.http.UnauthorizedResponse;
import java.security.MessageDigest;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Who may ask what. The token travels in a header and never in a cookie, so no other site's page can borrow it.
 *
 * @param hosts the names by which the server may be addressed, besides those of loopback
 */
public record AccessControl(String token, List<String> hosts, boolean readOnly) {
    /** Refuses other host names, against DNS rebinding, and requests from other origins. */
    void requireOwnPage(Context request) {
        String host = Objects.requireNonNullElse(request.header("Host"), "");
        if (Stream.concat(Stream.of("127.0.0.1", "localhost", "[::1]"), hosts.stream())
                .noneMatch(host.replaceFirst(":\\d+$", "")::equalsIgnoreCase)) {
            throw new ForbiddenResponse("This server does not go by that name. Start it with --allow-host NAME.");
        }
        String origin = request.header("Origin");
        if (origin != null
                && !origin.equalsIgnoreCase("http://" + host)
                && !origin.equalsIgnoreCase("https://" + host)) {
            throw new ForbiddenResponse("Requests from other sites are refused.");
        }
    }

    void requireToken(Context request) {
        String given = Objects.requireNonNullElse(request.header("Authorization"), "");
        if (!MessageDigest.isEqual(("Bearer " + token).getBytes(UTF_8), given.getBytes(UTF_8))) {
            throw new UnauthorizedResponse("Give the token that skep serve has printed.");
        }
    }

    void requireWriting() {
        if (readOnly) {
            throw new ForbiddenResponse("This console is read-only.");
        }
    }

    @Override
    public String toString() {
        return "AccessControl" + hosts;
    }
}
