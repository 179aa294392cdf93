package dev.skep.testing;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javassist.CannotCompileException;
import javassist.ClassPool;
import javassist.CtClass;
import javassist.NotFoundException;

/**
 * Spares a HiveServer2 two costs that take most of a small query's time. Nothing here touches how it plans or runs
 * one. Public because a patched class calls back into it.
 */
public final class LeanTez {
    /** Set to true in the server's JVM. */
    public static final String PROPERTY = "skep.test.lean-tez";

    /** With Tez's own intervals, a small query spends most of its time waiting to be asked whether it is done. */
    public static final Map<String, String> SHORT_WAITS = Map.of(
            "hive.tez.dag.status.check.interval", "20ms",
            "tez.dag.status.pollinterval-ms", "20",
            "tez.task.am.heartbeat.interval-ms.max", "10",
            "tez.task.get-task.sleep.interval-ms.max", "10");

    private static final int OWNER_READ = 0x100;

    private LeanTez() {}

    /** Defines the patched classes. Must run before Hive loads any of them. */
    static void apply() throws NotFoundException, CannotCompileException {
        // Tez copies Hive's jar of 80 MB for each task, though a task in the server's own JVM never opens it.
        replace("org.apache.tez.dag.app.launcher.TezLocalCacheManager", "localize", "{}");
        // Without its native library, Hadoop starts a chmod for each file.
        replace(
                "org.apache.hadoop.fs.RawLocalFileSystem",
                "setPermission",
                LeanTez.class.getName() + ".chmod(pathToFile($1), $2.toShort());");
    }

    public static void chmod(File file, short mode) throws IOException {
        Set<PosixFilePermission> permissions = Stream.of(PosixFilePermission.values())
                .filter(permission -> (mode & (OWNER_READ >> bitOf(permission))) != 0)
                .collect(Collectors.toSet());
        Files.setPosixFilePermissions(file.toPath(), permissions);
    }

    @SuppressWarnings("EnumOrdinal") // The constants are in the order of a mode's bits.
    private static int bitOf(PosixFilePermission permission) {
        return permission.ordinal();
    }

    private static void replace(String className, String method, String body)
            throws NotFoundException, CannotCompileException {
        CtClass type = ClassPool.getDefault().get(className);
        type.getDeclaredMethod(method).setBody(body);
        type.toClass(ClassLoader.getSystemClassLoader(), null);
    }
}
