package dev.skep.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skep.jobs.Secrets;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;

/** Passes text on with the {@link Secrets} masked. It waits for the end of each line, since a write can end within one. */
public final class SecretMaskingStream extends OutputStream {
    private final OutputStream out;
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();

    private SecretMaskingStream(OutputStream out) {
        this.out = out;
    }

    public static PrintStream around(OutputStream out) {
        return new PrintStream(new SecretMaskingStream(out), false, UTF_8);
    }

    @Override
    public void write(int next) throws IOException {
        write(new byte[] {(byte) next}, 0, 1);
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
        int end = offset + length;
        while (end > offset && bytes[end - 1] != '\n') {
            end--;
        }
        if (end > offset) {
            line.write(bytes, offset, end - offset);
            String lines = line.toString(UTF_8);
            line.reset();
            out.write(Secrets.hide(lines).getBytes(UTF_8));
            out.flush();
        }
        line.write(bytes, end, offset + length - end);
    }
}
