package dev.skep.server.gateway.compat;

import dev.skep.sql.result.ResultHeader;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.JobID;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;

/**
 * A part of a result. In the gateway's protocol every statement has one.
 *
 * @param end whether this page, which has no rows, says that no more will come
 */
public record ResultPage(Kind kind, ResultHeader header, List<RowData> rows, boolean end) {
    /** That of a statement which has neither rows nor a job. */
    public static final ResultPage OK = oneValue(Kind.DONE, "result", "OK", Optional.empty());

    /** How a client shows the result. */
    public enum Kind {
        QUERY,
        LISTING,
        DONE
    }

    public static ResultPage of(ResultHeader header, List<RowData> rows) {
        return new ResultPage(header.job().isPresent() ? Kind.QUERY : Kind.LISTING, header, rows, false);
    }

    /** That of a statement which writes. */
    public static ResultPage ofJob(String id) {
        return oneValue(Kind.LISTING, "job id", id, Optional.of(JobID.fromHexString(id)));
    }

    private static ResultPage oneValue(Kind kind, String column, String value, Optional<JobID> job) {
        ResolvedSchema schema = ResolvedSchema.of(Column.physical(column, DataTypes.STRING()));
        return new ResultPage(
                kind,
                new ResultHeader(schema, false, false, ZoneOffset.UTC, job),
                List.of(GenericRowData.of(StringData.fromString(value))),
                false);
    }

    /** The last page of the same result. */
    public ResultPage asEnd() {
        return new ResultPage(kind, header, List.of(), true);
    }
}
