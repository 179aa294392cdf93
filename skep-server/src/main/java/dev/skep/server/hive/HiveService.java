package dev.skep.server.hive;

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
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.hive.service.rpc.thrift.TCLIService;
import org.apache.hive.service.rpc.thrift.TCancelDelegationTokenReq;
import org.apache.hive.service.rpc.thrift.TCancelDelegationTokenResp;
import org.apache.hive.service.rpc.thrift.TCancelOperationReq;
import org.apache.hive.service.rpc.thrift.TCancelOperationResp;
import org.apache.hive.service.rpc.thrift.TCloseOperationReq;
import org.apache.hive.service.rpc.thrift.TCloseOperationResp;
import org.apache.hive.service.rpc.thrift.TCloseSessionReq;
import org.apache.hive.service.rpc.thrift.TCloseSessionResp;
import org.apache.hive.service.rpc.thrift.TDownloadDataReq;
import org.apache.hive.service.rpc.thrift.TDownloadDataResp;
import org.apache.hive.service.rpc.thrift.TExecuteStatementReq;
import org.apache.hive.service.rpc.thrift.TExecuteStatementResp;
import org.apache.hive.service.rpc.thrift.TFetchOrientation;
import org.apache.hive.service.rpc.thrift.TFetchResultsReq;
import org.apache.hive.service.rpc.thrift.TFetchResultsResp;
import org.apache.hive.service.rpc.thrift.TGetCatalogsReq;
import org.apache.hive.service.rpc.thrift.TGetCatalogsResp;
import org.apache.hive.service.rpc.thrift.TGetColumnsReq;
import org.apache.hive.service.rpc.thrift.TGetColumnsResp;
import org.apache.hive.service.rpc.thrift.TGetCrossReferenceReq;
import org.apache.hive.service.rpc.thrift.TGetCrossReferenceResp;
import org.apache.hive.service.rpc.thrift.TGetDelegationTokenReq;
import org.apache.hive.service.rpc.thrift.TGetDelegationTokenResp;
import org.apache.hive.service.rpc.thrift.TGetFunctionsReq;
import org.apache.hive.service.rpc.thrift.TGetFunctionsResp;
import org.apache.hive.service.rpc.thrift.TGetInfoReq;
import org.apache.hive.service.rpc.thrift.TGetInfoResp;
import org.apache.hive.service.rpc.thrift.TGetInfoValue;
import org.apache.hive.service.rpc.thrift.TGetOperationStatusReq;
import org.apache.hive.service.rpc.thrift.TGetOperationStatusResp;
import org.apache.hive.service.rpc.thrift.TGetPrimaryKeysReq;
import org.apache.hive.service.rpc.thrift.TGetPrimaryKeysResp;
import org.apache.hive.service.rpc.thrift.TGetQueryIdReq;
import org.apache.hive.service.rpc.thrift.TGetQueryIdResp;
import org.apache.hive.service.rpc.thrift.TGetResultSetMetadataReq;
import org.apache.hive.service.rpc.thrift.TGetResultSetMetadataResp;
import org.apache.hive.service.rpc.thrift.TGetSchemasReq;
import org.apache.hive.service.rpc.thrift.TGetSchemasResp;
import org.apache.hive.service.rpc.thrift.TGetTableTypesReq;
import org.apache.hive.service.rpc.thrift.TGetTableTypesResp;
import org.apache.hive.service.rpc.thrift.TGetTablesReq;
import org.apache.hive.service.rpc.thrift.TGetTablesResp;
import org.apache.hive.service.rpc.thrift.TGetTypeInfoReq;
import org.apache.hive.service.rpc.thrift.TGetTypeInfoResp;
import org.apache.hive.service.rpc.thrift.TOpenSessionReq;
import org.apache.hive.service.rpc.thrift.TOpenSessionResp;
import org.apache.hive.service.rpc.thrift.TOperationHandle;
import org.apache.hive.service.rpc.thrift.TOperationType;
import org.apache.hive.service.rpc.thrift.TProtocolVersion;
import org.apache.hive.service.rpc.thrift.TRenewDelegationTokenReq;
import org.apache.hive.service.rpc.thrift.TRenewDelegationTokenResp;
import org.apache.hive.service.rpc.thrift.TRowSet;
import org.apache.hive.service.rpc.thrift.TSessionHandle;
import org.apache.hive.service.rpc.thrift.TSetClientInfoReq;
import org.apache.hive.service.rpc.thrift.TSetClientInfoResp;
import org.apache.hive.service.rpc.thrift.TStatus;
import org.apache.hive.service.rpc.thrift.TTableSchema;
import org.apache.hive.service.rpc.thrift.TUploadDataReq;
import org.apache.hive.service.rpc.thrift.TUploadDataResp;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/** The calls of one connection, for its one thread. The sessions that it has opened end with it. */
final class HiveService implements TCLIService.Iface, AutoCloseable {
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

    HiveService(HiveHandles handles, Permission permission, BooleanSupplier clientHasGone) {
        this.handles = handles;
        this.permission = permission;
        this.waiting = new Waiting(clientHasGone);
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
    public TGetTypeInfoResp GetTypeInfo(TGetTypeInfoReq request) {
        TGetTypeInfoResp reply = new TGetTypeInfoResp();
        reply.setStatus(ask(
                request.getSessionHandle(),
                TOperationType.GET_TYPE_INFO,
                session -> CatalogAnswers.types(),
                reply::setOperationHandle));
        return reply;
    }

    @Override
    public TGetCatalogsResp GetCatalogs(TGetCatalogsReq request) {
        TGetCatalogsResp reply = new TGetCatalogsResp();
        reply.setStatus(ask(
                request.getSessionHandle(),
                TOperationType.GET_CATALOGS,
                session -> CatalogAnswers.catalogs(),
                reply::setOperationHandle));
        return reply;
    }

    @Override
    public TGetTableTypesResp GetTableTypes(TGetTableTypesReq request) {
        TGetTableTypesResp reply = new TGetTableTypesResp();
        reply.setStatus(ask(
                request.getSessionHandle(),
                TOperationType.GET_TABLE_TYPES,
                session -> CatalogAnswers.tableTypes(),
                reply::setOperationHandle));
        return reply;
    }

    @Override
    public TGetSchemasResp GetSchemas(TGetSchemasReq request) {
        TGetSchemasResp reply = new TGetSchemasResp();
        reply.setStatus(ask(
                request.getSessionHandle(),
                TOperationType.GET_SCHEMAS,
                session -> catalogOf(session).schemas(request),
                reply::setOperationHandle));
        return reply;
    }

    @Override
    public TGetTablesResp GetTables(TGetTablesReq request) {
        TGetTablesResp reply = new TGetTablesResp();
        reply.setStatus(ask(
                request.getSessionHandle(),
                TOperationType.GET_TABLES,
                session -> catalogOf(session).tables(request),
                reply::setOperationHandle));
        return reply;
    }

    @Override
    public TGetColumnsResp GetColumns(TGetColumnsReq request) {
        TGetColumnsResp reply = new TGetColumnsResp();
        reply.setStatus(ask(
                request.getSessionHandle(),
                TOperationType.GET_COLUMNS,
                session -> catalogOf(session).columns(request),
                reply::setOperationHandle));
        return reply;
    }

    @Override
    public TGetFunctionsResp GetFunctions(TGetFunctionsReq request) {
        TGetFunctionsResp reply = new TGetFunctionsResp();
        reply.setStatus(ask(
                request.getSessionHandle(),
                TOperationType.GET_FUNCTIONS,
                session -> CatalogAnswers.functions(request, session.firstColumnOf("SHOW FUNCTIONS", waiting)),
                reply::setOperationHandle));
        return reply;
    }

    @Override
    public TGetPrimaryKeysResp GetPrimaryKeys(TGetPrimaryKeysReq request) {
        TGetPrimaryKeysResp reply = new TGetPrimaryKeysResp();
        reply.setStatus(ask(
                request.getSessionHandle(),
                TOperationType.UNKNOWN,
                session -> catalogOf(session).primaryKeys(request),
                reply::setOperationHandle));
        return reply;
    }

    @Override
    public TGetCrossReferenceResp GetCrossReference(TGetCrossReferenceReq request) {
        TGetCrossReferenceResp reply = new TGetCrossReferenceResp();
        reply.setStatus(ask(
                request.getSessionHandle(),
                TOperationType.UNKNOWN,
                session -> catalogOf(session).foreignKeys(request),
                reply::setOperationHandle));
        return reply;
    }

    @Override
    public TGetDelegationTokenResp GetDelegationToken(TGetDelegationTokenReq request) {
        return new TGetDelegationTokenResp(unsupported("delegation tokens"));
    }

    @Override
    public TCancelDelegationTokenResp CancelDelegationToken(TCancelDelegationTokenReq request) {
        return new TCancelDelegationTokenResp(unsupported("delegation tokens"));
    }

    @Override
    public TRenewDelegationTokenResp RenewDelegationToken(TRenewDelegationTokenReq request) {
        return new TRenewDelegationTokenResp(unsupported("delegation tokens"));
    }

    @Override
    public TUploadDataResp UploadData(TUploadDataReq request) throws TException {
        // The reply cannot be without the handle of an operation.
        throw new TApplicationException(TApplicationException.UNKNOWN_METHOD, "Skep does not support UploadData");
    }

    @Override
    public TDownloadDataResp DownloadData(TDownloadDataReq request) throws TException {
        // The reply cannot be without the handle of an operation.
        throw new TApplicationException(TApplicationException.UNKNOWN_METHOD, "Skep does not support DownloadData");
    }

    private HiveSession session(TSessionHandle handle) {
        return handles.session(handle.getSessionId(), permission);
    }

    private HiveOperation operation(TOperationHandle handle) {
        return handles.session(handle.getOperationId(), permission).operation(handle);
    }

    private static CatalogAnswers catalogOf(HiveSession session) {
        return new CatalogAnswers(session.metastore());
    }

    private TStatus ask(
            TSessionHandle handle,
            TOperationType type,
            Function<HiveSession, ReadyResult> question,
            Consumer<TOperationHandle> reply) {
        return attempt(() -> {
            HiveSession session = session(handle);
            session.requireRoom();
            reply.accept(session.keep(question.apply(session), type));
        });
    }

    private static TStatus unsupported(String what) {
        return Statuses.of(new SkepException(ErrorCode.UNSUPPORTED_OPERATION, what + " are not supported"));
    }

    private static TStatus attempt(Runnable call) {
        try {
            call.run();
            return Statuses.success();
        } catch (RuntimeException e) {
            return Statuses.of(e);
        }
    }
}
