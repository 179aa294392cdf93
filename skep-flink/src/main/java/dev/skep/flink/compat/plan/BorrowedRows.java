package dev.skep.flink.compat.plan;

import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;
import org.apache.flink.streaming.runtime.partitioner.ForwardPartitioner;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * The type of rows that an operator neither changes nor keeps. Flink copies each row between chained operators with its
 * type's serializer, and this one's makes no copy. On the wire it is the ordinary one.
 */
public final class BorrowedRows extends TypeInformation<RowData> {
    private static final long serialVersionUID = 1L;

    private final RowType type;

    private BorrowedRows(RowType type) {
        this.type = type;
    }

    /** For an operator with the input's parallelism. */
    public static DataStream<RowData> of(DataStream<RowData> input) {
        if (!(input.getTransformation() instanceof PhysicalTransformation
                && input.getType() instanceof InternalTypeInfo<RowData> rows)) {
            return input;
        }
        PartitionTransformation<RowData> forward =
                new PartitionTransformation<>(input.getTransformation(), new ForwardPartitioner<>());
        forward.setOutputType(new BorrowedRows(rows.toRowType()));
        return new DataStream<>(input.getExecutionEnvironment(), forward);
    }

    private static final class Lender extends RowDataSerializer {
        private static final long serialVersionUID = 1L;

        private final RowType type;

        Lender(RowType type) {
            super(type);
            this.type = type;
        }

        @Override
        public RowData copy(RowData row) {
            return row;
        }

        @Override
        public TypeSerializer<RowData> duplicate() {
            return new Lender(type);
        }
    }

    @Override
    public TypeSerializer<RowData> createSerializer(SerializerConfig config) {
        return new Lender(type);
    }

    @Override
    public boolean isBasicType() {
        return false;
    }

    @Override
    public boolean isTupleType() {
        return false;
    }

    @Override
    public boolean isKeyType() {
        return false;
    }

    @Override
    public int getArity() {
        return 1;
    }

    @Override
    public int getTotalFields() {
        return 1;
    }

    @Override
    public Class<RowData> getTypeClass() {
        return RowData.class;
    }

    @Override
    public boolean canEqual(Object other) {
        return other instanceof BorrowedRows;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BorrowedRows rows && type.equals(rows.type);
    }

    @Override
    public int hashCode() {
        return type.hashCode();
    }

    @Override
    public String toString() {
        return type.asSummaryString();
    }
}
