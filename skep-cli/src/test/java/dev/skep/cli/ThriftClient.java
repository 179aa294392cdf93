package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import org.apache.hive.service.rpc.thrift.TCLIService;
import org.apache.hive.service.rpc.thrift.TExecuteStatementReq;
import org.apache.hive.service.rpc.thrift.TExecuteStatementResp;
import org.apache.hive.service.rpc.thrift.TFetchOrientation;
import org.apache.hive.service.rpc.thrift.TFetchResultsReq;
import org.apache.hive.service.rpc.thrift.TFetchResultsResp;
import org.apache.hive.service.rpc.thrift.TOpenSessionReq;
import org.apache.hive.service.rpc.thrift.TOpenSessionResp;
import org.apache.hive.service.rpc.thrift.TOperationHandle;
import org.apache.hive.service.rpc.thrift.TProtocolVersion;
import org.apache.hive.service.rpc.thrift.TSessionHandle;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSaslClientTransport;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransport;

/** Hive's generated client, for the calls that JDBC does not make. It speaks the protocol's version of PyHive. */
record ThriftClient(TTransport transport, TCLIService.Client calls) implements AutoCloseable {
    static ThriftClient login(int port, String token) throws Exception {
        TTransport transport = new TSaslClientTransport(
                "PLAIN",
                null,
                null,
                null,
                Map.of(),
                callbacks -> {
                    for (Callback callback : callbacks) {
                        if (callback instanceof NameCallback name) {
                            name.setName("anyone");
                        } else if (callback instanceof PasswordCallback password) {
                            password.setPassword(token.toCharArray());
                        }
                    }
                },
                new TSocket("127.0.0.1", port, (int) Invocation.PATIENCE.toMillis()));
        transport.open();
        return new ThriftClient(transport, new TCLIService.Client(new TBinaryProtocol(transport)));
    }

    TOpenSessionResp tryOpen() throws TException {
        return calls.OpenSession(new TOpenSessionReq(TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V6));
    }

    TSessionHandle open() throws TException {
        TOpenSessionResp reply = tryOpen();
        assertThat(reply.getStatus().getErrorMessage()).isNull();
        assertThat(reply.getServerProtocolVersion()).isEqualTo(TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V6);
        return reply.getSessionHandle();
    }

    /** Waits for the statement's end. */
    TExecuteStatementResp execute(TSessionHandle session, String sql) throws TException {
        return calls.ExecuteStatement(new TExecuteStatementReq(session, sql));
    }

    TFetchResultsResp fetch(TOperationHandle operation, int rows) throws TException {
        return calls.FetchResults(new TFetchResultsReq(operation, TFetchOrientation.FETCH_NEXT, rows));
    }

    @Override
    public void close() {
        transport.close();
    }
}
