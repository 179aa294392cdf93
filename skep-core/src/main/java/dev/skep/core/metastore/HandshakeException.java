package dev.skep.core.metastore;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;

/** A connection to the metastore's address has failed before its first call. The doctor looks further by the stage. */
public final class HandshakeException extends SkepException {
    private static final long serialVersionUID = 1L;

    /** What has failed. */
    public enum Stage {
        TLS,
        /** The server has accepted the connection, and has not answered as a metastore. */
        GREETING
    }

    private final Stage stage;

    HandshakeException(Stage stage, ErrorCode code, Throwable cause, String summary, String... details) {
        super(code, cause, summary, details);
        this.stage = stage;
    }

    public Stage stage() {
        return stage;
    }
}
