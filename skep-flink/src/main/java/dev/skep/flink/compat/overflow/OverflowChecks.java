package dev.skep.flink.compat.overflow;

import dev.skep.flink.compat.FlinkFields;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.transformations.AbstractMultipleInputTransformation;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.codesplit.JavaCodeSplitter;
import org.apache.flink.table.data.DecimalDataUtils;
import org.apache.flink.table.runtime.functions.SqlFunctionUtils;
import org.apache.flink.table.runtime.generated.GeneratedClass;

/**
 * Points the Java that Flink has generated for a job at {@link ExactArithmetic}. Every form of SUM and AVG adds with the
 * same statements as plain arithmetic does, so one rewrite reaches them all.
 *
 * <p>Other aggregate functions would change the plan's text and the accumulators, and no savepoint would resume. The
 * code is in neither.
 */
public enum OverflowChecks {
    ALL,
    /** For Hive's dialect, whose integers wrap around as they do in Hive. */
    DECIMALS;

    // A line break in the query's own text is escaped, so no string constant can start a line.
    private static final String ASSIGNMENT = "(?m)^([ \\t]*result\\$i?\\d+ = )";
    private static final String INTEGER = ASSIGNMENT + "\\((byte|short|int|long)\\) ";
    private static final Pattern BINARY = Pattern.compile(INTEGER + "\\((.+) ([-+*/]) (.+)\\);$");
    private static final Pattern NEGATION = Pattern.compile(INTEGER + "-\\((.+)\\);$");
    private static final Pattern DECIMAL = Pattern.compile(
            ASSIGNMENT + Pattern.quote(DecimalDataUtils.class.getName()) + "\\.(add|subtract|multiply|divide)\\(");
    private static final Pattern ABS =
            Pattern.compile("(?m)^([ \\t]*)" + Pattern.quote(SqlFunctionUtils.class.getName() + ".abs("));

    private static final String EXACT = ExactArithmetic.class.getName();
    private static final Map<String, String> METHODS =
            Map.of("+", "add", "-", "subtract", "*", "multiply", "/", "divide");
    private static final Map<String, Integer> BITS =
            Map.of("byte", Byte.SIZE, "short", Short.SIZE, "int", Integer.SIZE, "long", Long.SIZE);

    /** Changes all the steps that lead to these rows. */
    public void addTo(DataStream<?> rows, ReadableConfig job) {
        addTo(List.of(rows.getTransformation()), job);
    }

    /** Changes these steps, and all that lead to them, in place. Doing so twice does no harm. */
    public void addTo(List<Transformation<?>> ends, ReadableConfig job) {
        // Operators keep their code in private fields, at any depth. Serializing them is how to meet all of it.
        try (ObjectOutputStream walk = new ObjectOutputStream(OutputStream.nullOutputStream()) {
            {
                enableReplaceObject(true);
            }

            @Override
            protected Object replaceObject(Object part) {
                if (part instanceof GeneratedClass<?> generated) {
                    rewrite(generated, job);
                }
                return part;
            }
        }) {
            for (Transformation<?> end : ends) {
                for (Transformation<?> step : end.getTransitivePredecessors()) {
                    walk.writeObject(operatorOf(step).orElse(null));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException("An operator of the job cannot be serialized", e);
        }
    }

    private static Optional<StreamOperatorFactory<?>> operatorOf(Transformation<?> step) {
        if (step instanceof OneInputTransformation<?, ?> one) {
            return Optional.of(one.getOperatorFactory());
        }
        if (step instanceof TwoInputTransformation<?, ?, ?> two) {
            return Optional.of(two.getOperatorFactory());
        }
        return step instanceof AbstractMultipleInputTransformation<?> several
                ? Optional.of(several.getOperatorFactory())
                : Optional.empty();
    }

    private void rewrite(GeneratedClass<?> generated, ReadableConfig job) {
        String code = rewritten(generated.getCode());
        if (!code.equals(generated.getCode())) {
            FlinkFields.GENERATED_CODE.set(generated, code);
            FlinkFields.SPLIT_CODE.set(
                    generated,
                    JavaCodeSplitter.split(
                            code,
                            job.get(TableConfigOptions.MAX_LENGTH_GENERATED_CODE),
                            job.get(TableConfigOptions.MAX_MEMBERS_GENERATED_CODE)));
        }
    }

    private String rewritten(String code) {
        String decimals = DECIMAL.matcher(code).replaceAll("$1" + EXACT + ".$2Decimals(");
        if (this == DECIMALS) {
            return decimals;
        }
        String binary = BINARY.matcher(ABS.matcher(decimals).replaceAll("$1" + EXACT + ".abs("))
                .replaceAll(found -> exact(found, found.group(3), found.group(4), found.group(5)));
        return NEGATION.matcher(binary).replaceAll(found -> exact(found, "0", "-", found.group(3)));
    }

    /** Adding 0L makes a long of an operand, whether or not it is boxed. */
    private static String exact(MatchResult statement, String left, String operator, String right) {
        String type = statement.group(2);
        return Matcher.quoteReplacement("%s(%s) %s.%s(0L + %s, 0L + %s, %s);"
                .formatted(statement.group(1), type, EXACT, METHODS.get(operator), left, right, BITS.get(type)));
    }
}
