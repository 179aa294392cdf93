package dev.skep.server.hive;

import static dev.skep.server.hive.Statuses.attempt;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.server.security.Permission;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.hive.service.rpc.thrift.TCancelOperationReq;
import org.apache.hive.service.rpc.thrift.TCancelOperationResp;
import org.apache.hive.service.rpc.thrift.TCloseOperationReq;
import org.apache.hive.service.rpc.thrift.TCloseOperationResp;
import org.apache.hive.service.rpc.thrift.TCloseSessionReq;
import org.apache.hive.service.rpc.thrift.TCloseSessionResp;
import org.apache.hive.service.rpc.thrift.TExecuteStatementReq;
import org.apache.hive.service.rpc.thrift.TExecuteStatementResp;
import org.apache.hive.service.rpc.thrift.TFetchOrientation;
import org.apache.hive.service.rpc.thrift.TFetchResultsReq;
import org.apache.hive.service.rpc.thrift.TFetchResultsResp;
import org.apache.hive.service.rpc.thrift.TGetInfoReq;
import org.apache.hive.service.rpc.thrift.TGetInfoResp;
import org.apache.hive.service.rpc.thrift.TGetInfoValue;
import org.apache.hive.service.rpc.thrift.TGetOperationStatusReq;
import org.apache.hive.service.rpc.thrift.TGetOperationStatusResp;
import org.apache.hive.service.rpc.thrift.TGetQueryIdReq;
import org.apache.hive.service.rpc.thrift.TGetQueryIdResp;
import org.apache.hive.service.rpc.thrift.TGetResultSetMetadataReq;
import org.apache.hive.service.rpc.thrift.TGetResultSetMetadataResp;
import org.apache.hive.service.rpc.thrift.TOpenSessionReq;
import org.apache.hive.service.rpc.thrift.TOpenSessionResp;
import org.apache.hive.service.rpc.thrift.TOperationHandle;
import org.apache.hive.service.rpc.thrift.TOperationType;
import org.apache.hive.service.rpc.thrift.TProtocolVersion;
import org.apache.hive.service.rpc.thrift.TRowSet;
import org.apache.hive.service.rpc.thrift.TSessionHandle;
import org.apache.hive.service.rpc.thrift.TSetClientInfoReq;
import org.apache.hive.service.rpc.thrift.TSetClientInfoResp;
import org.apache.hive.service.rpc.thrift.TStatus;
import org.apache.hive.service.rpc.thrift.TTableSchema;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/** The calls of one connection, for its one thread. The sessions that it has opened end with it. */
final class HiveService extends MetadataCalls implements AutoCloseable {
    /** The first in which results come as columns. */
    private static final TProtocolVersion OLDEST = TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V6;

    private static final TProtocolVersion NEWEST = TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V10;
    private static final int FETCH_LOG = 1;
    private static final int MOST_ROWS = 10_000;
    private static final List<WireColumn> LOG_COLUMNS = List.of(new WireColumn("operation_log", WireType.STRING));

    private final HiveHandles handles;
    private final Permission permission;
    private final Waiting waiting;
    private final List<HiveSession> opened = new ArrayList<>();

    HiveService(HiveHandles handles, Permission permission, Waiting waiting) {
        super(waiting);
        this.handles = handles;
        this.permission = permission;
        this.waiting = waiting;
    }

    boolean hasSessions() {
        return opened.stream().anyMatch(session -> !session.isClosed());
    }

    private void forgetEndedSessions() {
        List<HiveSession> ended = opened.stream().filter(HiveSession::isClosed).toList();
        ended.forEach(handles::close);
        opened.removeAll(ended);
    }

    @Override
    public void close() {
        opened.forEach(handles::close);
    }

    @Override
    public TOpenSessionResp OpenSession(TOpenSessionReq request) {
        TProtocolVersion version = ObjectUtils.min(request.getClient_protocol(), NEWEST);
        TOpenSessionResp reply = new TOpenSessionResp();
        reply.setServerProtocolVersion(version);
        // Hive's JDBC driver fails without the map.
        reply.setConfiguration(Map.of("hive.server2.thrift.resultset.default.fetch.size", "1000"));
        reply.setStatus(attempt(() -> {
            if (version.compareTo(OLDEST) < 0) {
                throw new SkepException(ErrorCode.UNSUPPORTED_OPERATION, "the client is older than Hive 0.13")
                        .withAdvice("Use a newer driver.");
            }
            forgetEndedSessions();
            HiveSession session = handles.open(
                    permission,
                    SessionRequest.of(Objects.requireNonNullElse(request.getConfiguration(), Map.of())),
                    waiting);
            opened.add(session);
            reply.setSessionHandle(new TSessionHandle(HiveHandles.identifier(UUID.randomUUID(), session.id())));
        }));
        return reply;
    }

    @Override
    public TCloseSessionResp CloseSession(TCloseSessionReq request) {
        return new TCloseSessionResp(attempt(() -> handles.close(session(request.getSessionHandle()))));
    }

    @Override
    public TGetInfoResp GetInfo(TGetInfoReq request) {
        TGetInfoResp reply = new TGetInfoResp(Statuses.success(), TGetInfoValue.stringValue(""));
        reply.setStatus(attempt(() -> {
            // JDBC's isValid asks this.
            session(request.getSessionHandle());
            reply.setInfoValue(ProductInfo.of(request.getInfoType()));
        }));
        return reply;
    }

    @Override
    public TSetClientInfoResp SetClientInfo(TSetClientInfoReq request) {
        return new TSetClientInfoResp(attempt(() -> session(request.getSessionHandle())));
    }

    @Override
    public TExecuteStatementResp ExecuteStatement(TExecuteStatementReq request) {
        TExecuteStatementResp reply = new TExecuteStatementResp();
        reply.setStatus(attempt(() -> {
            HiveSession session = session(request.getSessionHandle());
            HiveOperation operation = session.start(
                    request.getStatement(),
                    Objects.requireNonNullElse(request.getConfOverlay(), Map.of()),
                    Duration.ofSeconds(Math.max(0, Math.min(request.getQueryTimeout(), Integer.MAX_VALUE))));
            try {
                if (!request.isRunAsync()) {
                    operation.await(waiting);
                }
            } catch (RuntimeException e) {
                operation.close();
                throw e;
            }
            reply.setOperationHandle(session.keep(operation, TOperationType.EXECUTE_STATEMENT));
        }));
        return reply;
    }

    @Override
    public TGetOperationStatusResp GetOperationStatus(TGetOperationStatusReq request) {
        try {
            return operation(request.getOperationHandle()).status();
        } catch (RuntimeException e) {
            TGetOperationStatusResp reply = new TGetOperationStatusResp(Statuses.of(e));
            // JDBC's executeAsync asks until this is set, whatever the status.
            reply.setHasResultSet(true);
            return reply;
        }
    }

    @Override
    public TCancelOperationResp CancelOperation(TCancelOperationReq request) {
        return new TCancelOperationResp(
                attempt(() -> operation(request.getOperationHandle()).cancel()));
    }

    @Override
    public TCloseOperationResp CloseOperation(TCloseOperationReq request) {
        TOperationHandle handle = request.getOperationHandle();
        return new TCloseOperationResp(attempt(
                () -> handles.session(handle.getOperationId(), permission).close(handle)));
    }

    @Override
    public TGetQueryIdResp GetQueryId(TGetQueryIdReq request) throws TException {
        TStatus status = attempt(() -> operation(request.getOperationHandle()));
        if (status.isSetErrorMessage()) {
            throw new TApplicationException(status.getErrorMessage());
        }
        return new TGetQueryIdResp(
                HiveHandles.operationOf(request.getOperationHandle()).toString());
    }

    @Override
    public TGetResultSetMetadataResp GetResultSetMetadata(TGetResultSetMetadataReq request) {
        TGetResultSetMetadataResp reply = new TGetResultSetMetadataResp();
        reply.setStatus(attempt(() -> {
            List<WireColumn> columns = operation(request.getOperationHandle()).columns(waiting);
            reply.setSchema(new TTableSchema(IntStream.range(0, columns.size())
                    .mapToObj(index -> columns.get(index).describe(index + 1))
                    .toList()));
        }));
        return reply;
    }

    @Override
    public TFetchResultsResp FetchResults(TFetchResultsReq request) {
        TFetchResultsResp reply = new TFetchResultsResp();
        reply.setStatus(attempt(() -> {
            HiveOperation operation = operation(request.getOperationHandle());
            int mostRows = (int) (request.getMaxRows() < 1 ? MOST_ROWS : Math.min(request.getMaxRows(), MOST_ROWS));
            boolean fromStart = request.getOrientation() == TFetchOrientation.FETCH_FIRST;
            long position = operation.position();
            List<List<@Nullable Object>> rows = new ArrayList<>();
            if (request.getFetchType() == FETCH_LOG) {
                operation.log(mostRows, fromStart).forEach(line -> rows.add(Arrays.asList(line)));
                reply.setResults(page(LOG_COLUMNS, 0, rows));
            } else if (request.getOrientation() == TFetchOrientation.FETCH_NEXT || (fromStart && position == 0)) {
                rows.addAll(operation.fetch(mostRows, waiting));
                reply.setResults(page(operation.columns(waiting), position, rows));
            } else {
                throw new SkepException(ErrorCode.UNSUPPORTED_OPERATION, "a result can be read only once, and forward")
                        .withAdvice("Run the statement again.");
            }
            reply.setHasMoreRows(!rows.isEmpty());
        }));
        return reply;
    }

    private static TRowSet page(List<WireColumn> columns, long position, List<List<@Nullable Object>> rows) {
        TRowSet page = new TRowSet(position, List.of());
        page.setColumns(new ArrayList<>());
        for (int index = 0; index < columns.size(); index++) {
            List<@Nullable Object> values = new ArrayList<>(rows.size());
            for (List<@Nullable Object> row : rows) {
                values.add(row.get(index));
            }
            page.addToColumns(columns.get(index).page(values));
        }
        return page;
    }

    @Override
    HiveSession session(TSessionHandle handle) {
        return handles.session(handle.getSessionId(), permission);
    }

    private HiveOperation operation(TOperationHandle handle) {
        return handles.session(handle.getOperationId(), permission).operation(handle);
    }
}
