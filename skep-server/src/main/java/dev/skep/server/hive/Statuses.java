package dev.skep.server.hive;

import dev.skep.core.ErrorCode;
import dev.skep.sql.error.Diagnosis;
import dev.skep.sql.error.ErrorReport;
import org.apache.hive.service.rpc.thrift.TStatus;
import org.apache.hive.service.rpc.thrift.TStatusCode;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The status with which every reply begins. */
final class Statuses {
    private static final Logger LOG = LoggerFactory.getLogger(Statuses.class);

    /** Hive's own number for it. Its others do not match Skep's codes one to one. */
    private static final int TABLE_NOT_FOUND = 10_001;

    private Statuses() {}

    static TStatus success() {
        return new TStatus(TStatusCode.SUCCESS_STATUS);
    }

    /** Makes a call, and tells how it has ended. */
    static TStatus attempt(Runnable call) {
        try {
            call.run();
            return success();
        } catch (RuntimeException e) {
            return of(e);
        }
    }

    /** The message is the one that the command would print. */
    static TStatus of(Throwable failure) {
        Diagnosis diagnosis = Diagnosis.of(failure);
        String message = ErrorReport.of(failure, false);
        if (diagnosis.fault() == ErrorCode.Fault.SKEP) {
            message += "\n  The server's log has the trace too.";
            LOG.warn("A client's request has failed: {}", ErrorReport.of(failure, true));
        }
        TStatus status = new TStatus(TStatusCode.ERROR_STATUS);
        status.setErrorMessage(message);
        status.setSqlState(sqlStateOf(diagnosis.code()));
        status.setErrorCode(diagnosis.code() == ErrorCode.TABLE_NOT_FOUND ? TABLE_NOT_FOUND : 1);
        return status;
    }

    /** Pools drop a connection after a state of the class 08, so only a session that is gone has one. */
    private static String sqlStateOf(ErrorCode code) {
        return switch (code) {
            case SESSION_NOT_FOUND -> "08003";
            case UNSUPPORTED_OPERATION, UNSUPPORTED_TABLE, UNSUPPORTED_TYPE -> "0A000";
            case AMBIGUOUS_MERGE -> "21000";
            case VALUE_DOES_NOT_FIT, DIRTY_RECORD -> "22000";
            case DUPLICATE_KEY -> "23000";
            case ACCESS_DENIED -> "28000";
            case WRITE_CONFLICT, OVERWRITE_CONFLICT -> "40001";
            case INVALID_SQL, UNSET_VARIABLE, INVALID_OPTION -> "42000";
            case TABLE_NOT_FOUND -> "42S02";
            case LIMIT_EXCEEDED -> "54000";
            case OUT_OF_MEMORY -> "HY001";
            case INTERRUPTED -> "HY008";
            default -> "HY000";
        };
    }
}
