package dev.skep.ingest.format;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** A file's bytes, with a look ahead as far as the end of a line. */
final class FileBytes {
    static final int END = -1;
    private static final int READ_SIZE = 16 << 10;

    private final InputStream in;
    private byte[] buffer = new byte[2 * READ_SIZE];
    private int position;
    private int limit;
    private long dropped;

    FileBytes(InputStream in) {
        this.in = in;
    }

    /** The number of bytes taken so far. */
    long offset() {
        return dropped + position;
    }

    int peek(int ahead) throws IOException {
        while (position + ahead >= limit) {
            if (!readMore()) {
                return END;
            }
        }
        return buffer[position + ahead] & 0xFF;
    }

    /** The number of bytes before the next line break, or {@code most} if there are at least so many. */
    int lineLength(int most) throws IOException {
        int length = 0;
        while (length < most && peek(length) != END) {
            int next = position + length;
            while (next < limit && buffer[next] != '\n' && buffer[next] != '\r') {
                next++;
            }
            length = next - position;
            if (next < limit) {
                break;
            }
        }
        return Math.min(length, most);
    }

    /** Copies bytes that have been looked at. */
    byte[] copy(int length) {
        return Arrays.copyOfRange(buffer, position, position + length);
    }

    void skip(int length) {
        position += length;
    }

    /** Takes the line break that comes next, and returns it. Empty if there is none. */
    String lineBreak() throws IOException {
        String ending = peek(0) == '\n' ? "\n" : peek(0) != '\r' ? "" : peek(1) == '\n' ? "\r\n" : "\r";
        skip(ending.length());
        return ending;
    }

    private boolean readMore() throws IOException {
        if (limit + READ_SIZE > buffer.length) {
            int kept = limit - position;
            byte[] target = 2 * kept + READ_SIZE > buffer.length ? new byte[2 * kept + READ_SIZE] : buffer;
            System.arraycopy(buffer, position, target, 0, kept);
            buffer = target;
            dropped += position;
            position = 0;
            limit = kept;
        }
        int count = in.readNBytes(buffer, limit, READ_SIZE);
        limit += count;
        return count > 0;
    }
}
