package dev.skep.ingest.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skep.ingest.dirty.DirtyRecord;
import dev.skep.ingest.format.ChangeDecoder.Settings;
import dev.skep.ingest.format.CsvDecoder;
import dev.skep.ingest.format.CsvHeader;
import dev.skep.ingest.format.CsvSyntax;
import dev.skep.ingest.format.DebeziumDecoder;
import dev.skep.ingest.format.FileRecords;
import dev.skep.ingest.format.JsonDecoder;
import dev.skep.ingest.format.TimeSyntax;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.src.util.CheckpointedPosition;
import org.apache.flink.connector.file.src.util.RecordAndPosition;
import org.apache.flink.connector.file.table.DeserializationSchemaAdapter;
import org.apache.flink.formats.common.TimestampFormat;
import org.apache.flink.formats.json.JsonParserRowDataDeserializationSchema;
import org.apache.flink.formats.json.debezium.DebeziumJsonDeserializationSchema;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TinyIntType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.utils.TypeConversions;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LineFormatTest {
    private static final RowType NUMBER = RowType.of(new IntType());
    private static final TimeSyntax TIMES = new TimeSyntax(false, "date-format", null);
    private static final CsvSyntax COMMAS = new CsvSyntax(',', '"', CsvSyntax.NONE, true, ";", null);
    private static final LineFormat CSV = csv(RowType.of(new IntType(), VarCharType.STRING_TYPE), null);
    private static final LineFormat JSON = json(NUMBER);
    private static final RowType PEOPLE = RowType.of(
            new LogicalType[] {VarCharType.STRING_TYPE, VarCharType.STRING_TYPE, VarCharType.STRING_TYPE},
            new String[] {"user_id", "name", "city"});
    private static final CheckpointedPosition START = new CheckpointedPosition(CheckpointedPosition.NO_OFFSET, 0);

    @TempDir
    Path directory;

    private static LineFormat csv(RowType type, @Nullable String header) {
        return new LineFormat(
                new CsvDecoder(type, COMMAS, new CsvHeader("csv.header", header, type.getFieldNames(), COMMAS), TIMES),
                false,
                null);
    }

    private static LineFormat json(RowType type) {
        return new LineFormat(new JsonDecoder(type, false, TIMES), false, null);
    }

    private static LineFormat debezium(RowType type) {
        Function<RowType, DebeziumDecoder> decoder =
                columns -> new DebeziumDecoder(new Settings(columns, List.of(), TIMES, "on-table-change", false));
        return new LineFormat(decoder.apply(type), false, decoder.apply(RowType.of()));
    }

    private FileSourceSplit split(byte[] content) throws IOException {
        Path file = Files.write(directory.resolve("rows"), content);
        return new FileSourceSplit(
                "0", new org.apache.flink.core.fs.Path(file.toUri()), 0, content.length, 0, content.length);
    }

    private FileSourceSplit split(String content) throws IOException {
        return split(content.getBytes(StandardCharsets.UTF_8));
    }

    private String text(RowData row) {
        return row instanceof DirtyRecord
                ? row.toString().replace(" of " + directory.resolve("rows"), "")
                : row.toString().replaceFirst("^\\+I", "");
    }

    /** Restores the reader after every record. */
    private List<String> read(LineFormat format, byte[] content) throws IOException {
        return read(format, format, content);
    }

    private List<String> read(LineFormat first, LineFormat later, byte[] content) throws IOException {
        FileSourceSplit split = split(content);
        CheckpointedPosition position = START;
        List<String> read = new ArrayList<>();
        for (LineFormat format = first; ; format = later) {
            try (BulkFormat.Reader<RowData> reader =
                    format.restoreReader(new Configuration(), split.updateWithCheckpointedPosition(position))) {
                BulkFormat.RecordIterator<RowData> batch = reader.readBatch();
                if (batch == null) {
                    return read;
                }
                RecordAndPosition<RowData> row = batch.next();
                read.add(text(row.getRecord()));
                position = new CheckpointedPosition(row.getOffset(), row.getRecordSkipCount());
            }
        }
    }

    private List<String> read(LineFormat format, String content) throws IOException {
        FileSourceSplit split = split(content);
        List<String> restored = read(format, content.getBytes(StandardCharsets.UTF_8));
        assertThat(rest(format, split, START).values()).containsExactlyElementsOf(restored);
        return restored;
    }

    /** Reads on without a restore. Each row is under the position that follows it. */
    private Map<CheckpointedPosition, String> rest(
            BulkFormat<RowData, FileSourceSplit> format, FileSourceSplit split, CheckpointedPosition from)
            throws IOException {
        Map<CheckpointedPosition, String> rows = new LinkedHashMap<>();
        try (var reader = format.restoreReader(new Configuration(), split.updateWithCheckpointedPosition(from))) {
            for (var batch = reader.readBatch(); batch != null; batch = reader.readBatch()) {
                for (var row = batch.next(); row != null; row = batch.next()) {
                    rows.put(
                            new CheckpointedPosition(row.getOffset(), row.getRecordSkipCount()), text(row.getRecord()));
                }
            }
        }
        return rows;
    }

    @Test
    void restoringAfterEveryRecordRepeatsNone() throws IOException {
        assertThat(read(
                        JSON,
                        "\uFEFF{\"f0\":1,\"s\":\"}{\"}\n\n[{\"f0\":2},{\"f0\":3}]\r\n[]\r{\"f0\":4,\"o\":{}} \n{}{}"))
                .containsExactly(
                        "(1)",
                        "(2)",
                        "(3)",
                        "line 4: it holds no row",
                        "(4)",
                        "line 6: more follows the first JSON value");
    }

    @Test
    void aPositionMeansTheSameLineAfterAColumnIsWidened() throws IOException {
        LineFormat narrow = json(RowType.of(new TinyIntType()));

        assertThat(read(narrow, JSON, "[{\"f0\":1},{\"f0\":300}]\n{\"f0\":2}".getBytes(StandardCharsets.UTF_8)))
                .satisfiesExactly(
                        dirty -> assertThat(dirty).startsWith("line 1: "),
                        row -> assertThat(row).isEqualTo("(2)"));
    }

    @Test
    void lenientReadingGoesOnPastALineThatItDrops() throws IOException {
        var flinks = new JsonParserRowDataDeserializationSchema(
                NUMBER, InternalTypeInfo.of(NUMBER), false, true, TimestampFormat.SQL);

        assertThat(read(new LineFormat(flinks, true, null), "{\"f0\":1}\n{\"f0\":\nx\n{\"f0\":2}"))
                .containsExactly("(1)", "(2)");
    }

    @Test
    void quotedLineBreaksStayInTheirRecordAndAStrayQuoteSpoilsOnlyItsLine() throws IOException {
        assertThat(read(
                        CSV,
                        "# \"\n1,\"a\r\n\n#b\"\n\n2,\"stray\n3,c\n4,\"d\"\nx,\"e\n5,f\"\n6,5\" nail\n7,\"open\n8,g"))
                .containsExactly(
                        "(1,a\r\n\n#b)",
                        "line 6: a quote is never closed",
                        "(3,c)",
                        "(4,d)",
                        "line 9: f0 is INT, and 'x' is not a number",
                        "(6,5\" nail)",
                        "line 12: a quote is never closed",
                        "(8,g)");
    }

    @Test
    void fileInUtf16IsRefusedWhole() {
        assertThatThrownBy(() -> read(CSV, "1,a\n".getBytes(StandardCharsets.UTF_16)))
                .hasStackTraceContaining("is in UTF-16");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1,Ann,Oslo\n2,Bo,Rome",
                "user_id,name,city\n1,Ann,Oslo\n2,Bo,Rome\n",
                "\uFEFF\"User ID\", NAME,City,\r\n1,Ann,Oslo,\r\n2,Bo,Rome",
                "sep=;\nuser_id;name;city\n1;Ann;Oslo\n2;Bo;\"Rome\"",
                "user_id\tname\tcity\n1\tAnn\tOslo\n2\tBo\tRome",
                "user_id, \"name\", city\n1, \"Ann\", Oslo\n2,Bo, Rome",
                "city,userId,name\nOslo,1,Ann\nRome,2,Bo",
                ",name,age,city,user_id\n0,Ann,30,Oslo,1\n1,Bo,40,Rome,2",
                "Users, May 2024\n\nExported today,,\n,,\nname,city,user_id\nAnn,Oslo,1\nBo,Rome,2",
                "user_id,name,city\n1,Ann,Oslo\n\uFEFFcity,name,user_id\nRome,Bo,2"
            })
    void csvGivesTheSameRowsWithAnyHeader(String file) throws IOException {
        assertThat(read(csv(PEOPLE, null), file)).containsExactly("(1,Ann,Oslo)", "(2,Bo,Rome)");
    }

    @Test
    void doubtfulHeaderIsNeitherARowNorDropped() throws IOException {
        LineFormat people = csv(PEOPLE, null);

        assertThat(read(people, "user_id,full name,city\n1,Ann,Oslo"))
                .containsExactly(
                        "line 1: it looks like a header, but lacks the name name. Give the header's names in 'csv.header'",
                        "(1,Ann,Oslo)");
        assertThat(read(people, "Report,May,2024\nname,city,user_id\nAnn,Oslo,1\nBo,Rome,2,x"))
                .containsExactly(
                        "line 1: it stands above the header, which is on line 2",
                        "(1,Ann,Oslo)",
                        "line 4: it has 4 fields, not 3");
        assertThatThrownBy(() -> read(people, "city,full name,user_id\nOslo,Ann,1"))
                .isInstanceOf(SuppressRestartsException.class)
                .hasStackTraceContaining("error[SOURCE_MISMATCH]: line 1 of");
        assertThatThrownBy(() -> read(people, "user_id,name,name,city\n1,Ann,Lee,Oslo"))
                .hasStackTraceContaining("repeats the name name");
    }

    @Test
    void nullInTheFirstRowIsNoName() throws IOException {
        CsvSyntax nulls = new CsvSyntax(',', '"', CsvSyntax.NONE, true, ";", "\\N");
        CsvHeader header = new CsvHeader("csv.header", null, PEOPLE.getFieldNames(), nulls);

        assertThat(read(new LineFormat(new CsvDecoder(PEOPLE, nulls, header, TIMES), false, null), "a,Ann,\\N\nb,Bo,5"))
                .containsExactly("(a,Ann,null)", "(b,Bo,5)");
    }

    @Test
    void optionNamesTheHeaderOrDeniesIt() throws IOException {
        assertThat(read(csv(PEOPLE, "编号,姓名,城市"), "城市,编号,姓名\nOslo,1,Ann")).containsExactly("(1,Ann,Oslo)");
        assertThat(read(csv(PEOPLE, "false"), "user_id,name,city")).containsExactly("(user_id,name,city)");
        assertThatThrownBy(() -> read(csv(PEOPLE, "true"), "1,Ann,Oslo")).hasStackTraceContaining("has no header");
        assertThatThrownBy(() -> csv(PEOPLE, "yes")).hasMessageStartingWith("error[INVALID_OPTION]");
    }

    @Test
    void headersDelimiterAlsoDecidesWhereAQuoteBegins() throws IOException {
        assertThat(read(CSV, "f0;f1\n1;\"a,\n2;b\"\n3;c")).containsExactly("(1,a,\n2;b)", "(3,c)");
    }

    @ParameterizedTest
    @ValueSource(strings = {",", ",\n"})
    void changelogMayBeAnArray(String between) throws IOException {
        String update = "{\"op\":\"u\",\"before\":{\"f0\":%d},\"after\":{\"f0\":%d}}";

        assertThat(read(debezium(NUMBER), "[" + update.formatted(1, 2) + between + update.formatted(2, 3) + "]"))
                .containsExactly("-U(1)", "+U(2)", "-U(2)", "+U(3)");
    }

    @Test
    void spacesAfterDelimitersAreLayoutOnlyIfANumberHasOneToo() throws IOException {
        LineFormat endsInNumber = csv(RowType.of(new IntType(), VarCharType.STRING_TYPE, new IntType()), null);

        assertThat(read(endsInNumber, "1, a, 2\n3, \"b,c\", 4")).containsExactly("(1,a,2)", "(3,b,c,4)");
        assertThat(read(endsInNumber, "1, a,2")).containsExactly("(1, a,2)");
        assertThat(read(CSV, "1, a")).containsExactly("(1, a)");
    }

    @Test
    void emptyRowsOfASpreadsheetAreNoRecords() throws IOException {
        assertThat(read(CSV, "f0,f1\n1,a\n,\n2,\n,")).containsExactly("(1,a)", "(2,)");
    }

    @Test
    void aLineThatCouldBeARowIsNeitherDroppedAsATitleNorTakenForAnotherOrder() throws IOException {
        assertThat(read(CSV, "7,\nf0,f1\n8,x"))
                .containsExactly("line 1: it stands above the header, which is on line 2", "(8,x)");
        assertThat(read(CSV, "Report,\nf0,f1\n8,x")).containsExactly("(8,x)");
        assertThatThrownBy(() -> read(csv(PEOPLE, null), "1,Ann,Oslo\n".repeat(20) + "name,city,user_id\n2,Bo,Rome"))
                .rootCause()
                .hasMessageContainingAll("SOURCE_MISMATCH", "line 21", "may be a row, or a header");
    }

    /** These positions are as the release that took a header for a record, and an array for its lines, saved them. */
    @Test
    void earlierSavepointsResumeAtTheRightRow() throws IOException {
        assertThat(rest(CSV, split("Title\n\nf0,f1\n1,a\n2,b\n3,c"), new CheckpointedPosition(0, 3))
                        .values())
                .containsExactly("(2,b)", "(3,c)");
        assertThat(rest(JSON, split("[\n{\"f0\":1},\n\n{\"f0\":2},\n{\"f0\":3}\n]"), new CheckpointedPosition(0, 3))
                        .values())
                .containsExactly("(3)");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[\n{\"f0\":1},\n{\"f0\":2,\"s\":\"]},\\\"\"},\n{\"f0\":3}\n]\n",
                "\uFEFF\r\n [{\r\n  \"f0\": 1,\r\n\r\n  \"o\": [{}]\r\n}, {\"f0\": 2}, {\"f0\": 3}]",
                "[{\"f0\":1}\r,{\"f0\":2}\r]\r[\r]\r{\"f0\":3}",
                "[]\n[\n{\"f0\":1}][{\"f0\":2}]\n[\n{\"f0\":3}]",
                "{\n  \"f0\": 1\n}\n{\"o\": {},\n\n \"f0\": 2}\n{\"f0\":3}"
            })
    void jsonGivesTheSameRowsHoweverItIsSpreadOut(String file) throws IOException {
        assertThat(read(JSON, file)).containsExactly("(1)", "(2)", "(3)");
    }

    @Test
    void badElementSpoilsOnlyItselfAndAnArrayCutShortIsReported() throws IOException {
        assertThat(read(JSON, "[\n{\"f0\":\n\"x\"}, null,\n{\"f0\":2},\n"))
                .containsExactly(
                        "line 2: f0 is INT, and 'x' is not a number",
                        "line 3: 'null' is not a JSON object",
                        "(2)",
                        "line 1: the array is never closed, so the file may have been cut short");
        assertThat(read(JSON, "[\n{\"f0\":1},\n{\"f0\":"))
                .containsExactly("(1)", "line 3: it is never closed, so the file may have been cut short");
        assertThat(read(JSON, "{\n{\"f0\":1}\n[{\"f0\":2},\n{\"f0\":3}"))
                .map(row -> row.split(":", -1)[0])
                .containsExactly("line 1", "(1)", "line 3", "(3)");
    }

    @ParameterizedTest
    @ValueSource(strings = {",", ",\n"})
    void bigArrayComesInBatchesAndIsRestoredInTheMiddle(String between) throws IOException {
        FileSourceSplit split = split(IntStream.range(0, 3000)
                .mapToObj(i -> "{\"f0\":" + i + ",\"pad\":\"" + "x".repeat(1000) + "\"}")
                .collect(Collectors.joining(between, "[", "]")));
        RecordAndPosition<RowData> last = null;
        try (BulkFormat.Reader<RowData> reader = JSON.createReader(new Configuration(), split)) {
            BulkFormat.RecordIterator<RowData> batch = reader.readBatch();
            for (var row = batch.next(); row != null; row = batch.next()) {
                last = row;
            }
        }
        int next = last.getRecord().getInt(0) + 1;

        assertThat(next).isBetween(1, 2999);
        assertThat(rest(JSON, split, new CheckpointedPosition(last.getOffset(), last.getRecordSkipCount()))
                        .values())
                .containsExactlyElementsOf(
                        IntStream.range(next, 3000).mapToObj(i -> "(" + i + ")").toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"{\"s\":\"", "[\n{\"s\":\""})
    @Timeout(60)
    void recordWithoutAnEndIsRefused(String start) {
        InputStream endless = new InputStream() {
            @Override
            public int read() {
                return 'x';
            }

            @Override
            public int read(byte[] bytes, int offset, int length) {
                Arrays.fill(bytes, offset, offset + length, (byte) 'x');
                return length;
            }
        };
        InputStream file =
                new SequenceInputStream(new ByteArrayInputStream(start.getBytes(StandardCharsets.UTF_8)), endless);

        assertThatThrownBy(() -> new FileRecords("f", file, JSON.schema(), false).next())
                .hasStackTraceContaining("is longer than 64 MB");
    }

    @Test
    void changelogGivesItsRowsAndDirtyRecordsAndStopsAtATruncate() throws IOException {
        String changes = """
                {"op":"c","after":{"f0":1}}
                null
                {"op":"u","before":{"f0":1},"after":{"f0":"x"}}
                {"op":"u","before":{"f0":1},"after":{"f0":2}}
                """;

        assertThat(read(debezium(NUMBER), changes))
                .containsExactly("(1)", "line 3: f0 is INT, and 'x' is not a number", "-U(1)", "+U(2)");
        assertThatThrownBy(() -> read(debezium(NUMBER), changes + "{\"op\":\"t\"}"))
                .isInstanceOf(SuppressRestartsException.class)
                .hasStackTraceContaining("error[SOURCE_CHANGED]")
                .hasStackTraceContaining("Where: line 5 of");
    }

    /** Flink's reader counts rows, and divides a file into blocks. */
    @Test
    void changelogResumesFromEveryPositionOfFlinksReader() throws IOException {
        String update = "{\"op\":\"u\",\"before\":{\"f0\":%d},\"after\":{\"f0\":%d}}\n";
        FileSourceSplit file = split(update.formatted(1, 2) + "\n{\"op\":\"c\",\"after\":{\"f0\":3}}\r\n"
                + update.formatted(2, 4) + update.formatted(4, 5));
        var flinks = new DeserializationSchemaAdapter(new DebeziumJsonDeserializationSchema(
                TypeConversions.fromLogicalToDataType(NUMBER),
                List.of(),
                InternalTypeInfo.of(NUMBER),
                false,
                false,
                TimestampFormat.SQL));
        long size = file.length();
        for (long border : new long[] {10, 46, 47, 48, 49, 50, 77, 78, 79, size}) {
            for (long[] range : new long[][] {{0, border}, {border, size - border}}) {
                if (range[1] == 0) {
                    continue;
                }
                FileSourceSplit block = new FileSourceSplit("0", file.path(), range[0], range[1], 0, size);
                Map<CheckpointedPosition, String> expected = rest(flinks, block, START);
                List<String> left = new ArrayList<>(expected.values());

                assertThat(rest(debezium(NUMBER), block, START).values()).containsExactlyElementsOf(left);
                for (CheckpointedPosition saved : expected.keySet()) {
                    left.remove(0);
                    assertThat(rest(debezium(NUMBER), block, saved).values()).containsExactlyElementsOf(left);
                }
            }
        }
    }

    @Test
    void rowsThatFlinksReaderTookCountEvenIfTheyAreDirtyNow() throws IOException {
        FileSourceSplit split = split("""
                {"op":"u","before":{"f0":1},"after":{"f0":1.5}}
                {"op":"c","after":{"f0":2}}
                {"op":"c","after":{"f0":3}}""");

        assertThat(rest(debezium(NUMBER), split, new CheckpointedPosition(CheckpointedPosition.NO_OFFSET, 3))
                        .values())
                .containsExactly("(3)");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "No.,Customer,Town\n1,Ann,Oslo",
                "编号,姓名,城市\nu1,安,北京\n,波,上海",
                "Report,,\nWho,Name,Where\nx,Ann,Oslo"
            })
    void headerWithOtherNamesIsNoRowOfTextColumns(String file) throws IOException {
        assertThatThrownBy(() -> read(csv(PEOPLE, null), file))
                .hasStackTraceContaining("may be a row, or a header with other names")
                .hasStackTraceContaining("'csv.header'='false'");
        assertThat(read(csv(PEOPLE, "false"), file)).hasSize((int) file.lines().count());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1,Ann,Oslo\n2,Bo,Rome",
                "u1,Ann,Oslo\nu2,Bo,Rome",
                "a,Ann,Oslo\nb2,Bo,Rome\nc,Cy,Bern",
                "a,,Oslo\n2,Bo,Rome"
            })
    void firstRowThatIsLikeTheOthersIsARow(String file) throws IOException {
        assertThat(read(csv(PEOPLE, null), file))
                .hasSize((int) file.lines().count())
                .allMatch(row -> row.startsWith("("));
    }

    @Test
    void headerWithOtherNamesIsNoRowOfAnArrayOfText() {
        RowType tagged = RowType.of(
                new LogicalType[] {VarCharType.STRING_TYPE, new ArrayType(VarCharType.STRING_TYPE)},
                new String[] {"name", "tags"});

        assertThatThrownBy(() -> read(csv(tagged, null), "name,labels\nAnn,a;b"))
                .hasStackTraceContaining("may be a row, or a header with other names");
    }
}
