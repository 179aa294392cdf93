package dev.skep.server.hive;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.server.security.Permission;
import dev.skep.server.session.SessionRegistry;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hive.service.rpc.thrift.THandleIdentifier;
import org.apache.hive.service.rpc.thrift.TOperationHandle;

/**
 * The sessions and operations that clients name by handles. Another connection may use one, as pools do, if it has the
 * same permission. Safe for use by several threads.
 */
final class HiveHandles {
    private static final int ID_BYTES = 16;

    private final SessionRegistry registry;

    /** Each session, by the id of its {@link ClientSession}, until its connection drops. */
    private final Map<UUID, HiveSession> sessions = new ConcurrentHashMap<>();

    HiveHandles(SessionRegistry registry) {
        this.registry = registry;
    }

    HiveSession open(Permission permission, SessionRequest request, Waiting waiting) {
        HiveSession session = new HiveSession(registry.open(permission, request::applyTo), registry.limits());
        try {
            session.begin(request, waiting);
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
        sessions.put(session.id(), session);
        return session;
    }

    void close(HiveSession session) {
        sessions.remove(session.id());
        session.close();
    }

    /** The session of a session's or an operation's handle. Counts as a use of it. */
    HiveSession session(THandleIdentifier handle, Permission permission) {
        UUID id = registry.get(idOf(handle.getSecret()), permission).id();
        return Optional.ofNullable(sessions.get(id))
                .orElseThrow(() -> new SkepException(ErrorCode.SESSION_NOT_FOUND, "the server has no such session")
                        .withAdvice("Connect again."));
    }

    /** Clients log the first half of a handle, and keep the second to themselves. That one names the session. */
    static THandleIdentifier identifier(UUID shown, UUID session) {
        return new THandleIdentifier(bytesOf(shown), bytesOf(session));
    }

    static UUID operationOf(TOperationHandle handle) {
        return idOf(handle.getOperationId().getGuid());
    }

    private static ByteBuffer bytesOf(UUID id) {
        return ByteBuffer.allocate(ID_BYTES)
                .putLong(id.getMostSignificantBits())
                .putLong(id.getLeastSignificantBits())
                .flip();
    }

    private static UUID idOf(byte[] bytes) {
        if (bytes.length != ID_BYTES) {
            throw new SkepException(ErrorCode.INVALID_REQUEST, "the handle is not one that the server has given");
        }
        ByteBuffer halves = ByteBuffer.wrap(bytes);
        return new UUID(halves.getLong(), halves.getLong());
    }
}
