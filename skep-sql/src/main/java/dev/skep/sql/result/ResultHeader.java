package dev.skep.sql.result;

import java.time.ZoneId;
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
 */
public record ResultHeader(
        ResolvedSchema schema, boolean updating, boolean streaming, ZoneId zone, Optional<JobID> job) {}
