package dev.skep.flink.narrowing;

import org.apache.flink.table.connector.sink.DynamicTableSink;

/** A sink whose columns must not get a value that a cast has cut or made NULL. */
public interface CheckedSink extends DynamicTableSink {}
