package dev.skep.flink.compat.overflow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.flink.compat.FlinkFields;
import dev.skep.flink.compat.Plans;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.GeneratedClass;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Pins the forms of Flink's generated code that {@link OverflowChecks} rewrites. */
class GeneratedCodeTest {
    private final Plans plans = new Plans(
            "CREATE TABLE numbers (b TINYINT, s SMALLINT, i INT, l BIGINT, d DECIMAL(10, 2))",
            "CREATE TABLE results (r STRING)");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        b + b  | add
        s - s  | subtract
        i * i  | multiply
        l / l  | divide
        -i     | subtract
        ABS(l) | abs
        d + d  | addDecimals
        d - d  | subtractDecimals
        d * d  | multiplyDecimals
        d / d  | divideDecimals
        SUM(i) | add
        AVG(l) | add
        SUM(d) | addDecimals
        """)
    void theCodeForArithmeticIsPointedAtTheExactMethod(String expression, String method) throws IOException {
        assertThat(compiledCode(OverflowChecks.ALL, expression))
                .as("Flink's code for %s", expression)
                .contains(ExactArithmetic.class.getName() + "." + method + "(");
    }

    @Test
    void forHivesDialectOnlyDecimalsAre() throws IOException {
        assertThat(compiledCode(OverflowChecks.DECIMALS, "(i + i) * d"))
                .contains("ExactArithmetic.multiplyDecimals(")
                .doesNotContain("ExactArithmetic.add(");
    }

    /** The code that Flink would compile for the query's operators with one input. */
    private String compiledCode(OverflowChecks checks, String expression) throws IOException {
        DataStream<RowData> rows =
                plans.sinkInputOf("INSERT INTO results SELECT CAST(%s AS STRING) FROM numbers".formatted(expression));
        checks.addTo(rows, plans.flink.getConfig());

        StringBuilder code = new StringBuilder();
        try (ObjectOutputStream walk = new ObjectOutputStream(OutputStream.nullOutputStream()) {
            {
                enableReplaceObject(true);
            }

            @Override
            protected Object replaceObject(Object part) {
                if (part instanceof GeneratedClass<?>) {
                    code.append(FlinkFields.SPLIT_CODE.get(part));
                }
                return part;
            }
        }) {
            for (Transformation<?> step : rows.getTransformation().getTransitivePredecessors()) {
                if (step instanceof OneInputTransformation<?, ?> operator) {
                    walk.writeObject(operator.getOperatorFactory());
                }
            }
        }
        return code.toString();
    }
}
