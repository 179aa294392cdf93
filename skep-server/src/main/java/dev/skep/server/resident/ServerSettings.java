package dev.skep.server.resident;

import dev.skep.server.security.Credentials;
import dev.skep.server.security.ListenAddress;
import dev.skep.server.session.ServerLimits;
import java.util.List;

/**
 * Where the server listens, and for whom.
 *
 * @param hostNames those by which browsers and other HTTP clients may address it, besides loopback's
 */
public record ServerSettings(
        Credentials credentials,
        ListenAddress console,
        ListenAddress sql,
        ListenAddress gateway,
        List<String> hostNames,
        ServerLimits limits) {}
