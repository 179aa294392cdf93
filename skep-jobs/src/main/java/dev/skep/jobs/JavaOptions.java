package dev.skep.jobs;

import java.util.List;
import java.util.stream.Stream;

/** The options of the JVMs that Skep starts, or has a cluster start. */
public final class JavaOptions {
    /** What Flink and Hadoop need of any JVM. */
    public static final List<String> OPEN_MODULES = Stream.of(
                    "java.io",
                    "java.lang",
                    "java.lang.reflect",
                    "java.net",
                    "java.nio",
                    "java.text",
                    "java.time",
                    "java.util",
                    "java.util.concurrent",
                    "java.util.concurrent.atomic",
                    "java.util.concurrent.locks",
                    "sun.nio.ch")
            .map(name -> "--add-opens=java.base/" + name + "=ALL-UNNAMED")
            .toList();

    private JavaOptions() {}
}
