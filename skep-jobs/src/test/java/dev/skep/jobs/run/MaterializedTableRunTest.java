package dev.skep.jobs.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.core.table.TableName;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MaterializedTableRunTest {
    /** Users' homes hold records in this form: if this fails, migrate them. */
    @Test
    void aRegistrationOfTheFirstFormatOpensWhole() {
        assertThat(MaterializedTableRun.registrations(
                        RunStore.inHome(Path.of("src", "test", "resources", "stored", "kept-table-v1"))))
                .containsExactly(new MaterializedTableRun.Registration(
                        new TableName("shop", "sales"),
                        "ecd0cc6f",
                        Map.of("metastore", "thrift://localhost:9083"),
                        "local",
                        null));
    }
}
