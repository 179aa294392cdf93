package dev.skep.sql.error;

/** A failure, with the place in the user's text that led to it. */
public final class StatementException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final Location location;

    public StatementException(Location location, Throwable cause) {
        super("In " + location, cause);
        this.location = location;
    }

    public Location location() {
        return location;
    }
}
