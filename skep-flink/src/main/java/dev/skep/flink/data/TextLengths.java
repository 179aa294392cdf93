package dev.skep.flink.data;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import java.util.Arrays;
import org.apache.flink.table.data.StringData;
import org.apache.hadoop.hive.ql.exec.vector.expressions.StringExpr;
import org.apache.orc.TypeDescription;

/** The length limit of CHAR and VARCHAR, which Flink does not check and ORC enforces by cutting. */
final class TextLengths {
    private TextLengths() {}

    static byte[] fit(String column, TypeDescription type, StringData value) {
        byte[] bytes = value.toBytes();
        if (type.getCategory() == TypeDescription.Category.CHAR) {
            bytes = Arrays.copyOf(bytes, StringExpr.rightTrim(bytes, 0, bytes.length));
        }
        int characters = StringExpr.characterCount(bytes);
        if (characters > type.getMaxLength()) {
            throw new SkepException(
                            ErrorCode.VALUE_DOES_NOT_FIT,
                            "a value of %d characters does not fit %s, which is %s: '%.60s'"
                                    .formatted(characters, column, type, value))
                    .withAdvice(
                            "Widen the column, or shorten the value in the query.",
                            "To cut all such values, set table.exec.sink.type-length-enforcer to TRIM_PAD.");
        }
        return bytes;
    }
}
