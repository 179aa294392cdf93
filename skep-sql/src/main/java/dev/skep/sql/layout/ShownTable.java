package dev.skep.sql.layout;

import dev.skep.core.metastore.MetastoreConnection;
import dev.skep.core.metastore.NamedConstraint;
import dev.skep.core.table.FieldDefinition;
import dev.skep.core.table.StorageFormat;
import dev.skep.core.table.TableDefinition;
import java.util.List;
import java.util.stream.Stream;

/** A table or a view that is to be shown. Its definition is a copy without passwords. */
public sealed interface ShownTable {
    TableDefinition definition();

    List<NamedConstraint> constraints();

    /** Without the partition keys. */
    default List<FieldDefinition> dataColumns() {
        return StorageFormat.columnsOf(definition().storage());
    }

    /** As {@code SELECT *} has them. */
    default List<FieldDefinition> allColumns() {
        return Stream.concat(dataColumns().stream(), definition().partitionKeys().stream())
                .toList();
    }

    /** One that the metastore describes in full. */
    record OfHive(TableDefinition definition, MetastoreConnection metastore) implements ShownTable {
        public OfHive {
            definition = Masking.of(definition);
        }

        @Override
        public List<NamedConstraint> constraints() {
            return NamedConstraint.allOf(metastore, definition.name());
        }
    }

    /**
     * One with another connector, of another catalog, or a temporary one. Its definition has the columns that a query sees.
     *
     * @param ddl in Flink SQL, since Hive's has no words for it
     */
    record OfFlink(TableDefinition definition, String ddl) implements ShownTable {
        public OfFlink {
            definition = Masking.of(definition);
        }

        @Override
        public List<NamedConstraint> constraints() {
            return List.of();
        }
    }
}
