package dev.skep.server.hive;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.io.ByteArrayOutputStream;
import org.apache.hive.service.rpc.thrift.TCLIService;
import org.apache.hive.service.rpc.thrift.TExecuteStatementResp;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.TProcessor;
import org.apache.thrift.TSerializable;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TList;
import org.apache.thrift.protocol.TMap;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.protocol.TProtocolException;
import org.apache.thrift.protocol.TSet;
import org.apache.thrift.protocol.TStruct;
import org.apache.thrift.transport.TIOStreamTransport;
import org.apache.thrift.transport.TMemoryInputTransport;

/** Reads and answers one whole message of Thrift's binary protocol, in memory. */
final class ThriftMessages {
    /** Enough for the name and the number of any call. */
    static final int HEADER_BYTES = 128;

    private static final int MOST_ELEMENTS = 10_000;
    private static final int MOST_PARTS = 100;

    private ThriftMessages() {}

    static byte[] answer(TProcessor processor, byte[] request) {
        ByteArrayOutputStream reply = new ByteArrayOutputStream();
        try {
            processor.process(new BoundedProtocol(request), writerTo(reply));
            return reply.toByteArray();
        } catch (TException e) {
            return refusal(
                    request,
                    new SkepException(
                            ErrorCode.INVALID_REQUEST,
                            "the request is not one of HiveServer2's protocol",
                            "It is malformed, or shorter than it says."));
        }
    }

    /** The reply to a request that begins so. A statement gets a status, since clients show that better. */
    static byte[] refusal(byte[] start, SkepException reason) {
        TMessage call = headerOf(start);
        boolean statement = call.name.equals("ExecuteStatement");
        TSerializable body = statement
                ? new TCLIService.ExecuteStatement_result(new TExecuteStatementResp(Statuses.of(reason)))
                : new TApplicationException(TApplicationException.PROTOCOL_ERROR, reason.getMessage());
        ByteArrayOutputStream reply = new ByteArrayOutputStream();
        try {
            TProtocol writer = writerTo(reply);
            writer.writeMessageBegin(
                    new TMessage(call.name, statement ? TMessageType.REPLY : TMessageType.EXCEPTION, call.seqid));
            body.write(writer);
            writer.writeMessageEnd();
        } catch (TException e) {
            throw new IllegalStateException("Cannot write to memory", e);
        }
        return reply.toByteArray();
    }

    private static TMessage headerOf(byte[] start) {
        try {
            return new BoundedProtocol(start).readMessageBegin();
        } catch (TException e) {
            return new TMessage();
        }
    }

    private static TProtocol writerTo(ByteArrayOutputStream bytes) throws TException {
        return new TBinaryProtocol(new TIOStreamTransport(bytes));
    }

    /** Allocates for no length beyond the request's own, and counts its parts, since Thrift recurses into each. */
    private static final class BoundedProtocol extends TBinaryProtocol {
        private int parts;

        BoundedProtocol(byte[] request) throws TException {
            super(new TMemoryInputTransport(request), request.length, MOST_ELEMENTS, true, true);
        }

        private void count() throws TException {
            if (++parts > MOST_PARTS) {
                throw new TProtocolException(TProtocolException.DEPTH_LIMIT, "The request is nested too deeply");
            }
        }

        @Override
        public TStruct readStructBegin() throws TException {
            count();
            return super.readStructBegin();
        }

        @Override
        public TList readListBegin() throws TException {
            count();
            return super.readListBegin();
        }

        @Override
        public TSet readSetBegin() throws TException {
            count();
            return super.readSetBegin();
        }

        @Override
        public TMap readMapBegin() throws TException {
            count();
            return super.readMapBegin();
        }
    }
}
