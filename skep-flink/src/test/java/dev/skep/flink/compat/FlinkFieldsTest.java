package dev.skep.flink.compat;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class FlinkFieldsTest {
    static List<Object> fields() throws IllegalAccessException {
        List<Object> fields = new ArrayList<>();
        for (Field constant : FlinkFields.class.getFields()) {
            fields.add(constant.get(null));
        }
        return fields;
    }

    @ParameterizedTest
    @MethodSource("fields")
    void flinkHasTheField(PrivateField<?> field) {
        assertThatCode(field::requirePresent).doesNotThrowAnyException();
    }

    @ParameterizedTest
    @CsvSource({
        "org.apache.flink.table.runtime.generated.GeneratedClass, renamed",
        "org.apache.flink.table.runtime.generated.GeneratedClass, references",
        "org.apache.flink.table.runtime.generated.Renamed, code"
    })
    void aFieldThatIsGoneOrOfAnotherTypeIsNamed(String owner, String name) {
        assertThatThrownBy(new PrivateField<>(owner, name, String.class)::requirePresent)
                .isInstanceOf(LinkageError.class)
                .hasMessageContaining(owner + "." + name);
    }
}
