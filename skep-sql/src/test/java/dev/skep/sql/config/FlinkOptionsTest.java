package dev.skep.sql.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FlinkOptionsTest {
    private final List<String> warnings = new ArrayList<>();

    @ParameterizedTest
    @CsvSource({
        "execution.checkpoint.interval,1s,Did you mean execution.checkpointing.interval?",
        "parallelism.default,many,is not a value of",
        "hive-execution-mode,batch,execution.runtime-mode",
        "state.backend,filesystem,hashmap and rocksdb"
    })
    void mistakeIsRefusedWithTheRealThing(String key, String value, String advice) {
        assertThatThrownBy(() -> FlinkOptions.check(key, value, warnings::add)).hasMessageContaining(advice);
    }

    @Test
    void onlyAnUndeclaredKeyDrawsAWarning() {
        FlinkOptions.check("table.exec.state.ttl", "1 h", warnings::add);
        FlinkOptions.check("state.checkpoints.dir", "hdfs:///checkpoints", warnings::add);
        FlinkOptions.check("hive.exec.dynamic.partition", "true", warnings::add);

        assertThat(warnings).singleElement().asString().startsWith("hive.exec.dynamic.partition");
    }
}
