package dev.skep.tez;

import javassist.CannotCompileException;
import javassist.ClassPool;
import javassist.CtClass;
import javassist.NotFoundException;
import javassist.expr.ExprEditor;
import javassist.expr.MethodCall;

/**
 * Hive keeps the file and the row id that a task is reading once for each JVM, by the name of the vertex. On a cluster
 * a task has its JVM to itself. Here all run in the server's, so each query is given its own.
 */
public final class SeparateQueries {
    private SeparateQueries() {}

    /** Defines the patched class. Must run before Hive loads it. */
    public static void apply() throws NotFoundException, CannotCompileException {
        CtClass contexts = ClassPool.getDefault().get("org.apache.hadoop.hive.ql.io.IOContextMap");
        contexts.getDeclaredMethod("get").instrument(new ExprEditor() {
            @Override
            public void edit(MethodCall call) throws CannotCompileException {
                if (call.getClassName().equals("org.apache.hadoop.conf.Configuration")) {
                    call.replace("$_ = $0.getRaw(\"hive.query.id\") + \"/\" + $proceed($$);");
                }
            }
        });
        // The end of one query would take away those of all the others.
        contexts.getDeclaredMethod("clear").setBody("{}");
        contexts.toClass(ClassLoader.getSystemClassLoader(), null);
    }
}
