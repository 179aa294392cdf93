package dev.skep.ingest.format;

import static dev.skep.ingest.format.DecodersTest.TIMES;
import static dev.skep.ingest.format.DecodersTest.assertReads;
import static dev.skep.ingest.format.DecodersTest.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.ingest.format.ChangeDecoder.Settings;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A message gives rows, or none, or is dirty ("!"), or stops the job ("!stop"). */
class ChangeDecodersTest {
    private static final String COLUMNS = "id INT, v STRING";

    private static void check(
            Function<Settings, ChangeDecoder> format, String columns, String message, @Nullable String expected)
            throws IOException {
        String outcome;
        try {
            outcome =
                    DecodersTest.read(format.apply(new Settings(row(columns), List.of(), TIMES, "o", false)), message);
        } catch (SkepException stop) {
            assertThat(stop.code()).isEqualTo(ErrorCode.SOURCE_CHANGED);
            assertThat(stop).hasMessageContaining("'o'='skip'");
            assertThat(DecodersTest.read(
                            format.apply(new Settings(row(columns), List.of(), TIMES, "o", true)), message))
                    .isEmpty();
            outcome = "!stop: " + stop.summary();
        }
        assertThat(outcome.startsWith("!stop")).as(outcome).isEqualTo(expected != null && expected.startsWith("!stop"));
        assertReads(outcome, expected == null ? "" : expected);
    }

    private static ChangeDecoder canal(Settings settings) {
        return new CanalDecoder(settings, null, null);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {"op":"r","after":{"ID":1,"v":"a"}}                                    | 1, a
            {"before":{"id":1,"v":"a"},"after":{"id":1,"v":null},"op":"u"}         | -U[1, a] +U[1, null]
            {"schema":{},"payload":{"op":"d","before":{"id":1},"after":null}}      | -D[1, null]
            {"op":"u","before":null,"after":{"id":1}}                              | !REPLICA IDENTITY FULL
            {"op":"d","before":null}                                               | !no 'before'
            {"op":"c","after":null}                                                | !no 'after'
            {"op":"c","after":"{\\"id\\":1}"}                                      | !'after' is not an object
            {"op":"c","after":{"id":1,"v":"__debezium_unavailable_value"}}         | !could not send its value
            {"op":"c","op":"d","after":{"id":1}}                                   | !'op' is given twice
            {"op":"c","after":{"id":1}} {"op":"c","after":{"id":2}}                | !more follows
            {"op":"x"}                                                             | !its 'op' is 'x'
            {"id":1,"v":"a"}                                                       | !needs the format json
            {"id":1,"payload":null}                                                | !needs the format json
            {"topic":"t","payload":{"op":"c","after":{"id":1}}}                    | 1, null
            {}                                                                     | !no 'op'
            {"op":"t","source":{"table":"t"}}                                      | !stop: the source table t was truncated
            {"op":"m","message":{"prefix":"p","content":"AQ=="}}                   |
            {"ts_ms":1716199200000}                                                |
            {"status":"BEGIN","id":"7","event_count":null,"data_collections":null} |
            {"schema":null,"payload":null}                                         |
            null                                                                   |
            {"source":{"snapshot":"true"},"ddl":"DROP TABLE IF EXISTS t"}          |
            {"source":{"snapshot":"false"},"ddl":"DROP TABLE IF EXISTS t"}         | !stop: the source table was dropped
            """)
    void debeziumMessage(String message, @Nullable String expected) throws IOException {
        check(DebeziumDecoder::new, COLUMNS, message, expected);
    }

    /** The second column is the name of the value's logical type, if the message has a schema. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            BOOLEAN          |                                       | 1                      | true
            DECIMAL(5,2)     |                                       | 123456.78              | !out of range
            DECIMAL(38,18)   |                                       | 1.000000000000000001   | 1.000000000000000001
            DECIMAL(5,2)     |                                       | "12.30"                | 12.30
            DECIMAL(6,2)     |                                       | "AeJA"                 | !Base64 of an unknown scale
            DECIMAL(7,2)     |                                       | "1234"                 | !Base64 of an unknown scale
            DECIMAL(9,2)     |                                       | "12E4"                 | !Base64 of an unknown scale
            DECIMAL(7,2)     |                                       | 1234                   | 1234.00
            DECIMAL(7,0)     |                                       | "1234"                 | 1234
            DECIMAL(6,2)     | org.apache.kafka.connect.data.Decimal | "AeJA"                 | 1234.56
            DECIMAL(7,2)     | org.apache.kafka.connect.data.Decimal | "1234"                 | -26588.24
            DECIMAL(5,2)     | org.apache.kafka.connect.data.Decimal | "AeJA"                 | !out of range
            DECIMAL(6,2)     | org.apache.kafka.connect.data.Decimal | 12.5                   | 12.50
            DOUBLE           | org.apache.kafka.connect.data.Decimal | "AeJA"                 | 1234.56
            STRING           | org.apache.kafka.connect.data.Decimal | "AeJA"                 | AeJA
            DECIMAL(6,3)     |                                       | {"scale":3,"value":"AeJA"} | 123.456
            DATE             |                                       | 19863                  | 2024-05-20
            DATE             |                                       | 1716163200000          | !out of range
            DATE             | io.debezium.time.Date                 | -719162                | 0001-01-01
            DATE             | io.debezium.time.Year                 | 2024                   | !no known unit
            TIMESTAMP(3)     |                                       | 1716199200123          | !no known unit
            BIGINT           | io.debezium.time.Timestamp            | 1716199200123          | 1716199200123
            TIMESTAMP(3)     | io.debezium.time.Timestamp            | 1716199200123          | 2024-05-20T10:00:00.123
            TIMESTAMP(6)     | io.debezium.time.MicroTimestamp       | -1                     | 1969-12-31T23:59:59.999999
            TIMESTAMP(6)     | io.debezium.time.MicroTimestamp       | 253402300799000000     | 9999-12-31T23:59:59
            TIMESTAMP(6)     | io.debezium.time.MicroTimestamp       | 9223372036825200000    | !out of range
            TIMESTAMP(9)     | io.debezium.time.NanoTimestamp        | 1                      | 1970-01-01T00:00:00.000000001
            TIMESTAMP_LTZ(3) | io.debezium.time.Timestamp            | 0                      | !has no time zone
            TIMESTAMP_LTZ(0) | io.debezium.time.ZonedTimestamp       | "2024-05-20T10:00:00Z" | 2024-05-20T10:00:00Z
            TIME(0)          | io.debezium.time.MicroTime            | 3660000000             | 01:01
            TIME(0)          | io.debezium.time.MicroTime            | 90000000000            | !out of range
            """)
    void debeziumValue(String type, @Nullable String logicalType, String value, String expected) throws IOException {
        String event = "{\"op\":\"c\",\"after\":{\"V\":" + value + "}}";
        String withSchema = """
                {"schema":{"type":"struct","fields":[{"type":"struct","field":"after","fields":[
                  {"name":"%s","parameters":{"scale":"2"},"field":"V"}]}]},"payload":%s}""".formatted(logicalType, event);

        check(DebeziumDecoder::new, "v " + type, logicalType == null ? event : withSchema, expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {"type":"INSERT","data":[{"id":"1","v":"a"},{"id":"2","v":null}]}                       | 1, a 2, null
            {"type":"INSERT","data":[{"id":"1"},{"id":"4294967297"}]}                               | !out of range
            {"type":"DELETE","data":[{"id":"1","v":"a"}],"old":null}                                | -D[1, a]
            {"type":"UPDATE","data":[{"id":"1","v":"a"},{"id":"2","v":"b"}],"old":[{"V":null},{"id":"3"}]} | -U[1, null] +U[1, a] -U[3, b] +U[2, b]
            {"type":"UPDATE","data":[{"id":"1"}],"old":null}                                        | !'old' values of 0
            {"type":"INSERT","data":null}                                                           | !no 'data'
            {"type":"UPDATE","data":null,"sql":"update t set v = 1"}                                | !stop: the source table was changed while
            {"type":"QUERY","isDdl":false,"data":null,"sql":"update t set v = 'drop table t'"}      |
            {"type":"ALTER","isDdl":true,"data":null}                                               |
            {"type":"CINDEX","isDdl":true,"data":null,"sql":"create index i on t (v)"}              |
            {"type":"MHEARTBEAT"}                                                                   |
            {"type":"TRUNCATE","isDdl":true,"table":"t"}                                            | !stop: the source table t was truncated
            {"type":"ERASE","isDdl":true}                                                           | !stop: the source table was dropped
            {"type":"ERASE","isDdl":true,"sql":"DROP /*!40005 TEMPORARY */ TABLE IF EXISTS x"}      |
            {"type":"RENAME","isDdl":true}                                                          | !stop: the source table was renamed
            {"type":"XAROLLBACK"}                                                                   | !stop: the source table may have had rows rolled back
            {"type":"UPSERT","data":[{"id":"1"}]}                                                   | !its 'type' is 'UPSERT'
            """)
    void canalMessage(String message, @Nullable String expected) throws IOException {
        check(ChangeDecodersTest::canal, COLUMNS, message, expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            BOOLEAN       | {"v":"tinyint(1)"} | 1                   | true
            BYTES         | {"v":"blob"}       | ab\\u0001ÿ          | [97, 98, 1, -1]
            BYTES         | {"v":"text"}       | 北京                | !is text, not bytes
            BYTES         | null               | AQI=                | [1, 2]
            TIMESTAMP(0)  | {"v":"datetime"}   | 0000-00-00 00:00:00 | null
            DATE NOT NULL | {"v":"date"}       | 0000-00-00          | !has no value
            DATE          | {"v":"date"}       | 2024-05-00          | !does not exist
            """)
    void canalValue(String type, String mysqlType, String value, String expected) throws IOException {
        String message = "{\"type\":\"INSERT\",\"mysqlType\":%s,\"data\":[{\"v\":\"%s\"}]}".formatted(mysqlType, value);

        check(ChangeDecodersTest::canal, "v " + type, message, expected);
    }

    /** Only the table shop.t is read. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            shop  | t     | ALTER TABLE t ADD COLUMN w INT COMMENT 'drop partition p, rename to x' |
            shop  | t     | alter table t drop index v, drop primary key, rename key id to i       |
            shop  | t     | ALTER TABLE t ALTER v DROP DEFAULT, CHANGE `v` V TEXT, MODIFY id BIGINT |
            shop  | t     | ALTER TABLE t DROP COLUMN other, DROP `partition`                      |
            shop  | t     | ALTER TABLE t ADD PARTITION (PARTITION p VALUES LESS THAN (9))         |
            shop  | t     | /* tool */ alter table `shop`.`t` drop partition p0                    | rows of a partition
            shop  | t     | ALTER TABLE t /*!50100 TRUNCATE PARTITION p0 */                        | rows of a partition
            shop  | t     | ALTER TABLE t ADD w INT, DROP `V`                                      | lost its column V
            shop  | t     | ALTER TABLE t CHANGE COLUMN v w TEXT                                   | column v renamed
            shop  | t     | ALTER TABLE t RENAME COLUMN v TO w                                     | column v renamed
            shop  | t     | ALTER TABLE t ADD v TEXT DEFAULT NULL, ADD w INT NOT NULL, ADD KEY v (v) |
            shop  | t     | ALTER TABLE t ADD COLUMN v VARCHAR(9) DEFAULT '' NULL                  | got the column v
            shop  | t     | ALTER TABLE t ADD (w DECIMAL(5, 2), `id` INT NOT NULL)                 | got the column id
            shop  | t     | ALTER TABLE t ADD v TIMESTAMP                                          | got the column v
            shop  | t     | ALTER TABLE t ADD v TEXT AS (concat(id, 'x')) STORED                   | got the column v
            shop  | t     | ALTER TABLE t MODIFY w INT, CHANGE v v INT                             | may change values of STRING
            shop  | t     | CREATE OR REPLACE TABLE t (id INT)                                     | was replaced
            shop  | old   | ALTER TABLE t RENAME TO old                                            | was renamed
            shop  | old   | RENAME TABLE t TO old, fresh TO t                                      | was renamed
            shop  | other | DROP TABLE other, `t`                                                  | was dropped
            shop  | other | ALTER TABLE other EXCHANGE PARTITION p WITH TABLE t                    | rows of a partition
            shop  | other | TRUNCATE other                                                         |
            shop  | other | ALTER TABLE other DROP COLUMN v                                        |
            other | t     | TRUNCATE t                                                             |
            mysql | ~~    | DROP DATABASE shop                                                     | with its database
            other | ~~    | DROP DATABASE other                                                    |
            """)
    void statementStopsTheJobOnlyIfItChangesTheTablesRows(
            String database, String table, String sql, @Nullable String effect) throws IOException {
        ChangeDecoder canal = new CanalDecoder(
                new Settings(row(COLUMNS), List.of(), TIMES, "o", false),
                Pattern.compile("shop"),
                Pattern.compile("t"));
        String message = "{\"type\":\"QUERY\",\"isDdl\":true,\"database\":\"%s\",\"table\":\"%s\",\"sql\":\"%s\"}"
                .formatted(database, table, sql);

        if (effect == null) {
            assertThat(canal.rows(message)).isEmpty();
        } else {
            assertThatThrownBy(() -> canal.rows(message)).hasMessageContainingAll("SOURCE_CHANGED", effect, sql);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {"type":"bootstrap-start","data":{}}                       |
            {"type":"bootstrap-insert","data":{"id":1,"v":["a","b"]}}  | 1, ["a","b"]
            {"type":"update","data":{"id":1,"v":"b"},"old":{"v":null}} | -U[1, null] +U[1, b]
            {"type":"update","data":{"id":1,"v":"b"},"old":{"j":{"v":1}}} | -U[1, b] +U[1, b]
            {"type":"update","data":{"id":1,"v":"b"}}                  | -U[1, b] +U[1, b]
            {"type":"delete","data":{"id":1.5}}                        | !not a whole number
            {"type":"table-alter","old":{},"sql":"alter table t add w int"} |
            {"type":"table-alter","sql":"alter table t drop v"}        | !stop: the source table lost its column v
            {"type":"table-drop","table":"t"}                          | !stop: the source table t was dropped
            """)
    void maxwellMessage(String message, @Nullable String expected) throws IOException {
        check(MaxwellDecoder::new, COLUMNS, message, expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {"op_type":"I","after":{"ID":1,"V":"a"}}                           | 1, a
            {"op_type":"U","before":{"ID":1,"V":"a"},"after":{"ID":2}}         | -U[1, a] +U[2, a]
            {"op_type":"U","before":{"ID":1,"V":"a"},"after":{"V":null}}       | -U[1, a] +U[1, null]
            {"op_type":"U","before":{},"after":{"ID":1,"V":"a"}}               | !its 'before' lacks id
            {"op_type":"D","before":{"ID":1}}                                  | -D[1, null]
            {"op_type":"T","table":"S.T"}                                      | !stop: the source table S.T was truncated
            """)
    void goldenGateMessage(String message, @Nullable String expected) throws IOException {
        check(OggDecoder::new, COLUMNS, message, expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            DECIMAL(8, 2) | DECIMAL(12, 2) NOT NULL COMMENT 'as (1)' | true
            DECIMAL(8, 2) | DECIMAL(12, 1)                           | false
            DECIMAL(8, 2) | DECIMAL(12)                              | false
            DECIMAL(8, 2) | BIGINT                                   | false
            DECIMAL(8, 2) | DOUBLE                                   | false
            BIGINT        | bigint(20) unsigned AUTO_INCREMENT       | true
            INT           | DECIMAL                                  | true
            INT           | INT GENERATED ALWAYS AS (1)              | false
            DOUBLE        | DOUBLE PRECISION DEFAULT (1)             | true
            DOUBLE        | DOUBLE(9, 2)                             | false
            DOUBLE        | FLOAT                                    | false
            TIMESTAMP(3)  | DATETIME(6)                              | true
            TIMESTAMP(3)  | DATETIME DEFAULT CURRENT_TIMESTAMP(3)    | false
            TIMESTAMP(0)  | DATE                                     | false
            STRING        | ENUM('a', 'b,c')                         | true
            """)
    void modifiedColumnStopsTheJobIfMysqlCouldRoundItsValues(String declared, String definition, boolean kept) {
        MysqlStatement statement = new MysqlStatement("ALTER TABLE t MODIFY COLUMN v " + definition + ", ADD w INT(9)");

        assertThat(statement.effectOn(row("v " + declared)) == null).isEqualTo(kept);
    }
}
