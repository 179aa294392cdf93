package dev.skep.flink.compat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.util.function.ThrowingConsumer;

/** The waiting rows of one bucket of one partition, packed in Flink's binary form. */
public final class RowBuffer {
    /** Roughly what a buffer costs before its first row: itself, its key and its place in a map. */
    private static final int OVERHEAD_BYTES = 256;

    private static final int PAGE_OVERHEAD_BYTES = 96;

    /** Pages grow with the buffer, up to a size that the collector still treats as an ordinary object. */
    private static final int LARGEST_PAGE_BYTES = 128 * 1024;

    private final RowPacker packer;

    /** A length of 0, or too little room for one, ends a page. */
    private final List<MemorySegment> pages = new ArrayList<>();

    private MemorySegment page = MemorySegmentFactory.wrap(new byte[0]);
    private int end;
    private long capacity;
    private int count;

    /** @param packer may be shared by the buffers of one thread */
    public RowBuffer(RowPacker packer) {
        this.packer = packer;
    }

    public void add(RowData given) {
        BinaryRowData row = packer.binary(given);
        int size = row.getSizeInBytes();
        if (page.size() - end < Integer.BYTES + size) {
            page = MemorySegmentFactory.wrap(
                    new byte[Math.max(Integer.BYTES + size, (int) Math.min(LARGEST_PAGE_BYTES, capacity / 4))]);
            pages.add(page);
            capacity += page.size() + PAGE_OVERHEAD_BYTES;
            end = 0;
        }
        page.putInt(end, size);
        BinarySegmentUtils.copyToBytes(row.getSegments(), row.getOffset(), page.getArray(), end + Integer.BYTES, size);
        end += Integer.BYTES + size;
        count++;
    }

    public int count() {
        return count;
    }

    public long memory() {
        return count == 0 ? 0 : OVERHEAD_BYTES + capacity;
    }

    /** The row that the action is given is reused for the next, and the memory behind it is not. */
    public void forEach(ThrowingConsumer<RowData, IOException> action) throws IOException {
        BinaryRowData row = new BinaryRowData(packer.fieldCount());
        for (MemorySegment rows : pages) {
            MemorySegment[] alone = {rows};
            for (int at = 0;
                    at + Integer.BYTES < rows.size() && rows.getInt(at) > 0;
                    at += Integer.BYTES + row.getSizeInBytes()) {
                row.pointTo(alone, at + Integer.BYTES, rows.getInt(at));
                action.accept(row);
            }
        }
    }
}
