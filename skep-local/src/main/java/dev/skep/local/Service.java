package dev.skep.local;

import java.util.Locale;

/** The embedded services. Each is one process for each home. */
public enum Service {
    METASTORE("the metastore", "thrift://"),
    KAFKA("Kafka", ""),
    FLINK("Flink", "http://"),
    /** Starts only on request. */
    HIVESERVER2("HiveServer2", "jdbc:hive2://");

    static final String HOST = "127.0.0.1";

    private final String title;
    private final String scheme;

    Service(String title, String scheme) {
        this.title = title;
        this.scheme = scheme;
    }

    /** The name in the middle of a sentence. */
    String title() {
        return title;
    }

    /** The name in a path. */
    String fileName() {
        return name().toLowerCase(Locale.ROOT);
    }

    String address(int port) {
        return scheme + HOST + ":" + port;
    }
}
