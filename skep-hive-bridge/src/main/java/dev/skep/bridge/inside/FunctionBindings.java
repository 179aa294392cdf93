package dev.skep.bridge.inside;

import dev.skep.hiveql.function.Bound;
import dev.skep.hiveql.function.Site;
import dev.skep.hiveql.function.Tally;
import dev.skep.hiveql.tree.Type;
import dev.skep.hiveql.value.Misuse;
import dev.skep.hiveql.value.Types;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFResolver;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFResolver2;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;
import org.apache.hadoop.hive.ql.udf.generic.SimpleGenericUDAFParameterInfo;
import org.apache.hadoop.hive.serde2.objectinspector.ConstantObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.jspecify.annotations.Nullable;

/** Binds each kind of Hive's functions to one call's types. */
@SuppressWarnings("deprecation") // Users' functions extend the classes that Hive has deprecated.
final class FunctionBindings {
    private final Site site;
    private final ObjectInspector[] inspectors;

    FunctionBindings(Site site) {
        this.site = site;
        this.inspectors = new ObjectInspector[site.count()];
        Arrays.setAll(inspectors, i -> {
            ObjectInspector inspector = HiveValues.inspector(site.type(i));
            Object constant = site.constants().get(i);
            return constant == null
                    ? inspector
                    : ObjectInspectorUtils.getConstantObjectInspector(
                            inspector, HiveValues.toHive(constant, site.type(i)));
        });
    }

    static Misuse failed(Exception cause) {
        return new Misuse(Objects.requireNonNullElse(cause.getMessage(), cause.toString()), cause);
    }

    @FunctionalInterface
    private interface Work {
        @Nullable
        Object apply(@Nullable Object[] arguments) throws HiveException;
    }

    @FunctionalInterface
    private interface Ending {
        void run() throws HiveException, IOException;
    }

    private Bound bound(Type result, Work work, Ending ending) {
        return new Bound(site.types(), Types.held(result), new Bound.Code() {
            @Override
            public @Nullable Object apply(@Nullable Object[] arguments) {
                try {
                    return work.apply(arguments);
                } catch (HiveException e) {
                    throw failed(e);
                }
            }

            @Override
            public void finish() {
                try {
                    ending.run();
                } catch (HiveException | IOException e) {
                    throw failed(e);
                }
            }
        });
    }

    private Object[] toHive(List<@Nullable Object> arguments) {
        return IntStream.range(0, arguments.size())
                .mapToObj(i -> HiveValues.toHive(arguments.get(i), site.type(i)))
                .toArray();
    }

    Bound scalar(GenericUDF function) throws HiveException {
        ObjectInspector result = function.initializeAndFoldConstants(inspectors);
        if (result instanceof ConstantObjectInspector constant) {
            return bound(
                    HiveValues.typeOf(result),
                    unused -> HiveValues.fromHive(constant.getWritableConstantValue(), result),
                    function::close);
        }
        return bound(
                HiveValues.typeOf(result),
                arguments -> HiveValues.fromHive(
                        function.evaluate(Stream.of(toHive(Arrays.asList(arguments)))
                                .map(GenericUDF.DeferredJavaObject::new)
                                .toArray(GenericUDF.DeferredObject[]::new)),
                        result),
                function::close);
    }

    Bound table(GenericUDTF function) throws HiveException {
        StructObjectInspector row = function.initialize(ObjectInspectorFactory.getStandardStructObjectInspector(
                IntStream.range(0, inspectors.length).mapToObj(i -> "_col" + i).toList(), List.of(inspectors)));
        List<@Nullable Object> rows = new ArrayList<>();
        function.setCollector(made -> rows.add(HiveValues.fromHive(made, row)));
        return bound(
                new Type.ArrayOf(HiveValues.typeOf(row)),
                arguments -> {
                    rows.clear();
                    function.process(toHive(Arrays.asList(arguments)));
                    return rows;
                },
                () -> {
                    rows.clear();
                    function.close();
                    if (!rows.isEmpty()) {
                        throw new Misuse(
                                function.getClass().getName() + " makes rows as it is closed, which is not supported");
                    }
                });
    }

    Bound aggregate(GenericUDAFResolver resolver) throws HiveException {
        GenericUDAFEvaluator function = resolver instanceof GenericUDAFResolver2 newer
                ? newer.getEvaluator(new SimpleGenericUDAFParameterInfo(inspectors, false, false, false))
                : resolver.getEvaluator(Stream.of(inspectors)
                        .map(TypeInfoUtils::getTypeInfoFromObjectInspector)
                        .toArray(TypeInfo[]::new));
        ObjectInspector result = function.init(GenericUDAFEvaluator.Mode.COMPLETE, inspectors);
        return bound(
                HiveValues.typeOf(result),
                group -> {
                    GenericUDAFEvaluator.AggregationBuffer buffer = function.getNewAggregationBuffer();
                    for (Object row : group) {
                        function.iterate(buffer, toHive(((Tally) Objects.requireNonNull(row)).arguments()));
                    }
                    return HiveValues.fromHive(function.terminate(buffer), result);
                },
                function::close);
    }
}
