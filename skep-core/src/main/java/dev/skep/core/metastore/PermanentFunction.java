package dev.skep.core.metastore;

import java.util.List;

/** A function that the metastore keeps. */
public record PermanentFunction(String database, String name, String className, List<Resource> resources) {
    /**
     * A file that the function needs.
     *
     * @param type JAR, FILE or ARCHIVE
     */
    public record Resource(String type, String uri) {}

    public PermanentFunction {
        resources = List.copyOf(resources);
    }
}
