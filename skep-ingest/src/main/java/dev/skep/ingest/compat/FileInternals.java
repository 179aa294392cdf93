package dev.skep.ingest.compat;

import java.io.IOException;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.impl.StreamFormatAdapter;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.src.reader.StreamFormat;
import org.apache.flink.connector.file.table.EnrichedRowData;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;

/** Reaches into the table source of Flink's file connector, and into the rows that it gives. */
public final class FileInternals {
    private FileInternals() {}

    /** The format that the connector would read each line with. */
    @SuppressWarnings("unchecked") // The field's own type.
    public static DecodingFormat<DeserializationSchema<RowData>> lineFormatOf(ScanTableSource files) {
        return (DecodingFormat<DeserializationSchema<RowData>>) ConnectorFields.FILE_LINE_FORMAT.get(files);
    }

    /** The connector prefers a format of whole files to one of lines. */
    public static void readWith(ScanTableSource files, DecodingFormat<BulkFormat<RowData, FileSourceSplit>> format) {
        ConnectorFields.FILE_BULK_FORMAT.set(files, format);
    }

    /** The format's own row. The connector projects it, and may add partition values and metadata. */
    public static RowData unwrap(RowData row) {
        RowData inner = row instanceof EnrichedRowData ? ConnectorFields.ENRICHED_ROW.get(row) : row;
        return inner instanceof ProjectedRowData ? ConnectorFields.PROJECTED_ROW.get(inner) : inner;
    }

    /** Opens the split, decompresses it, and reads it in batches. */
    public static <T> BulkFormat.Reader<T> open(StreamFormat<T> format, Configuration config, FileSourceSplit split)
            throws IOException {
        return new StreamFormatAdapter<>(format).createReader(config, split);
    }
}
