package dev.skep.flink.dirty;

import static org.apache.flink.table.api.Expressions.$;
import static org.apache.flink.table.api.Expressions.call;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.flink.compat.Plans;
import dev.skep.flink.narrowing.NarrowingCheck;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.Test;

class FitsTest {
    /** Operator ids hash this text. If the test fails, savepoints no longer resume: do not change the expected name. */
    @Test
    void aPlanNamesTheFunctionAsSavepointsKnowIt() {
        Fits check = new Fits(new NarrowingCheck("t.v", VarCharType.STRING_TYPE, new VarCharType(3), true));
        Table texts = new Plans("CREATE TABLE texts (s STRING)").flink.from("texts");

        assertThat(texts.select(call(check, $("s"))).explain())
                .contains("*dev.skep.flink.dirty.Fits$cc94b4d465d912d72183111c7429eb6e*(s)");
    }
}
