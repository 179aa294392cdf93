package dev.skep.cli;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;

/**
 * The process's signals. Java's class for them is reached by reflection, since the compiler always warns of it. JLine's
 * way starts Java's logging, whose search of all jars would double the time that a command takes to reach the server.
 */
final class Signals {
    private Signals() {}

    /** @param name as kill has it, such as INT */
    static void handle(String name, Runnable action) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            Object proxy = Proxy.newProxyInstance(
                    handler.getClassLoader(), new Class<?>[] {handler}, (self, method, arguments) -> {
                        if (method.getDeclaringClass() != handler) {
                            return method.invoke(action, arguments);
                        }
                        action.run();
                        return null;
                    });
            signal.getMethod("handle", signal, handler)
                    .invoke(null, signal.getConstructor(String.class).newInstance(name), proxy);
        } catch (InvocationTargetException e) {
            // With -Xrs, the JVM leaves the signal to the system, which ends the process.
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This Java cannot handle signals", e);
        }
    }
}
