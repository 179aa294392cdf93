package dev.skep.mysqlcdc.binlog;

import static dev.skep.mysqlcdc.SourceException.Code.INVALID_OPTION;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.ChecksumType;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import com.github.shyiko.mysql.binlog.network.ServerException;
import dev.skep.mysqlcdc.SourceException;
import dev.skep.mysqlcdc.server.Endpoint;
import dev.skep.mysqlcdc.server.Server;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One connection's events, undecoded. The binlog client only logs in and frames them: its decoders pass over events
 * that they do not know, and change some values. It is not allowed to reconnect, which would skip the checks of
 * {@link History}.
 */
final class EventStream implements AutoCloseable {
    private static final Duration HEARTBEAT = Duration.ofSeconds(5);
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(60);
    private static final int CHECKSUM_LENGTH = 4;

    private final Server server;
    private final Socket socket = new Socket();
    private final EventQueue events = new EventQueue();
    private final Thread thread;
    private volatile @Nullable Exception failure;
    private volatile boolean ended;

    /** @param endless whether to wait for more at the end of the binlog */
    EventStream(Server server, BinlogPosition from, boolean byGtids, boolean endless) {
        this.server = server;
        Endpoint endpoint = server.endpoint();
        BinaryLogClient client =
                new BinaryLogClient(endpoint.host(), endpoint.port(), endpoint.user(), endpoint.password());
        Tls.configure(client, endpoint.tls(), server.isEncrypted());
        client.setSocketFactory(() -> {
            socket.setSoTimeout((int) LONGEST_SILENCE.toMillis());
            socket.setTcpNoDelay(true);
            return socket;
        });
        client.setConnectTimeout(endpoint.timeout().toMillis());
        client.setKeepAlive(false);
        client.setHeartbeatInterval(HEARTBEAT.toMillis());
        client.setBlocking(endless);
        client.setServerId(endpoint.serverId());
        client.setEventDeserializer(new Framer());
        client.setBinlogFilename(from.file());
        client.setBinlogPosition(Math.max(from.offset(), BinlogPosition.FIRST_EVENT));
        if (byGtids) {
            client.setGtidSet(from.gtids().toString());
        }
        client.registerLifecycleListener(new BinaryLogClient.AbstractLifecycleListener() {
            @Override
            public void onCommunicationFailure(BinaryLogClient failed, Exception e) {
                fail(e);
            }
        });
        thread = new Thread(() -> read(client), "binlog of " + endpoint);
        thread.setDaemon(true);
        thread.start();
    }

    private void read(BinaryLogClient client) {
        try {
            client.connect();
        } catch (IOException | RuntimeException e) {
            fail(e);
        } finally {
            ended = true;
        }
    }

    private void fail(Exception e) {
        if (failure == null) {
            failure = e;
        }
    }

    /** The next event, or null if none comes in time. */
    @Nullable
    RawEvent poll(Duration patience) {
        boolean over = ended;
        try {
            RawEvent event = events.poll(over ? Duration.ZERO : patience);
            if (event == null && over) {
                throw explain();
            }
            return event;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw server.failure(e, 0);
        }
    }

    /** Whether the server has sent all that it had. */
    boolean hasEndedInGoodOrder() {
        return ended && failure == null;
    }

    private SourceException explain() {
        Exception cause = failure;
        if (cause == null) {
            cause = new EOFException("It closed the connection to its binlog.");
        }
        if (String.valueOf(cause.getMessage()).contains("same server_uuid/server_id")) {
            return INVALID_OPTION.error(
                    cause,
                    "another reader of MySQL at " + server.endpoint() + " has the server id "
                            + server.endpoint().serverId(),
                    "Leave out 'server-id', or give each table of each job a range of its own.");
        }
        return server.failure(cause, cause instanceof ServerException refusal ? refusal.getErrorCode() : 0);
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException ignored) {
            // The thread ends all the same.
        }
        thread.interrupt();
    }

    private final class Framer extends EventDeserializer {
        private int checksumLength;

        /** The client tells how the events before the first format description end. */
        @Override
        @SuppressWarnings("deprecation")
        public void setChecksumType(ChecksumType type) {
            checksumLength = type.getLength();
        }

        @Override
        public Event nextEvent(ByteArrayInputStream in) throws IOException {
            try {
                byte[] header = in.read(RawEvent.HEADER_LENGTH);
                int length = RawEvent.bodyLength(header);
                byte[] body;
                if (header[4] == RawEvent.FORMAT_DESCRIPTION) {
                    body = in.read(length);
                    checksumLength = body[length - CHECKSUM_LENGTH - 1] == 1 ? CHECKSUM_LENGTH : 0;
                } else {
                    body = Arrays.copyOf(in.read(length), length - checksumLength);
                }
                RawEvent event = new RawEvent(header, body);
                events.put(event);
                EventHeaderV4 unknown = new EventHeaderV4();
                unknown.setEventType(EventType.UNKNOWN);
                return new Event(unknown, event);
            } catch (IOException | InterruptedException | RuntimeException e) {
                fail(e);
                // After any other exception, the client would go on with the next event.
                throw new SocketException(e.toString());
            }
        }
    }
}
