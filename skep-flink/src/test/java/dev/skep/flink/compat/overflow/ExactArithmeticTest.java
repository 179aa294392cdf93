package dev.skep.flink.compat.overflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigInteger;
import java.util.function.LongSupplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExactArithmeticTest {
    @ParameterizedTest
    @ValueSource(ints = {8, 16, 32, 64})
    void anIntegerIsRightOrStopsTheJob(int bits) {
        long max = Long.MAX_VALUE >> (Long.SIZE - bits);
        long root = (long) Math.sqrt((double) max);
        long[] edges = {0, 1, -1, 2, root, root + 1, -root - 1, max / 2 + 1, max, -max, -max - 1};
        for (long a : edges) {
            for (long b : edges) {
                BigInteger left = BigInteger.valueOf(a);
                BigInteger right = BigInteger.valueOf(b);
                check(left.add(right), bits, () -> ExactArithmetic.add(a, b, bits));
                check(left.subtract(right), bits, () -> ExactArithmetic.subtract(a, b, bits));
                check(left.multiply(right), bits, () -> ExactArithmetic.multiply(a, b, bits));
                if (b != 0) {
                    check(left.divide(right), bits, () -> ExactArithmetic.divide(a, b, bits));
                }
            }
        }
    }

    private static void check(BigInteger right, int bits, LongSupplier operation) {
        if (right.bitLength() < bits) {
            assertThat(operation.getAsLong()).isEqualTo(right.longValueExact());
        } else {
            assertThatThrownBy(operation::getAsLong).rootCause().hasMessageContaining("does not fit");
        }
    }
}
