package dev.skep.server.hive;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import org.apache.hive.service.rpc.thrift.TGetInfoType;
import org.apache.hive.service.rpc.thrift.TGetInfoValue;

/** What the server says of itself. Tools choose their dialect by the product's name and version, so those are Hive's. */
final class ProductInfo {
    private static final int LONGEST_NAME = 128;

    /** Reserved words of either dialect that ODBC does not know, and that an editor should mark. */
    private static final String KEYWORDS = "ANALYZE,ARRAY,BIGINT,BINARY,BOOLEAN,BUCKETS,CALL,CLUSTER,CLUSTERED,CUBE,"
            + "DATABASE,DATABASES,DISTRIBUTE,EXPLAIN,EXTENDED,FOLLOWING,FORMATTED,FRESHNESS,FUNCTION,GROUPING,IF,"
            + "LATERAL,LIMIT,LOAD,MAP,MATCHED,MATERIALIZED,MERGE,MSCK,OVER,OVERWRITE,PARTITION,PARTITIONED,PARTITIONS,"
            + "PRECEDING,RANGE,REFRESH,REGEXP,RLIKE,ROLLUP,ROW,SEMI,SHOW,SORT,STORED,STRING,STRUCT,TABLES,"
            + "TBLPROPERTIES,TINYINT,TRUNCATE,UNBOUNDED,USE,WATERMARK,WINDOW";

    private ProductInfo() {}

    static TGetInfoValue of(TGetInfoType question) {
        return switch (question) {
            case CLI_SERVER_NAME -> TGetInfoValue.stringValue("Skep");
            case CLI_DBMS_NAME -> TGetInfoValue.stringValue("Apache Hive");
            case CLI_DBMS_VER -> TGetInfoValue.stringValue("4.0.1");
            case CLI_ODBC_KEYWORDS -> TGetInfoValue.stringValue(KEYWORDS);
            case CLI_MAX_COLUMN_NAME_LEN, CLI_MAX_SCHEMA_NAME_LEN, CLI_MAX_TABLE_NAME_LEN ->
                TGetInfoValue.lenValue(LONGEST_NAME);
            default -> throw new SkepException(ErrorCode.UNSUPPORTED_OPERATION, "the server does not tell " + question);
        };
    }
}
