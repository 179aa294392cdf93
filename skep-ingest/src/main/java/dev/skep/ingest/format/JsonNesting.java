package dev.skep.ingest.format;

/** Follows the brackets of JSON text to find where a value ends. It checks nothing: the parser does that later. */
final class JsonNesting {
    private int depth;
    private boolean inString;
    private boolean escaped;

    void add(int c) {
        if (escaped) {
            escaped = false;
        } else if (inString) {
            escaped = c == '\\';
            // A quote that is never closed ends with its line.
            inString = c != '"' && c != '\n' && c != '\r';
        } else if (c == '"') {
            inString = true;
        } else if (c == '{' || c == '[') {
            depth++;
        } else if (c == '}' || c == ']') {
            depth--;
        }
    }

    /** Adds a whole line, and returns whether a value is open after it. */
    boolean isOpenAfter(byte[] line) {
        for (byte c : line) {
            add(c);
        }
        add('\n');
        return isOpen();
    }

    boolean isOpen() {
        return depth > 0 || inString;
    }
}
