package dev.skep.ingest.dirty;

import dev.skep.ingest.dirty.CheckedSource.Scan;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.commons.lang3.ClassUtils;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.PendingSplitsCheckpoint;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource.ScanRuntimeProvider;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.connector.source.abilities.SupportsLimitPushDown;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** A connector's table source with all of its abilities, and a last word on what it hands to the job. */
public final class CheckedTable implements InvocationHandler {
    private final DynamicTableSource source;
    private final BiFunction<ScanRuntimeProvider, Scan, ScanRuntimeProvider> check;
    private Scan scan;

    private CheckedTable(
            DynamicTableSource source, Scan scan, BiFunction<ScanRuntimeProvider, Scan, ScanRuntimeProvider> check) {
        this.source = source;
        this.scan = scan;
        this.check = check;
    }

    public static DynamicTableSource around(
            DynamicTableSource source, Scan scan, BiFunction<ScanRuntimeProvider, Scan, ScanRuntimeProvider> check) {
        Class<?>[] abilities = ClassUtils.getAllInterfaces(source.getClass()).stream()
                // The connector would count dirty records towards the limit.
                .filter(ability -> ability != SupportsLimitPushDown.class || scan.deadLetterTable() == null)
                .toArray(Class<?>[]::new);
        return (DynamicTableSource) Proxy.newProxyInstance(
                source.getClass().getClassLoader(), abilities, new CheckedTable(source, scan, check));
    }

    /** Wraps the source of a table of the file connector. */
    public static DynamicTableSource aroundFiles(
            DynamicTableSource table,
            ObjectIdentifier name,
            Function<Source<RowData, FileSourceSplit, PendingSplitsCheckpoint<FileSourceSplit>>, Source<RowData, ?, ?>>
                    wrapper) {
        return around(
                table,
                new Scan(name, null, "", false),
                (provider, scan) -> provider instanceof SourceProvider given
                        ? SourceProvider.of(wrap(given.createSource(), wrapper))
                        : provider);
    }

    /** A checked source stays on the outside, where the job looks for it to add its dead letters. */
    @SuppressWarnings("unchecked") // The connector's own types.
    private static <S extends Source<RowData, ?, ?>> Source<RowData, ?, ?> wrap(
            Source<RowData, ?, ?> source, Function<S, Source<RowData, ?, ?>> wrapper) {
        if (source instanceof CheckedSource<?, ?> checked) {
            return checked.around(inner -> wrapper.apply((S) inner));
        }
        return wrapper.apply((S) source);
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // This is the proxy's own equals.
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        Object result;
        try {
            result = method.invoke(source, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
        if (method.getName().equals("applyPartitions")) {
            scan = new Scan(scan.table(), scan.deadLetterTable(), scan.extent() + arguments[0], scan.updates());
        }
        return switch (method.getName()) {
            case "copy" -> around((DynamicTableSource) result, scan, check);
            case "getScanRuntimeProvider" -> check.apply((ScanRuntimeProvider) result, scan);
            case "equals" -> proxy == arguments[0];
            default -> result;
        };
    }
}
