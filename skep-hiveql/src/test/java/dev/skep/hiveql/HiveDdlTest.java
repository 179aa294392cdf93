package dev.skep.hiveql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.hiveql.tree.Command;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HiveDdlTest {
    @Test
    void transactionalTableBecomesFlinksCreateTable() {
        assertThat(ParsedStatement.of("""
                create table if not exists ods.Clicks (
                  User string not null comment "who's there", hour int, Amount decimal, raw binary, at timestamp,
                  s struct<Date:date comment 'x', tags:map<string,array<varchar(9)>>>,
                  constraint PK primary key (user) disable novalidate rely)
                comment '点击' partitioned by (DT string comment 'day')
                clustered by (USER) into 8 buckets stored as orc tblproperties ("orc.compress"='ZSTD')
                """, Dialect.FLINK).translation()).contains("""
                CREATE TABLE IF NOT EXISTS `ods`.`Clicks` (
                  `user` STRING NOT NULL COMMENT 'who''s there',
                  `hour` INT,
                  `amount` DECIMAL(10, 0),
                  `raw` BYTES,
                  `at` TIMESTAMP(9),
                  `s` ROW<`Date` DATE, `tags` MAP<STRING, ARRAY<VARCHAR(9)>>>,
                  `dt` STRING COMMENT 'day',
                  CONSTRAINT `pk` PRIMARY KEY (`user`) NOT ENFORCED
                ) COMMENT '点击'
                DISTRIBUTED BY HASH(`user`) INTO 8 BUCKETS
                PARTITIONED BY (`dt`)
                WITH (
                  'hive.storage.file-format' = 'orc',
                  'connector' = 'hive',
                  'orc.compress' = 'ZSTD'
                )""");
    }

    @Test
    void storageClausesBecomeOptions() {
        assertThat(flat("""
                CREATE EXTERNAL TABLE t (a INT, PRIMARY KEY (a) DISABLE NOVALIDATE)
                CLUSTERED BY (a) SORTED BY (a DESC) INTO 2 BUCKETS
                ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\;' ESCAPED BY '\\\\' NULL DEFINED AS '' LOCATION '/a b'"""))
                .doesNotContain("PRIMARY KEY")
                .contains(
                        "'hive.is-external' = 'true'",
                        "'hive.storage.file-format' = 'textfile'",
                        "'hive.serde.info.prop.field.delim' = ';'",
                        "'hive.serde.info.prop.escape.delim' = '\\'",
                        "'hive.serde.info.prop.serialization.null.format' = ''",
                        "'hive.location-uri' = '/a b'",
                        "'hive.sorted-by' = 'a DESC'",
                        "'hive.norely-primary-key' = 'a'");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE TABLE t (a INT) PARTITIONED BY (dt STRING)",
                "CREATE TABLE t (a INTEGER, dt STRING) PARTITIONED BY (DT string)",
                "CREATE TABLE t (dt STRING, a INT) PARTITIONED BY (dt STRING)",
                "CREATE TABLE t (a INT, dt STRING) PARTITIONED BY (dt)"
            })
    void partitionColumnMayBeRepeatedInTheColumnList(String statement) {
        assertThat(flat(statement)).isEqualTo("CREATE TABLE `t` ( `a` INT, `dt` STRING ) PARTITIONED BY (`dt`)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            CREATE TABLE t (a STRUCT<x:INT>, hour INT) | CREATE TABLE `t` ( `a` ROW<`x` INT>, `hour` INT )
            CREATE TABLE stored (value INT, comment INT) | CREATE TABLE `stored` ( `value` INT, `comment` INT )
            CREATE TABLE t (`a``b` INT COMMENT '\\') --') | CREATE TABLE `t` ( `a``b` INT COMMENT ''') --' )
            CREATE MANAGED TABLE t (a INT) | CREATE TABLE `t` ( `a` INT ) WITH ( 'transactional' = 'true', 'connector' = 'hive' )
            USE DATABASE ods | USE `ods`
            use default | USE `default`
            CREATE SCHEMA IF NOT EXISTS user | CREATE DATABASE IF NOT EXISTS `user`
            CREATE DATABASE d COMMENT "c" LOCATION '/d' WITH DBPROPERTIES ('k'='v') | CREATE DATABASE `d` COMMENT 'c' WITH ( 'hive.database.location-uri' = '/d', 'k' = 'v' )
            """)
    void hivesStatementsAreTranslated(String hive, String flink) {
        assertThat(flat(hive)).isEqualTo(flink);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE TABLE k (a INT, location STRING) WITH ('connector' = 'kafka', 'x' = 'STORED AS')",
                "CREATE TABLE k (a STRUCT<x:INT>) WITH ('connector' = 'kafka')",
                "CREATE TABLE k (a INT) PARTITIONED BY (a) WITH ('connector' = 'filesystem')",
                "CREATE TEMPORARY TABLE k (a INT)",
                "CREATE TABLE t (a INT) DISTRIBUTED BY HASH(a) INTO 4 BUCKETS",
                "CREATE TABLE t (ts TIMESTAMP, WATERMARK FOR ts AS ts)",
                "CREATE TABLE t (a ROW<x INT>)",
                "CREATE TABLE t (a BYTES, b VARCHAR)",
                "CREATE TABLE t (b VARCHAR)",
                "CREATE TABLE t (a INT ARRAY)",
                "CREATE TABLE t (a ARRAY<INT NOT NULL>)",
                "CREATE TABLE t (a INT, b AS a + 1)",
                "CREATE TABLE t (a INT METADATA)",
                "CREATE TABLE t (a TIMESTAMP(3))",
                "CREATE TABLE t (a INT PRIMARY KEY NOT ENFORCED)",
                "CREATE TABLE t (a INT COMMENT 'it''s')",
                "CREATE TABLE t (a INT COMMENT 'C:\\')",
                "CREATE TABLE t (dt STRING, a INT) PARTITIONED BY (dt)",
                "CREATE TABLE t LIKE s",
                "CREATE TABLE t AS SELECT location FROM s",
                "CREATE OR REPLACE TABLE t AS SELECT 1",
                "CREATE DATABASE d WITH ('k' = 'v')",
                "CREATE VIEW v AS SELECT 1",
                "USE ods",
                "USE CATALOG hive",
                "SELECT 1",
                ""
            })
    void flinksStatementsPassThrough(String statement) {
        assertThat(ParsedStatement.of(statement, Dialect.FLINK).translation()).isEmpty();
    }

    @Test
    void inTheHiveDialectSharedFormsAreHivesAndConnectorsStillWork() {
        assertThat(ParsedStatement.of("USE user", Dialect.HIVE).translation()).contains("USE `user`");
        assertThat(ParsedStatement.of("CREATE TABLE k (a INT) WITH ('connector'='kafka')", Dialect.HIVE)
                        .translation())
                .isEmpty();
        assertThat(ParsedStatement.of("CREATE TABLE t AS SELECT 1", Dialect.HIVE)
                        .hiveQl())
                .containsInstanceOf(Command.CreateAs.class);
        assertThatThrownBy(() -> ParsedStatement.of("CREATE TABLE t WITH ('a' = 'b') AS SELECT 1", Dialect.HIVE))
                .hasMessageContaining("cannot take a query in Hive's dialect");
    }

    /** The caret marks where the error must point, and is taken out first. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            (a INT) ^STORD AS ORC | STORED, TBLPROPERTIES or the end of the statement, but found 'STORD'
            (a INT) STORED ^ORC | expected AS or BY, but found 'ORC'
            (a INT) STORED AS ^OCR | OCR is not a file format
            (hour INT, b ^STRNG) | expected a Hive type
            (a INT ^b INT) STORED AS ORC | ')' or ',', but found 'b'
            (a INT^， b INT) STORED AS ORC | but found '，'
            (a INT, ^) STORED AS ORC | expected a name, but found ')'
            (a INT ^STORED AS ORC | but found 'STORED'
            (a STRUCT<x ^INT>) | expected ':'
            (a INT) CLUSTERED BY (a) INTO 4^ | expected BUCKETS, but found the end of the statement
            (a INT) CLUSTERED BY (a) INTO ^0 BUCKETS | the number of buckets must be
            (a INT) CLUSTERED BY (^b) INTO 2 BUCKETS | b is not a data column
            (a INT) TBLPROPERTIES ('a' = ^true) | expected a quoted string
            (a INT) LOCATION ^'/a | this string is never closed
            (a INT) STORED AS ORC ^WITH ('a'='b') | write TBLPROPERTIES
            (a INT) STORED AS ORC ^STORED AS ORC | appears twice
            (a INT) STORED AS ORC TBLPROPERTIES (^'connector'='kafka') | 'connector' is 'hive' earlier
            (a INT, ^A INT) STORED AS ORC | appears twice
            (a INT, dt INT) PARTITIONED BY (^dt STRING) | is STRING here, but INT in the column list
            (a INT) PARTITIONED BY (^dt) STORED AS ORC | needs a type
            (a DECIMAL(^39)) STORED AS ORC | from 1 to 38
            (a CHAR(^99999999999)) STORED AS ORC | from 1 to 255
            (a MAP<^ARRAY<INT>,INT>) STORED AS ORC | primitive
            (a INT, ^PRIMARY KEY (a)) STORED AS ORC | add DISABLE NOVALIDATE RELY
            (a INT) ^SKEWED BY (a) ON (1) | SKEWED BY is not supported
            (a INT) ^STORED BY 'handler' | STORED BY is not supported
            PARTITIONED BY (^p INT) AS SELECT 1 | gives the partition column p its type
            (a INT ^DEFAULT 1) | DEFAULT constraints are not supported
            (a INT, ^CHECK (a > 0)) | CHECK constraints are not supported
            (a INT, CONSTRAINT f ^FOREIGN KEY (a) REFERENCES b(a) DISABLE NOVALIDATE) | FOREIGN KEY
            (a ^UNIONTYPE<INT,STRING>) | UNIONTYPE is not supported
            (a ^TIMESTAMP WITH LOCAL TIME ZONE) STORED AS ORC | LOCAL TIME ZONE is not supported
            """)
    void faultIsNamedWhereItIs(String marked, String message) {
        String statement = "CREATE TABLE t\r\n" + marked.replace("^", "");

        assertThatThrownBy(() -> ParsedStatement.of(statement, Dialect.FLINK).translation())
                .hasMessageContaining(message)
                .isInstanceOfSatisfying(
                        HiveQlException.class,
                        e -> assertThat(List.of(e.line(), e.column())).containsExactly(2, marked.indexOf('^') + 1));
    }

    @Test
    void temporaryHiveTableIsRefused() {
        assertThatThrownBy(() -> flat("CREATE TEMPORARY TABLE t (a INT) STORED AS ORC"))
                .hasMessageContaining("TEMPORARY");
    }

    @Test
    void sizeAndNestingHaveLimits() {
        assertThat(flat(nested(Parsing.MAX_TYPE_DEPTH))).contains("INT" + ">".repeat(Parsing.MAX_TYPE_DEPTH));
        assertThatThrownBy(() -> flat(nested(50_000))).hasMessage("types may be nested at most 32 deep");
        assertThatThrownBy(
                        () -> flat("CREATE EXTERNAL TABLE t (a INT) COMMENT '" + "x".repeat(Parsing.MAX_LENGTH) + "'"))
                .hasMessage("a Hive statement may have at most 1000000 characters");
    }

    private static String nested(int depth) {
        return "CREATE TABLE t (a " + "ARRAY<".repeat(depth) + "INT" + ">".repeat(depth) + ") STORED AS ORC";
    }

    private static String flat(String statement) {
        return ParsedStatement.of(statement, Dialect.FLINK)
                .translation()
                .orElseThrow()
                .lines()
                .map(String::strip)
                .collect(Collectors.joining(" "));
    }
}
