package dev.skep.testing;

import javassist.CannotCompileException;
import javassist.ClassPool;
import javassist.CtClass;
import javassist.NotFoundException;

/**
 * Hive keeps the file and the row id that a task is reading once for each JVM, by the name of the vertex. On a cluster
 * a task has its JVM to itself. Here all run in the server's, so each query is given its own.
 */
final class SeparateQueries {
    private SeparateQueries() {}

    /** Defines the patched class. Must run before Hive loads it. */
    static void apply() throws NotFoundException, CannotCompileException {
        CtClass contexts = ClassPool.getDefault().get("org.apache.hadoop.hive.ql.io.IOContextMap");
        contexts.getDeclaredMethod("get").insertBefore("""
                {
                    String name = $1.get("hive.query.id") + "/" + $1.get("iocontext.input.name");
                    $1 = new org.apache.hadoop.conf.Configuration(false);
                    $1.set("iocontext.input.name", name);
                }""");
        // The end of one query would take away those of all the others.
        contexts.getDeclaredMethod("clear").setBody("{}");
        contexts.toClass(ClassLoader.getSystemClassLoader(), null);
    }
}
