package dev.skep.sql.result;

import dev.skep.hiveql.tree.Type;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.JobID;
import org.apache.flink.table.catalog.ResolvedSchema;

/**
 * What is known of a result before its rows.
 *
 * @param updating whether later rows can take back earlier ones
 * @param streaming whether the rows come from a job in streaming mode, which need not end
 * @param zone the session's, in which values of TIMESTAMP_LTZ are shown
 * @param job that of a query. A listing such as SHOW TABLES has none.
 * @param hiveTypes those of the columns of a query in HiveQL, which say more than the schema. Otherwise none.
 */
public record ResultHeader(
        ResolvedSchema schema,
        boolean updating,
        boolean streaming,
        ZoneId zone,
        Optional<JobID> job,
        List<Type> hiveTypes) {
    public ResultHeader(ResolvedSchema schema, boolean updating, boolean streaming, ZoneId zone, Optional<JobID> job) {
        this(schema, updating, streaming, zone, job, List.of());
    }

    public ResultHeader withHiveTypes(List<Type> types) {
        return new ResultHeader(schema, updating, streaming, zone, job, types);
    }
}
