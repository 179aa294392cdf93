package dev.skep.ingest.dirty;

import java.io.IOException;
import org.apache.flink.table.types.logical.LogicalType;

/** Why a record cannot be a row. The message is the whole reason. */
public final class BadRecordException extends IOException {
    private static final long serialVersionUID = 1L;

    public BadRecordException(String reason) {
        super(reason);
    }

    public static BadRecordException of(String column, LogicalType type, String problem) {
        return new BadRecordException("%s is %s, and %s".formatted(column, type.asSummaryString(), problem));
    }

    /** A whole input may be dirty, and the trace would be most of the cost. */
    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }
}
