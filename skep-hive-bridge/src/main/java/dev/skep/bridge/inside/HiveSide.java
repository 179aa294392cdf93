package dev.skep.bridge.inside;

import dev.skep.bridge.Inside;
import dev.skep.hiveql.function.Bound;
import dev.skep.hiveql.function.Kind;
import dev.skep.hiveql.function.Site;
import dev.skep.hiveql.tree.Type;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.hive.ql.exec.FunctionInfo;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.exec.UDAF;
import org.apache.hadoop.hive.ql.exec.UDF;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.UDFType;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFBridge;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFResolver;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFBridge;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;

/** The way in. */
@SuppressWarnings("deprecation") // Users' functions extend the classes that Hive has deprecated.
public final class HiveSide implements Inside {
    @Override
    public Set<String> builtinNames() {
        return Set.copyOf(FunctionRegistry.getFunctionNames());
    }

    @Override
    public Optional<String> classOfBuiltin(String name) {
        try {
            return FunctionRegistry.getFunctionNames().contains(name)
                    ? Optional.ofNullable(FunctionRegistry.getFunctionInfo(name))
                            .map(FunctionInfo::getFunctionClass)
                            .map(Class::getName)
                    : Optional.empty();
        } catch (HiveException e) {
            throw FunctionBindings.failed(e);
        }
    }

    @Override
    public Optional<Traits> traits(Class<?> function) {
        UDFType declared = function.getAnnotation(UDFType.class);
        boolean deterministic = declared == null || (declared.deterministic() && !declared.stateful());
        if (UDF.class.isAssignableFrom(function) || GenericUDF.class.isAssignableFrom(function)) {
            return Optional.of(new Traits(Kind.SCALAR, deterministic));
        }
        if (UDAF.class.isAssignableFrom(function) || GenericUDAFResolver.class.isAssignableFrom(function)) {
            return Optional.of(new Traits(Kind.LIST, deterministic));
        }
        return GenericUDTF.class.isAssignableFrom(function)
                ? Optional.of(new Traits(Kind.TABLE, deterministic))
                : Optional.empty();
    }

    @Override
    public Bound bind(Class<?> function, Site site) {
        try {
            Constructor<?> constructor = function.getDeclaredConstructor();
            constructor.setAccessible(true);
            Object instance = constructor.newInstance();
            FunctionBindings calls = new FunctionBindings(site);
            if (instance instanceof UDF) {
                return calls.scalar(new GenericUDFBridge(function.getSimpleName(), false, function.getName()));
            }
            if (instance instanceof GenericUDF scalar) {
                return calls.scalar(scalar);
            }
            if (instance instanceof GenericUDTF table) {
                return calls.table(table);
            }
            return calls.aggregate(
                    instance instanceof UDAF simple ? new GenericUDAFBridge(simple) : (GenericUDAFResolver) instance);
        } catch (HiveException | ReflectiveOperationException e) {
            throw FunctionBindings.failed(e);
        }
    }

    @Override
    public Rows read(Map<String, String> hadoop, Map<String, String> properties, Type.Struct row, String file)
            throws IOException {
        return new SerDeRows(hadoop, properties, row, file);
    }

    @Override
    public Map<String, String> columns(Map<String, String> hadoop, Map<String, String> properties) {
        return TableSerDe.start(hadoop, properties).columns();
    }
}
