package dev.skep.server.hive;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.server.session.ServerLimits;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.apache.commons.io.FileUtils;
import org.apache.hive.service.rpc.thrift.TCLIService;
import org.apache.thrift.TProcessor;

/** Answers the requests of a client that has logged in, one at a time. Each is a frame: its length, then a message. */
record RequestLoop(ClientLine line, HiveService service, ServerLimits limits) {
    private static final Duration READ_TIMEOUT = Duration.ofMinutes(1);

    /** Returns when the client has gone, or has been silent for long and has no session left. */
    void run() throws IOException {
        TProcessor processor = new TCLIService.Processor<>(service);
        while (awaitRequest()) {
            line.setTimeout(READ_TIMEOUT);
            long size = Integer.toUnsignedLong(line.in().readInt());
            if (size > limits.requestBytes()) {
                refuse(size);
            } else {
                byte[] request = new byte[(int) size];
                line.in().readFully(request);
                send(ThriftMessages.answer(processor, request));
            }
        }
    }

    private boolean awaitRequest() throws IOException {
        // The connection outlasts an idle session, so that a client that is a little late learns what has happened.
        line.setTimeout(limits.idleTimeout().plus(READ_TIMEOUT));
        while (true) {
            try {
                return line.peek() >= 0;
            } catch (SocketTimeoutException e) {
                if (!service.hasSessions()) {
                    return false;
                }
            }
        }
    }

    /** The request is passed over, so the client's session stays usable. */
    private void refuse(long size) throws IOException {
        byte[] start = line.in().readNBytes((int) Math.min(size, ThriftMessages.HEADER_BYTES));
        send(ThriftMessages.refusal(
                start,
                new SkepException(
                                ErrorCode.LIMIT_EXCEEDED,
                                "the request is larger than " + FileUtils.byteCountToDisplaySize(limits.requestBytes()))
                        .withAdvice("Send smaller statements, or load the rows from a file.")));
        line.in().skipNBytes(size - start.length);
    }

    private void send(byte[] reply) throws IOException {
        line.out().writeInt(reply.length);
        line.out().write(reply);
        line.out().flush();
    }
}
