package dev.skep.mysqlcdc.compat;

import static org.assertj.core.api.Assertions.assertThatCode;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CdcFieldTest {
    @ParameterizedTest
    @EnumSource
    void flinkCdcHasTheField(CdcField field) {
        assertThatCode(field::field).doesNotThrowAnyException();
    }
}
