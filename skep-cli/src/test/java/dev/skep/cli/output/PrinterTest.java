package dev.skep.cli.output;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.sql.result.Op;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PrinterTest {
    private static final List<List<Object>> ROWS = List.of(
            Arrays.asList("北京", new BigDecimal("0.00000010")),
            Arrays.asList("", null),
            Arrays.asList("a,\"b\"\t\\\n", List.of(Map.of("k", "x\ty"))));

    private static String print(Format format, boolean header, List<List<Object>> rows) {
        StringWriter out = new StringWriter();
        new Printer(out, format, header).accept(List.of("s", "v"), rows);
        return out.toString();
    }

    @Test
    void tableLinesUpWideCharacters() {
        assertThat(print(Format.TABLE, true, ROWS)).isEqualTo("""
                +------------+----------------+
                | s          | v              |
                +------------+----------------+
                | 北京       |     0.00000010 |
                |            | NULL           |
                | a,"b"\\t\\\\n | [{"k":"x\\ty"}] |
                +------------+----------------+
                """);
    }

    @Test
    void csvTellsNullFromEmpty() {
        assertThat(print(Format.CSV, true, ROWS))
                .isEqualTo("s,v\n北京,0.00000010\n\"\",\n\"a,\"\"b\"\"\t\\\n\",\"[{\"\"k\"\":\"\"x\\ty\"\"}]\"\n");
    }

    @Test
    void csvKeepsAFormulaAsTextAndANumberAsItIs() {
        assertThat(print(Format.CSV, false, List.of(List.of("=1+1", -1), List.of("-2.5", "+A1"))))
                .isEqualTo("'=1+1,-1\n-2.5,'+A1\n");
    }

    @Test
    void tsvKeepsEachRowOnOneLine() {
        assertThat(print(Format.TSV, false, ROWS))
                .isEqualTo("北京\t0.00000010\n\tNULL\na,\"b\"\\t\\\\\\n\t[{\"k\":\"x\\ty\"}]\n");
    }

    @Test
    void jsonIsOneObjectALine() {
        assertThat(print(Format.JSON, true, ROWS)).isEqualTo("""
                {"s":"北京","v":0.00000010}
                {"s":"","v":null}
                {"s":"a,\\"b\\"\\t\\\\\\n","v":[{"k":"x\\ty"}]}
                """);
    }

    @Test
    void opIsPlainInEveryFormat() {
        List<List<Object>> rows = List.of(List.of(new Op("+I"), 1));

        assertThat(print(Format.CSV, false, rows)).isEqualTo("+I,1\n");
        assertThat(print(Format.JSON, false, rows)).isEqualTo("{\"s\":\"+I\",\"v\":1}\n");
    }

    @Test
    void emptyResultStillHasItsHeader() {
        assertThat(print(Format.TSV, true, List.of())).isEqualTo("s\tv\n");
        assertThat(print(Format.TABLE, false, List.of())).isEmpty();
    }
}
