package dev.skep.server.gateway.compat;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.server.session.ClientOperation;
import dev.skep.sql.result.Cells;
import dev.skep.sql.result.ResultHeader;
import dev.skep.sql.result.compat.Values;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.UUID;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.runtime.rest.messages.EmptyResponseBody;
import org.apache.flink.runtime.rest.messages.ErrorResponseBody;
import org.apache.flink.runtime.rest.messages.ResponseBody;
import org.apache.flink.runtime.rest.util.RestConstants;
import org.apache.flink.runtime.rest.util.RestMapperUtils;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.core.JsonProcessingException;
import org.apache.flink.table.api.ResultKind;
import org.apache.flink.table.gateway.api.operation.OperationStatus;
import org.apache.flink.table.gateway.api.results.ResultSet;
import org.apache.flink.table.gateway.api.results.ResultSetImpl;
import org.apache.flink.table.gateway.rest.handler.util.GetInfoHandler;
import org.apache.flink.table.gateway.rest.header.statement.FetchResultsHeaders;
import org.apache.flink.table.gateway.rest.message.operation.OperationStatusResponseBody;
import org.apache.flink.table.gateway.rest.message.session.GetSessionConfigResponseBody;
import org.apache.flink.table.gateway.rest.message.session.OpenSessionResponseBody;
import org.apache.flink.table.gateway.rest.message.statement.CompleteStatementResponseBody;
import org.apache.flink.table.gateway.rest.message.statement.ExecuteStatementResponseBody;
import org.apache.flink.table.gateway.rest.message.statement.FetchResultResponseBodyImpl;
import org.apache.flink.table.gateway.rest.message.statement.NotReadyFetchResultResponse;
import org.apache.flink.table.gateway.rest.message.util.GetApiVersionResponseBody;
import org.apache.flink.table.gateway.rest.message.util.GetInfoResponseBody;
import org.apache.flink.table.gateway.rest.serde.ResultInfo;
import org.apache.flink.table.gateway.rest.util.RowDataLocalTimeZoneConverter;
import org.apache.flink.table.gateway.rest.util.RowFormat;
import org.apache.flink.table.gateway.rest.util.SqlGatewayRestAPIVersion;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** Writes the bodies of responses, in one version of the protocol. */
public final class GatewayResponses {
    public static final String CONTENT_TYPE = RestConstants.REST_CONTENT_TYPE;

    /** What a request for rows asks for. */
    public record Fetch(UUID session, UUID operation, long page, boolean plainText) {
        private RowFormat format() {
            return plainText ? RowFormat.PLAIN_TEXT : RowFormat.JSON;
        }
    }

    private final SqlGatewayRestAPIVersion version;

    private GatewayResponses(SqlGatewayRestAPIVersion version) {
        this.version = version;
    }

    /** Each version by the beginning of its paths, such as {@code /v2}. A path without one is of the newest. */
    public static Map<String, GatewayResponses> byPrefix() {
        Map<String, GatewayResponses> all = new LinkedHashMap<>();
        all.put("", new GatewayResponses(SqlGatewayRestAPIVersion.getDefaultVersion()));
        SqlGatewayRestAPIVersion.getStableVersions()
                .forEach(version -> all.put("/" + version.getURLVersionPrefix(), new GatewayResponses(version)));
        return all;
    }

    public static byte[] error(String why) {
        return write(new ErrorResponseBody(why));
    }

    /** Names Flink, whose release is what a client goes by. */
    public byte[] info() {
        return write(new GetInfoResponseBody(GetInfoHandler.PRODUCT_NAME, EnvironmentInformation.getVersion()));
    }

    public byte[] versions() {
        return write(new GetApiVersionResponseBody(SqlGatewayRestAPIVersion.getStableVersions().stream()
                .map(Enum::name)
                .toList()));
    }

    public byte[] nothing() {
        return write(EmptyResponseBody.getInstance());
    }

    public byte[] session(UUID handle) {
        return write(new OpenSessionResponseBody(handle.toString()));
    }

    public byte[] settings(Map<String, String> settings) {
        return write(new GetSessionConfigResponseBody(settings));
    }

    public byte[] candidates(List<String> words) {
        return write(new CompleteStatementResponseBody(words));
    }

    public byte[] operation(UUID handle) {
        return write(new ExecuteStatementResponseBody(handle.toString()));
    }

    public byte[] status(ClientOperation.State state) {
        return status(
                switch (state) {
                    case RUNNING -> OperationStatus.RUNNING;
                    case FINISHED -> OperationStatus.FINISHED;
                    case CANCELLED -> OperationStatus.CANCELED;
                    case FAILED -> OperationStatus.ERROR;
                });
    }

    /** The same for a session and for a statement. */
    public byte[] closed() {
        return status(OperationStatus.CLOSED);
    }

    private static byte[] status(OperationStatus status) {
        return write(new OperationStatusResponseBody(status.name()));
    }

    public byte[] notReady(Fetch fetch) {
        return write(new NotReadyFetchResultResponse(address(fetch, fetch.page())));
    }

    public byte[] page(Fetch fetch, ResultPage page) {
        ResultHeader header = page.header();
        List<LogicalType> types = header.schema().getColumnDataTypes().stream()
                .map(DataType::getLogicalType)
                .toList();
        Values values = new Values(header.zone());
        Long next = page.end() ? null : fetch.page() + 1;
        ResultSet rows = new ResultSetImpl(
                page.end() ? ResultSet.ResultType.EOS : ResultSet.ResultType.PAYLOAD,
                next,
                header.schema(),
                page.rows(),
                row -> values.of(row, types).stream().map(Cells::plain).toArray(String[]::new),
                page.kind() == ResultPage.Kind.QUERY,
                header.job().orElse(null),
                page.kind() == ResultPage.Kind.DONE ? ResultKind.SUCCESS : ResultKind.SUCCESS_WITH_CONTENT);
        try {
            return write(new FetchResultResponseBodyImpl(
                    rows.getResultType(),
                    rows.isQueryResult(),
                    rows.getJobID(),
                    rows.getResultKind(),
                    ResultInfo.createResultInfo(
                            rows,
                            fetch.format(),
                            new RowDataLocalTimeZoneConverter(types, TimeZone.getTimeZone(header.zone()))),
                    address(fetch, next)));
        } catch (UncheckedIOException e) {
            throw new SkepException(
                            ErrorCode.UNSUPPORTED_TYPE,
                            e,
                            "the result cannot be written as " + fetch.format(),
                            ExceptionUtils.getRootCauseMessage(e))
                    .withAdvice("Cast the column to STRING" + (fetch.plainText() ? "." : ", or ask for PLAIN_TEXT."));
        }
    }

    private @Nullable String address(Fetch fetch, @Nullable Long page) {
        return FetchResultsHeaders.buildNextUri(
                version, fetch.session().toString(), fetch.operation().toString(), page, fetch.format());
    }

    private static byte[] write(ResponseBody body) {
        try {
            return RestMapperUtils.getStrictObjectMapper().writeValueAsBytes(body);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
