package dev.skep.ingest.format;

import dev.skep.flink.compat.RowTypes;
import dev.skep.ingest.dirty.BadRecordException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** A format of UTF-8 text. It gives all of a record's rows or, by throwing, none. */
public abstract class TextDecoder implements DeserializationSchema<RowData> {
    private static final long serialVersionUID = 1L;

    final RowType type;

    TextDecoder(RowType type) {
        this.type = type;
    }

    abstract List<RowData> rows(String text) throws IOException;

    @Override
    public final void deserialize(byte @Nullable [] message, Collector<RowData> out) throws IOException {
        if (message != null) {
            rows(decode(message)).forEach(out::collect);
        }
    }

    @Override
    public final RowData deserialize(byte[] message) {
        throw new UnsupportedOperationException("A record may hold several rows");
    }

    static String decode(byte[] message) throws BadRecordException {
        String text = new String(message, StandardCharsets.UTF_8);
        if (text.indexOf('\uFFFD') >= 0) {
            ByteBuffer bytes = ByteBuffer.wrap(message);
            try {
                StandardCharsets.UTF_8.newDecoder().decode(bytes);
            } catch (CharacterCodingException e) {
                throw new BadRecordException("byte " + (bytes.position() + 1) + " is not UTF-8");
            }
        }
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }

    @Override
    public final boolean isEndOfStream(RowData row) {
        return false;
    }

    @Override
    public final TypeInformation<RowData> getProducedType() {
        return RowTypes.information(type);
    }
}
