package dev.skep.core.read;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.format.Conversion;
import dev.skep.core.format.RowFiles;
import dev.skep.core.format.RowReader;
import dev.skep.core.table.Column;
import dev.skep.core.table.FileEncoding;
import dev.skep.core.table.HiveTable;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.fs.Path;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** The rows of a split that is not ORC, always in the same order. */
public final class DecodedRows implements Closeable {
    private final List<ReadSplit.Slice> slices;
    private final RowFiles files;
    private final Map<Integer, Conversion> conversions = new TreeMap<>();
    private final int width;
    private int slice;
    private @Nullable RowReader reader;

    /** Each file is read by its partition's columns, which then become the table's by position. */
    DecodedRows(Scan scan, ReadSplit split, FileEncoding encoding) {
        HiveTable table = scan.table();
        this.slices = split.slices();
        this.files = RowFiles.of(scan.storage(), table, encoding);
        this.width = table.columns().size();
        List<TypeDescription> stored = encoding.row().getChildren();
        for (int index : scan.columns()) {
            Column column = table.columns().get(index);
            try {
                if (index < stored.size()) {
                    conversions.put(index, Conversion.between(stored.get(index), column.type(), table.hive()));
                }
            } catch (IllegalArgumentException e) {
                throw new SkepException(
                        ErrorCode.UNSUPPORTED_TYPE,
                        e,
                        "cannot read the column %s in partition %s of %s"
                                .formatted(column.name(), split.partition(), table.name()),
                        e.getMessage() + ".");
            }
        }
    }

    /** The table's columns, of which only the scan's are filled, or null at the end. */
    public @Nullable List<@Nullable Object> next() {
        for (; slice < slices.size(); slice++) {
            ReadSplit.Slice current = slices.get(slice);
            try {
                if (reader == null) {
                    reader = files.read(
                            new Path(current.file().path()), current.offset(), current.length(), conversions.keySet());
                }
                List<@Nullable Object> stored = reader.next();
                if (stored != null) {
                    List<@Nullable Object> row = Arrays.asList(new Object[width]);
                    conversions.forEach((index, conversion) -> row.set(index, conversion.apply(stored.get(index))));
                    return row;
                }
                close();
            } catch (IOException | RuntimeException e) {
                throw SplitRows.unreadable(current.file(), e);
            }
        }
        return null;
    }

    @Override
    public void close() throws IOException {
        RowReader open = reader;
        reader = null;
        if (open != null) {
            open.close();
        }
    }
}
