package dev.skep.flink.compat.planner;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.flink.table.types.logical.LogicalType;

/** Flink's planner has a class loader of its own, so its classes can only be called by name. */
record PlannerClasses(ClassLoader loader) {
    /** @param name a class's name below {@code org.apache} */
    Class<?> type(String name) {
        return reflect(() -> loader.loadClass("org.apache." + name));
    }

    Object constant(String type, String name) {
        return reflect(() -> type(type).getField(name).get(null));
    }

    static Object callStatic(Class<?> type, String method, Object... arguments) {
        return reflect(() -> MethodUtils.invokeStaticMethod(type, method, arguments));
    }

    static Object call(Object target, String method, Object... arguments) {
        return reflect(() -> MethodUtils.invokeMethod(target, method, arguments));
    }

    static List<?> list(Object target, String method) {
        return (List<?>) call(target, method);
    }

    static boolean is(Object node, String simpleName) {
        return node.getClass().getSimpleName().equals(simpleName);
    }

    static boolean isCast(Object expression) {
        return call(expression, "getKind").toString().equals("CAST");
    }

    LogicalType typeOf(Object expression) {
        return (LogicalType) callStatic(
                type("flink.table.planner.calcite.FlinkTypeFactory"), "toLogicalType", call(expression, "getType"));
    }

    static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private interface Reflection<T> {
        T get() throws ReflectiveOperationException;
    }

    private static <T> T reflect(Reflection<T> access) {
        try {
            return access.get();
        } catch (InvocationTargetException e) {
            throw ExceptionUtils.asRuntimeException(e.getCause());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Skep cannot check that values fit their columns with this Flink's planner", e);
        }
    }
}
