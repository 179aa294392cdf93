package dev.skep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class DemoIT extends WithHome {
    @Test
    void lateOrdersShowAsADifferenceWhichRefreshClosesAndAnExistingDatabaseIsLeftAlone() {
        sql("CREATE DATABASE skep_demo; CREATE TABLE skep_demo.dws_sales (mine INT)");

        String out = skep("demo", "--format", "tsv", "--no-header").succeeds().out();

        // The late orders come to 635.50.
        assertThat(out)
                .containsSubsequence(
                        "82666.11\tNULL\t2024-05-20",
                        "skep_demo_2.dws_sales\tdt=2024-05-20\tdifferent\t1374\t1\t0\t2\t",
                        "skep_demo_2.dws_sales\tdt=2024-05-20\tequal\t1375\t0\t0\t0\t",
                        "83301.61\tNULL\t2024-05-20",
                        "\t83301.61\t2024-05-21");
        assertThat(sql("SHOW TABLES IN skep_demo")).containsExactly("dws_sales");
    }
}
