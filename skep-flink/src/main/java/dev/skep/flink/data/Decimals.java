package dev.skep.flink.data;

import java.math.BigDecimal;
import org.apache.flink.table.data.DecimalData;
import org.jspecify.annotations.Nullable;

/** Fits numbers into DECIMAL types. */
public final class Decimals {
    private Decimals() {}

    /** Null if the number is too large. Looks at the exponent first, since rounding would spell it out. */
    public static @Nullable DecimalData rounded(BigDecimal number, int precision, int scale) {
        long magnitude = (long) number.precision() - number.scale();
        if (number.signum() == 0 || magnitude < -scale) {
            return DecimalData.zero(precision, scale);
        }
        return magnitude > precision - scale ? null : DecimalData.fromBigDecimal(number, precision, scale);
    }
}
