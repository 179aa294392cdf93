package dev.skep.flink.compat.overflow;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.flink.runtime.Failures;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.DecimalDataUtils;
import org.jspecify.annotations.Nullable;

/**
 * Flink's arithmetic, except that a result which does not fit its type stops the job. Generated code calls these
 * methods by name, once {@link OverflowChecks} has rewritten it. An integer's type is given as its count of bits.
 */
public final class ExactArithmetic {
    private ExactArithmetic() {}

    public static long add(long left, long right, int bits) {
        long sum = left + right;
        return checked(sum, ((left ^ sum) & (right ^ sum)) < 0, bits, left, '+', right);
    }

    public static long subtract(long left, long right, int bits) {
        long difference = left - right;
        return checked(difference, ((left ^ right) & (left ^ difference)) < 0, bits, left, '-', right);
    }

    public static long multiply(long left, long right, int bits) {
        long product = left * right;
        return checked(product, Math.multiplyHigh(left, right) != product >> 63, bits, left, '*', right);
    }

    public static long divide(long left, long right, int bits) {
        return checked(left / right, left == Long.MIN_VALUE && right == -1, bits, left, '/', right);
    }

    public static byte abs(byte number) {
        return number < 0 ? (byte) subtract(0, number, Byte.SIZE) : number;
    }

    public static short abs(short number) {
        return number < 0 ? (short) subtract(0, number, Short.SIZE) : number;
    }

    public static int abs(int number) {
        return number < 0 ? (int) subtract(0, number, Integer.SIZE) : number;
    }

    public static long abs(long number) {
        return number < 0 ? subtract(0, number, Long.SIZE) : number;
    }

    public static float abs(float number) {
        return Math.abs(number);
    }

    public static double abs(double number) {
        return Math.abs(number);
    }

    public static DecimalData abs(DecimalData number) {
        return DecimalDataUtils.abs(number);
    }

    private static long checked(long result, boolean wrapped, int bits, long left, char operator, long right) {
        int spare = Long.SIZE - bits;
        if (wrapped || (result << spare) >> spare != result) {
            throw overflow(left, operator, right, bits);
        }
        return result;
    }

    private static RuntimeException overflow(long left, char operator, long right, int bits) {
        String type =
                switch (bits) {
                    case Byte.SIZE -> "TINYINT";
                    case Short.SIZE -> "SMALLINT";
                    case Integer.SIZE -> "INT";
                    default -> "BIGINT";
                };
        return overflow(left + " " + operator + " " + right, type, bits < Long.SIZE ? "BIGINT" : "DECIMAL(38, 0)");
    }

    public static DecimalData addDecimals(DecimalData left, DecimalData right, int precision, int scale) {
        return present(DecimalDataUtils.add(left, right, precision, scale), left, '+', right, precision, scale);
    }

    public static DecimalData subtractDecimals(DecimalData left, DecimalData right, int precision, int scale) {
        return present(DecimalDataUtils.subtract(left, right, precision, scale), left, '-', right, precision, scale);
    }

    public static DecimalData multiplyDecimals(DecimalData left, DecimalData right, int precision, int scale) {
        return present(DecimalDataUtils.multiply(left, right, precision, scale), left, '*', right, precision, scale);
    }

    public static DecimalData divideDecimals(DecimalData left, DecimalData right, int precision, int scale) {
        return present(DecimalDataUtils.divide(left, right, precision, scale), left, '/', right, precision, scale);
    }

    /** Flink has NULL for a decimal that is too large, and a SUM that has become NULL starts again at the next row. */
    private static DecimalData present(
            @Nullable DecimalData result,
            DecimalData left,
            char operator,
            DecimalData right,
            int precision,
            int scale) {
        if (result == null) {
            throw overflow(
                    text(left) + " " + operator + " " + text(right),
                    "DECIMAL(%d, %d)".formatted(precision, scale),
                    scale > 0 ? "DECIMAL(38, 0)" : "DOUBLE");
        }
        return result;
    }

    private static String text(DecimalData number) {
        return number.toBigDecimal().stripTrailingZeros().toPlainString();
    }

    private static RuntimeException overflow(String operation, String type, String wider) {
        return Failures.forFlink(new SkepException(
                        ErrorCode.VALUE_DOES_NOT_FIT,
                        "%s does not fit %s".formatted(operation, type),
                        "This is a step of a SUM, of another aggregate or of the query's arithmetic.")
                .withAdvice("Cast its operand to a type with more whole digits, as in SUM(CAST(n AS %s))."
                        .formatted(wider)));
    }
}
