package dev.skep.sql.script;

import dev.skep.sql.error.Location;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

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
        int offset = SourceText.offsetOf(text(), line, column);
        Map.Entry<Integer, Piece> entry = pieces.floorEntry(offset);
        Piece piece = entry.getValue();
        return source.locate(piece.origin() + (piece.copied() ? offset - entry.getKey() : 0));
    }

    Location start() {
        return locate(1, 1).wholeLine();
    }
}
