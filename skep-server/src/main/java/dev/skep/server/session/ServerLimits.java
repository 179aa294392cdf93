package dev.skep.server.session;

import java.time.Duration;

/**
 * What clients can ask of the server.
 *
 * @param sessions how many can be open at once, over all protocols
 * @param idleTimeout after which a session that has no statement at work, and no call from its client, is closed
 * @param operations how many statements a session can have that its client has not closed
 * @param requestBytes the size of one request
 * @param resultBytes how much of a session's results can wait for its client
 */
public record ServerLimits(int sessions, Duration idleTimeout, int operations, int requestBytes, long resultBytes) {
    public static final ServerLimits DEFAULT = new ServerLimits(100, Duration.ofHours(1), 1000, 4 << 20, 1L << 30);
}
