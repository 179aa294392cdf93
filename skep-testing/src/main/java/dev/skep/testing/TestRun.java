package dev.skep.testing;

import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The process that starts one test JVM after another: Maven, or a script that runs Maven several times. The shared
 * servers live as long as it does, so that each JVM takes them over from the one before.
 */
record TestRun(ProcessHandle process) {
    /** A script puts its process id here. */
    private static final String VARIABLE = "SKEP_TEST_RUN";

    private static final String MAVEN = "org.codehaus.plexus.classworlds.launcher.Launcher";

    /** Empty if neither has started this JVM, as in an IDE. */
    static Optional<TestRun> current() {
        String named = System.getenv(VARIABLE);
        return Stream.iterate(
                        ProcessHandle.current().parent(), Optional::isPresent, up -> up.flatMap(ProcessHandle::parent))
                .flatMap(Optional::stream)
                .filter(ancestor -> named == null
                        ? ancestor.info().commandLine().orElse("").contains(MAVEN)
                        : named.equals(String.valueOf(ancestor.pid())))
                .findFirst()
                .map(TestRun::new);
    }

    /** A path in the temporary directory that no other run has, not even one that had the same process id. */
    Path temporary(String name) {
        long started = process.info().startInstant().map(Instant::toEpochMilli).orElse(0L);
        return Path.of(System.getProperty("java.io.tmpdir"), "skep-%s-%d-%d".formatted(name, process.pid(), started));
    }
}
