package dev.skep.server.hive;

import static dev.skep.server.hive.Statuses.attempt;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.hive.service.rpc.thrift.TCLIService;
import org.apache.hive.service.rpc.thrift.TCancelDelegationTokenReq;
import org.apache.hive.service.rpc.thrift.TCancelDelegationTokenResp;
import org.apache.hive.service.rpc.thrift.TDownloadDataReq;
import org.apache.hive.service.rpc.thrift.TDownloadDataResp;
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
import org.apache.hive.service.rpc.thrift.TGetPrimaryKeysReq;
import org.apache.hive.service.rpc.thrift.TGetPrimaryKeysResp;
import org.apache.hive.service.rpc.thrift.TGetSchemasReq;
import org.apache.hive.service.rpc.thrift.TGetSchemasResp;
import org.apache.hive.service.rpc.thrift.TGetTableTypesReq;
import org.apache.hive.service.rpc.thrift.TGetTableTypesResp;
import org.apache.hive.service.rpc.thrift.TGetTablesReq;
import org.apache.hive.service.rpc.thrift.TGetTablesResp;
import org.apache.hive.service.rpc.thrift.TGetTypeInfoReq;
import org.apache.hive.service.rpc.thrift.TGetTypeInfoResp;
import org.apache.hive.service.rpc.thrift.TOperationHandle;
import org.apache.hive.service.rpc.thrift.TOperationType;
import org.apache.hive.service.rpc.thrift.TRenewDelegationTokenReq;
import org.apache.hive.service.rpc.thrift.TRenewDelegationTokenResp;
import org.apache.hive.service.rpc.thrift.TSessionHandle;
import org.apache.hive.service.rpc.thrift.TStatus;
import org.apache.hive.service.rpc.thrift.TUploadDataReq;
import org.apache.hive.service.rpc.thrift.TUploadDataResp;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;

/** The part of the protocol that runs no statement of the client's: questions about the catalog, and calls that are refused. */
abstract class MetadataCalls implements TCLIService.Iface {
    private final Waiting waiting;

    MetadataCalls(Waiting waiting) {
        this.waiting = waiting;
    }

    /** Fails unless the caller may use it. */
    abstract HiveSession session(TSessionHandle handle);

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
}
