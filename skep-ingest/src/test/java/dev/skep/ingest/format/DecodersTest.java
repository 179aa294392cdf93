package dev.skep.ingest.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.flink.narrowing.NarrowingCheck;
import dev.skep.ingest.dirty.BadRecordException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.table.types.utils.TypeConversions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A record is read exactly, or is rejected with a reason that starts here with "!". */
class DecodersTest {
    private static final CsvSyntax CSV = new CsvSyntax(',', '"', '\\', false, ";", "NULL");
    static final TimeSyntax TIMES = new TimeSyntax(false, "date-format", null);

    private static CsvDecoder csv(RowType type) {
        return new CsvDecoder(type, CSV, new CsvHeader("csv.header", null, type.getFieldNames(), CSV), TIMES);
    }

    private static LogicalType type(String text) {
        return LogicalTypeParser.parse(text, DecodersTest.class.getClassLoader());
    }

    static RowType row(String fields) {
        return (RowType) type("ROW<" + fields + ">");
    }

    static String read(TextDecoder decoder, String record) throws IOException {
        return read(decoder, record.getBytes(StandardCharsets.UTF_8));
    }

    private static String read(TextDecoder decoder, byte[] record) throws IOException {
        List<RowData> rows = new ArrayList<>();
        try {
            decoder.deserialize(record, new ListCollector<>(rows));
        } catch (BadRecordException e) {
            assertThat(rows).isEmpty();
            return "!" + e.getMessage();
        }
        DataStructureConverter<Object, Object> external =
                DataStructureConverters.getConverter(TypeConversions.fromLogicalToDataType(decoder.type));
        external.open(DecodersTest.class.getClassLoader());
        return String.join(
                " ",
                rows.stream()
                        .map(row -> external.toExternal(row).toString().replaceAll("^\\+I\\[(.*)]$", "$1"))
                        .toList());
    }

    static void assertReads(String actual, String expected) {
        if (expected.startsWith("!")) {
            assertThat(actual).startsWith("!").contains(expected.substring(1));
        } else {
            assertThat(actual).isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            DECIMAL(38,18)   | 12345.123456789012345678    | 12345.123456789012345678
            DECIMAL(5,2)     | 123456.7                    | !v is DECIMAL(5, 2), and '123456.7' is out of range
            DECIMAL(5,2)     | 999.995                     | !out of range
            DECIMAL(5,2)     | -0.005                      | -0.01
            DECIMAL(5,2)     | 1e999999999                 | !out of range
            DECIMAL(5,2)     | 1e-999999999                | 0.00
            DECIMAL(2,2)     | 0                           | 0.00
            TINYINT          | -128                        | -128
            TINYINT          | 128                         | !out of range
            SMALLINT         | 32768                       | !out of range
            INT              | 2147483648                  | !out of range
            INT              | 1.5                         | !not a whole number
            INT              | 1e-999999999                | !not a whole number
            INT              | 3.0e2                       | 300
            INT              | true                        | !not a number
            BIGINT           | 9007199254740993.0          | 9007199254740993
            BIGINT           | -9223372036854775809        | !out of range
            BOOLEAN          | "TRUE"                      | true
            BOOLEAN          | "yes"                       | !neither true nor false
            BOOLEAN          | 1                           | true
            BOOLEAN          | "0"                         | false
            BOOLEAN          | 2                           | !neither true nor false
            FLOAT            | 1e39                        | !out of range
            DOUBLE           | 1e309                       | !out of range
            DOUBLE           | "-Infinity"                 | -Infinity
            DOUBLE           | "30d"                       | !not a number
            VARCHAR(3)       | "北京😀"                    | 北京😀
            VARCHAR(3)       | "abcd"                      | !has 4 characters
            CHAR(1)          | "ab"                        | !has 2 characters
            BYTES            | "AQI="                      | [1, 2]
            BYTES            | "a?"                        | !not Base64
            DATE             | "2024-02-29"                | 2024-02-29
            DATE             | "2023-02-29"                | !does not exist
            DATE             | "+999999999-01-01"          | !out of range
            DATE             | "2024/05/20"                | 2024-05-20
            DATE             | "2024.5.2"                  | 2024-05-02
            DATE             | "2024-5-2"                  | 2024-05-02
            DATE             | 20240520                    | 2024-05-20
            DATE             | "2024年5月20日"             | 2024-05-20
            DATE             | "20-MAY-2024"               | 2024-05-20
            DATE             | "June 5, 2024"              | 2024-06-05
            DATE             | "2024-05-20 00:00:00"       | 2024-05-20
            DATE             | "2024-05-20 00:00:01"       | !has a time of day
            DATE             | "2023/02/29"                | !does not exist
            DATE             | "05/06/2024"                | !Give the layout, such as 'date-format'='d/M/yyyy'
            DATE             | "20.05.2024"                | !'date-format'='d.M.yyyy'
            DATE             | "24/05/20"                  | !day or the month first
            DATE             | 45432                       | !not written like 2024-12-31
            TIME(0)          | "1:02 pm"                   | 13:02
            TIME(0)          | "24:00:00"                  | !does not exist
            TIMESTAMP(3)     | "2024/5/20 9:05"            | 2024-05-20T09:05
            TIMESTAMP(3)     | "2024/05/20 12:05:06.5 AM"  | 2024-05-20T00:05:06.500
            TIMESTAMP(3)     | "2024-05-20T09:05:06"       | 2024-05-20T09:05:06
            TIMESTAMP(3)     | "2024-05-20"                | 2024-05-20T00:00
            TIMESTAMP(3)     | "2024-05-20T09:05:06Z"      | !needs a TIMESTAMP_LTZ
            TIMESTAMP_LTZ(0) | "2024/02/03 8:00 +0800"     | 2024-02-03T00:00:00Z
            TIMESTAMP_LTZ(0) | "2024-02-03 08:00:00+08"    | 2024-02-03T00:00:00Z
            TIMESTAMP_LTZ(0) | "2024-02-03 08:00:00"       | !has no time zone
            TIME(3)          | "01:02:03.456"              | 01:02:03.456
            TIMESTAMP(3)     | "2024-02-30 00:00:00"       | !does not exist
            TIMESTAMP(3)     | "2024-02-03 04:05:06.7891"  | 2024-02-03T04:05:06.789
            TIMESTAMP(3)     | 1700000000                  | !not written like 2024-12-31 23:59:59
            TIMESTAMP_LTZ(0) | "2024-02-03 08:00:00+08:00" | 2024-02-03T00:00:00Z
            """)
    void valueIsReadAlikeInBothFormats(String type, String value, String expected) throws IOException {
        assertReads(read(new JsonDecoder(row("v " + type), false, TIMES), "{\"v\":" + value + "}"), expected);
        assertReads(read(csv(row("v " + type)), value), expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            v INT                        | {"other":[{"v":"x"}]}           | null
            v INT NOT NULL               | {}                              | !is missing
            v INT NOT NULL               | {"v":null}                      | !has no value
            v INT                        | {"v":1,"v":2}                   | !v is given twice
            userid INT                   | {"userId":1}                    | 1
            userid INT NOT NULL          | {"USERID":1}                    | 1
            userid INT                   | {"userId":"x"}                  | !userid is INT
            userid INT                   | {"userId":{"a":[]},"userid":2,"USERID":3} | 2
            userid INT                   | {"userId":1,"userid":null}      | null
            userid INT                   | {"userId":1,"UserID":1}         | !given twice, as 'userId' and as 'UserID'
            id INT, ID INT               | {"ID":1}                        | null, 1
            id INT, ID INT               | {"Id":1}                        | !'Id' could be id or ID
            v ARRAY<ROW<n INT>>, w INT   | {"V":[{"N":"x","o":[1]},{}],"v":[{"N":1}],"W":2} | [+I[1]], 2
            v MAP<STRING,INT>            | {"V":{"A":1}}                   | {A=1}
            v INT                        | {"v":{"a":1}}                   | !not a number
            v INT                        | [{"v":1},{"v":2}]               | 1 2
            v INT                        | [{"v":1},null]                  | !'null' is not a JSON object
            v INT                        | 7                               | !not a JSON object
            v INT                        | {"v":1} x                       | !more follows
            v INT                        | {"v":1}{"v":2}                  | !more follows
            v INT                        | {"v":1                          | !it is not JSON
            v INT                        | [{"v":1}                        | !it is not JSON
            v STRING                     | {"v":{"n": 0.10000000000000000001}} | {"n": 0.10000000000000000001}
            v STRING                     | {"v":"\\ud800"}                 | !'\\ud800' has half of a surrogate pair
            v BYTES                      | {"v":1234}                      | !not a string
            v ARRAY<ROW<n DECIMAL(3,1)>> | {"v":[{"n":1},null,{}]}         | [+I[1.0], null, +I[null]]
            v ARRAY<ROW<n DECIMAL(3,1)>> | {"v":[{"n":100}]}               | !v[].n is DECIMAL(3, 1)
            v ARRAY<INT>                 | {"v":1}                         | !not an array
            v MAP<STRING,INT>            | {"v":{"a":null}}                | {a=null}
            v MAP<STRING,INT>            | {"v":{"a":1,"a":2}}             | !the key 'a' twice
            """)
    void jsonRecord(String columns, String record, String expected) throws IOException {
        assertReads(read(new JsonDecoder(row(columns), false, TIMES), record), expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            a INT, b STRING                 | 1,"x,""y\\"z"  | 1, x,"y"z
            a INT, b STRING                 | NULL,x\\,y     | null, x,y
            a INT, b STRING                 | 1              | !it has 1 field, not 2
            a INT, b STRING                 | 1,x,           | 1, x
            a INT, b STRING                 | 1,x,y          | !it has 3 fields, not 2
            a INT, b STRING                 | 1,"x"y         | !text follows a closing quote
            a INT, b STRING                 | ,x             | !csv.null-literal
            a INT, b STRING                 | 1;x            | !set 'csv.field-delimiter'=';'
            a STRING, b STRING              | A,B            | !it is a header
            a STRING, b STRING              | a,x            | a, x
            a INT NOT NULL                  | NULL           | !has no value
            a ARRAY<INT>, b ROW<x INT,y INT> | 1;NULL,2;3    | [1, null], +I[2, 3]
            a ROW<x INT,y INT>              | 1;2;3          | !a has 3 fields, not 2
            """)
    void csvRecord(String columns, String record, String expected) throws IOException {
        assertReads(read(csv(row(columns)), record), expected);
    }

    @Test
    void messageMustBeOneRecordOfUtf8() throws IOException {
        CsvDecoder text = csv(row("v STRING"));

        assertReads(read(text, new byte[] {'a', (byte) 0xE9, 'b'}), "!byte 2 is not UTF-8");
        assertReads(read(text, "\uFFFD\r\n"), "\uFFFD");
        assertReads(read(text, "a\nb"), "!more than one line");
        assertReads(read(new JsonDecoder(row("v INT"), false, TIMES), "{\"x\":" + "[".repeat(100_000)), "!not JSON");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            d/M/yyyy   | DATE          | 05/06/2024     | 2024-06-05
            M/d/yyyy   | DATE          | 05/06/2024     | 2024-05-06
            M/d/yyyy   | DATE          | 20/06/2024     | !does not exist
            M/d/yyyy   | DATE          | 5/6/24         | !not written like M/d/yyyy
            d/M/yyyy   | DATE          | 2024-05-06     | 2024-05-06
            yyyy-dd-MM | DATE          | 2024-05-06     | 2024-06-05
            yyyy-dd-MM | DATE          | 2024-05-20     | !does not exist
            d.M.yyyy   | TIMESTAMP(0)  | 5.6.2024 14:30 | 2024-06-05T14:30
            """)
    void optionGivesTheLayoutOfDates(String layout, String type, String value, String expected) throws IOException {
        JsonDecoder json = new JsonDecoder(row("v ROW<d " + type + ">"), false, new TimeSyntax(false, "o", layout));

        assertReads(
                read(json, "{\"v\":{\"d\":\"" + value + "\"}}"),
                expected.startsWith("!") ? expected : "+I[" + expected + "]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"dd/mm/yyyy", "DD/MM/YYYY", "MM/yyyy", "d/M/yyyy HH:mm", "%d/%m/%Y", "{"})
    void layoutThatIsNoDatesIsRefused(String layout) {
        assertThatThrownBy(() -> new TimeSyntax(false, "o", layout)).hasMessageContaining("not the layout of a date");
    }

    @Test
    void messageThatIsAHeaderInAnotherOrderStopsTheJob() {
        assertThatThrownBy(() -> read(csv(row("a STRING, b STRING")), "b,a"))
                .hasMessageStartingWith("error[SOURCE_MISMATCH]");
    }

    @Test
    void namesStillMatchAfterManyUnknownOnes() throws IOException {
        JsonDecoder json = new JsonDecoder(row("v INT"), false, TIMES);
        for (int i = 0; i < 5000; i++) {
            json.rows("{\"other" + i + "\":0}");
        }

        assertReads(read(json, "{\"V\":1}"), "1");
    }

    @Test
    void jsonOptionsAreFollowed() throws IOException {
        JsonDecoder strict = new JsonDecoder(row("t TIMESTAMP(0)"), true, new TimeSyntax(true, "date-format", null));

        assertReads(read(strict, "{\"t\":\"2024-01-02T03:04:05\"}"), "2024-01-02T03:04:05");
        assertReads(read(strict, "{}"), "!is missing");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            DECIMAL(38,18)              | DECIMAL(5,2)                | 999.994       | 123456.7
            DECIMAL(6,3)                | DECIMAL(5,2)                | -999.994      | 999.995
            INT                         | DECIMAL(10,1)               | 999999999     | 1000000000
            DOUBLE                      | DECIMAL(38,0)               | 1e37          | "NaN"
            STRING                      | VARCHAR(2)                  | "北😀 "       | "abc"
            MAP<STRING,ROW<a ARRAY<INT>>> | MAP<STRING,ROW<a ARRAY<DECIMAL(2,0)>>> | {"k":{"a":[99,null]}} | {"k":{"a":[100]}}
            """)
    void valueThatACastWouldLoseIsRefused(String from, String to, String fitting, String unfitting) throws IOException {
        JsonDecoder json = new JsonDecoder(row("v " + from), false, TIMES);
        RowData.FieldGetter field = RowData.createFieldGetter(type(from), 0);
        Object good = field.getFieldOrNull(json.rows("{\"v\":" + fitting + "}").get(0));
        Object bad = field.getFieldOrNull(json.rows("{\"v\":" + unfitting + "}").get(0));
        NarrowingCheck fits =
                NarrowingCheck.ifNarrowing("t.v", type(from), type(to), true).orElseThrow();

        assertThat(fits.pass(good)).isSameAs(good);
        assertThatThrownBy(() -> fits.pass(bad)).hasStackTraceContaining("does not fit t.v");
        assertThat(NarrowingCheck.ifNarrowing("t.v", type(to), type(to), true)).isEmpty();
    }
}
