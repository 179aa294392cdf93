package dev.skep.server.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.security.MessageDigest;
import java.util.Optional;

/**
 * The server's two tokens.
 *
 * @param readOnly whether the first token, too, can only read
 */
public record Credentials(String token, String readToken, boolean readOnly) {
    public Credentials {
        if (token.equals(readToken)) {
            throw new SkepException(ErrorCode.INVALID_CONFIGURATION, "the read-only token is the same as the other")
                    .withAdvice("Give $SKEP_TOKEN and $SKEP_READ_TOKEN different values.");
        }
    }

    /** Empty for a wrong token. */
    public Optional<Permission> permissionOf(String given) {
        if (matches(token, given)) {
            return Optional.of(readOnly ? Permission.READ : Permission.WRITE);
        }
        return matches(readToken, given) ? Optional.of(Permission.READ) : Optional.empty();
    }

    private static boolean matches(String own, String given) {
        return MessageDigest.isEqual(given.getBytes(UTF_8), own.getBytes(UTF_8));
    }

    @Override
    public String toString() {
        return "the server's tokens";
    }
}
