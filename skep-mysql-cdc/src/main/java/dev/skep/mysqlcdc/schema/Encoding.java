package dev.skep.mysqlcdc.schema;

/** A character set and a collation. An empty part has not been stated. */
public record Encoding(String charset, String collation) {
    public static final Encoding UNSTATED = new Encoding("", "");

    public Encoding {
        collation = Charsets.normalize(collation);
        charset = charset.isEmpty() ? collation.replaceFirst("_.*", "") : Charsets.normalize(charset);
    }

    Encoding orElse(Encoding inherited) {
        return charset.isEmpty() ? inherited : this;
    }

    /** Passes a {@code CHARACTER SET} or {@code COLLATE} clause if one comes next, and returns this with it. */
    Encoding read(DdlTokens tokens) {
        if (tokens.accept("CHARSET") || tokens.accept("CHARACTER", "SET") || tokens.accept("CHAR", "SET")) {
            tokens.accept("=");
            return new Encoding(tokens.lowerCase(), collation);
        }
        if (tokens.accept("COLLATE")) {
            tokens.accept("=");
            return new Encoding(charset, tokens.accept("DEFAULT") ? "" : tokens.lowerCase());
        }
        return this;
    }

    static boolean comesNext(DdlTokens tokens) {
        return tokens.startsWithAny("CHARSET", "COLLATE")
                || tokens.startsWith("CHARACTER", "SET")
                || tokens.startsWith("CHAR", "SET");
    }

    String sql() {
        return (charset.isEmpty() ? "" : " CHARACTER SET " + charset)
                + (collation.isEmpty() ? "" : " COLLATE " + collation);
    }
}
