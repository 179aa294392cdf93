package dev.skep.sql.result;

import com.fasterxml.jackson.annotation.JsonValue;

/** What a row of an updating result does, such as {@code +I}. Unlike a user's text, it is never escaped. */
public record Op(@JsonValue String symbol) {
    @Override
    public String toString() {
        return symbol;
    }
}
