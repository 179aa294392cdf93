package dev.skep.ingest.compat;

import static org.assertj.core.api.Assertions.assertThatCode;

import dev.skep.flink.compat.PrivateField;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ConnectorFieldsTest {
    static List<Object> fields() throws IllegalAccessException {
        List<Object> fields = new ArrayList<>();
        for (Field constant : ConnectorFields.class.getDeclaredFields()) {
            if (constant.getType() == PrivateField.class) {
                fields.add(constant.get(null));
            }
        }
        return fields;
    }

    @ParameterizedTest
    @MethodSource("fields")
    void theConnectorHasTheField(PrivateField<?> field) {
        assertThatCode(field::requirePresent).doesNotThrowAnyException();
    }
}
