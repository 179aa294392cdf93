package dev.skep.sql.script;

import dev.skep.hiveql.HiveQlException;
import dev.skep.hiveql.ParsedStatement;
import dev.skep.sql.error.Location;
import dev.skep.sql.error.StatementException;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;

/** Text pieced together from a source, which can tell where each of its characters came from. */
final class MappedText {
    private record Piece(int origin, boolean copied) {}

    private final SourceText source;
    private final StringBuilder text = new StringBuilder();
    private final NavigableMap<Integer, Piece> pieces = new TreeMap<>();

    MappedText(SourceText source) {
        this.source = source;
    }

    /** Appends a range of the source. */
    void copy(int from, int to) {
        pieces.put(text.length(), new Piece(from, true));
        text.append(source.text(), from, to);
    }

    /** Appends text that stands for what the source has at an offset. */
    void insert(String replacement, int origin) {
        pieces.put(text.length(), new Piece(origin, false));
        text.append(replacement);
    }

    void append(MappedText other) {
        other.pieces.forEach((offset, piece) -> pieces.put(text.length() + offset, piece));
        text.append(other.text);
    }

    String text() {
        return text.toString();
    }

    Location locate(int line, int column) {
        return source.locate(originOf(SourceText.offsetOf(text(), line, column)));
    }

    /** The offset in the source that an offset in this text came from. */
    int originOf(int offset) {
        Map.Entry<Integer, Piece> entry = pieces.floorEntry(offset);
        Piece piece = entry.getValue();
        return piece.origin() + (piece.copied() ? offset - entry.getKey() : 0);
    }

    /** A mistake in the text is reported at its place in the source. */
    ParsedStatement parse(Function<String, ParsedStatement> parser) {
        try {
            return parser.apply(text());
        } catch (HiveQlException e) {
            throw new StatementException(locate(e.line(), e.column()), e);
        }
    }

    Location start() {
        return locate(1, 1).wholeLine();
    }
}
