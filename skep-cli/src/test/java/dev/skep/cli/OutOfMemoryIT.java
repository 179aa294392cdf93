package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The embedded Flink really runs out of memory, and ends. */
@Tag("long")
class OutOfMemoryIT extends WithHome {
    /** It asks for a longer array than any heap allows. */
    private static final String QUERY = "SELECT REPEAT('a', n) FROM (VALUES (2147483647), (1)) AS v (n)";

    @Test
    void aQueryNamesTheCause() {
        assertThat(skep("sql", "-e", QUERY).fails())
                .startsWith("error[OUT_OF_MEMORY]: Flink ran out of memory")
                .contains("JAVA_TOOL_OPTIONS", "flink.log");
    }

    @Test
    void aWriteNamesTheCauseAndTheNextCommandWorks() {
        sql("CREATE TABLE ${t} (s STRING)");

        assertThat(skep("sql", "-e", "INSERT INTO " + name + " " + QUERY).fails())
                .startsWith("error[OUT_OF_MEMORY]: Flink ran out of memory");
        assertThat(sql("SELECT COUNT(*) FROM ${t}")).containsExactly("0");
    }
}
