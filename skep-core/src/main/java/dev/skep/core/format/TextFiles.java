package dev.skep.core.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.storage.Storage;
import dev.skep.core.table.FileEncoding;
import dev.skep.core.table.HiveTable;
import dev.skep.core.table.TextCodecs;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.LineRecordReader;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** Files of lines. Hadoop's own reader finds the lines, as it does for Hive. */
final class TextFiles implements RowFiles {
    private final Storage storage;
    private final HiveTable table;
    private final FileEncoding encoding;
    private final LineSyntax syntax;
    private final TypeDescription type;
    private final Configuration configuration;
    private final Optional<byte[]> delimiter;

    TextFiles(Storage storage, HiveTable table, FileEncoding encoding, LineSyntax syntax) {
        this.storage = storage;
        this.table = table;
        this.encoding = encoding;
        this.syntax = syntax;
        this.type = encoding.row();
        this.configuration = TextCodecs.installedIn(storage.configuration());
        this.delimiter = encoding.get("textinputformat.record.delimiter").map(text -> text.getBytes(UTF_8));
    }

    private LineRecordReader lines(Path file, long offset, long length) throws IOException {
        return new LineRecordReader(
                configuration, new FileSplit(file, offset, length, new String[0]), delimiter.orElse(null));
    }

    @Override
    public RowReader read(Path file, long offset, long length, Set<Integer> columns) throws IOException {
        int header = offset == 0 ? encoding.count(FileEncoding.HEADER_LINES) : 0;
        int footer = encoding.count(FileEncoding.FOOTER_LINES);
        LineRecordReader lines = lines(file, offset, length);
        return new RowReader() {
            private final LongWritable position = new LongWritable();
            private final Deque<Text> ahead = new ArrayDeque<>();
            private long count;

            @Override
            public @Nullable List<@Nullable Object> next() throws IOException {
                for (Text line = new Text(); lines.next(position, line); line = new Text()) {
                    if (++count > header) {
                        ahead.add(line);
                    }
                    if (ahead.size() > footer) {
                        List<@Nullable Object> row = parse(ahead.remove());
                        if (row != null) {
                            return row;
                        }
                    }
                }
                return null;
            }

            private @Nullable List<@Nullable Object> parse(Text line) throws IOException {
                try {
                    return readBack(line.getBytes(), line.getLength(), columns);
                } catch (IOException | IllegalArgumentException e) {
                    String place = offset == 0 ? "Line " + (count - footer) : "The line at byte " + position;
                    throw new IOException(
                            "%s, '%.80s': %s"
                                    .formatted(
                                            place,
                                            line,
                                            String.valueOf(e.getMessage())
                                                    .lines()
                                                    .findFirst()
                                                    .orElse("")),
                            e);
                }
            }

            @Override
            public void close() throws IOException {
                lines.close();
            }
        };
    }

    private @Nullable List<@Nullable Object> readBack(byte[] bytes, int length, Set<Integer> columns)
            throws IOException {
        if (syntax.charset().equals(UTF_8)) {
            return syntax.parse(bytes, length, columns);
        }
        byte[] recoded = new String(bytes, 0, length, syntax.charset()).getBytes(UTF_8);
        return syntax.parse(recoded, recoded.length, columns);
    }

    private byte[] inCharset(byte[] line) {
        return syntax.charset().equals(UTF_8) ? line : new String(line, UTF_8).getBytes(syntax.charset());
    }

    @Override
    public RowWriter stage(Path file) throws IOException {
        Set<Integer> all = IntStream.range(0, type.getChildren().size()).boxed().collect(Collectors.toSet());
        OutputStream out = new BufferedOutputStream(storage.of(file).create(file, false));
        return new RowWriter() {
            @Override
            public void write(List<@Nullable Object> row) throws IOException {
                byte[] line = inCharset(syntax.print(row));
                requireSameWhenRead(row, line, all);
                writeLine(out, line);
            }

            @Override
            public void close() throws IOException {
                out.close();
            }
        };
    }

    /** Text has many ways to change a value, and reading the line back finds them all. */
    private void requireSameWhenRead(List<@Nullable Object> row, byte[] line, Set<Integer> all) {
        String bytes = new String(line, StandardCharsets.ISO_8859_1);
        if (delimiter
                .map(mark -> new String(mark, StandardCharsets.ISO_8859_1))
                .map(mark -> (bytes + mark).indexOf(mark) < line.length)
                .orElseGet(() -> bytes.indexOf('\n') >= 0 || bytes.indexOf('\r') >= 0)) {
            throw misfit("a row holds a line break, which would make it two rows", row);
        }
        List<@Nullable Object> read;
        try {
            read = Objects.requireNonNull(readBack(line, line.length, all));
        } catch (IOException | IllegalArgumentException e) {
            throw misfit("Hive could not read a row back (" + e.getMessage() + ")", row);
        }
        for (int i = 0; i < row.size(); i++) {
            if (!ReaderValues.same(row.get(i), read.get(i), syntax.mergesEmptyAndNull())) {
                throw misfit(
                        "the column %s would read back as %.60s"
                                .formatted(type.getFieldNames().get(i), ReaderValues.show(read.get(i))),
                        row);
            }
        }
    }

    private SkepException misfit(String problem, List<@Nullable Object> row) {
        return new SkepException(
                        ErrorCode.VALUE_DOES_NOT_FIT,
                        "cannot write to %s: %s".formatted(table.name(), problem),
                        "The row is %.200s.".formatted(ReaderValues.show(row)))
                .withAdvice(syntax.advice());
    }

    private void writeLine(OutputStream out, byte[] line) throws IOException {
        out.write(line);
        out.write(delimiter.orElse(new byte[] {'\n'}));
    }

    /** Adds the lines that readers skip, which would otherwise be rows. */
    @Override
    public void join(List<Path> staged, Path target) throws IOException {
        Optional<CompressionCodec> codec = codec();
        try (OutputStream file = storage.of(target).create(target, false);
                OutputStream out = codec.isPresent() ? codec.get().createOutputStream(file) : file) {
            for (int i = 0; i < encoding.count(FileEncoding.HEADER_LINES); i++) {
                writeLine(out, inCharset(syntax.header(type.getFieldNames())));
            }
            for (Path path : staged) {
                try (InputStream in = storage.of(path).open(path)) {
                    in.transferTo(out);
                }
            }
            for (int i = 0; i < encoding.count(FileEncoding.FOOTER_LINES); i++) {
                writeLine(out, inCharset("end".getBytes(UTF_8)));
            }
        }
    }

    private Optional<CompressionCodec> codec() {
        if (!configuration.getBoolean("hive.exec.compress.output", false)) {
            return Optional.empty();
        }
        String key = "mapreduce.output.fileoutputformat.compress.codec";
        String name = configuration.getTrimmed(key, "DefaultCodec");
        String bare = name.substring(name.lastIndexOf('.') + 1).replace("ZStandard", "Zstd");
        return Optional.of(Optional.ofNullable(new CompressionCodecFactory(configuration).getCodecByName(bare))
                .orElseThrow(() -> new SkepException(
                        ErrorCode.UNSUPPORTED_COMPRESSION,
                        "%s names %s, which Skep does not have".formatted(key, name))));
    }

    @Override
    public String ending() {
        return codec().map(CompressionCodec::getDefaultExtension).orElse("");
    }

    @Override
    public void requireWritable() {
        codec();
        if (!Arrays.equals("a\n".getBytes(syntax.charset()), "a\n".getBytes(UTF_8))) {
            throw new SkepException(
                    ErrorCode.UNSUPPORTED_TABLE,
                    "cannot write to %s in %s".formatted(table.name(), syntax.charset()),
                    "Hive looks for line breaks as single bytes.");
        }
    }

    @Override
    public long estimateRows(Path file, long length) throws IOException {
        long lines = LineCount.of(
                (offset, bytes) -> lines(file, offset, bytes),
                length,
                new CompressionCodecFactory(configuration).getCodec(file) != null);
        return Math.max(
                0, lines - encoding.count(FileEncoding.HEADER_LINES) - encoding.count(FileEncoding.FOOTER_LINES));
    }
}
