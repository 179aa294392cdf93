package dev.skep.bench.answers;

import java.util.List;
import java.util.regex.Pattern;

/** The databases that the cases read. A script of HiveQL fills each. */
enum SampleDatabase {
    WAREHOUSE("wh", "warehouse.sql"),
    EDGES("edges", "edges.sql"),
    SMALL("small", "small.sql");

    /** The rows of {@code edges.edge} have the ids from 0 to one less than this. */
    static final int EDGE_ROWS = 60;

    private static final Pattern TABLE = Pattern.compile("CREATE (?:EXTERNAL )?TABLE (\\w+)");

    private final String sqlName;
    private final String file;

    SampleDatabase(String sqlName, String file) {
        this.sqlName = sqlName;
        this.file = file;
    }

    String sqlName() {
        return sqlName;
    }

    String script() {
        return Answers.resource(file);
    }

    List<String> tables() {
        return TABLE.matcher(script()).results().map(match -> match.group(1)).toList();
    }
}
