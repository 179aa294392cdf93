package dev.skep.sql.error;

/** A place in the user's own text. Lines and columns count from 1; column 0 stands for the whole line. */
public record Location(String file, int line, int column, String lineText) {
    public Location wholeLine() {
        return new Location(file, line, 0, lineText);
    }

    @Override
    public String toString() {
        return file + ":" + line + (column > 0 ? ":" + column : "");
    }
}
