package dev.skep.core.metastore;

/** What Hive has gathered about one column. */
public sealed interface GatheredStatistics {
    /** Of an integer column. */
    record OfLongs(long min, long max, long distinct, long nulls) implements GatheredStatistics {}

    /** Of a FLOAT or DOUBLE column. */
    record OfDoubles(double min, double max, long distinct, long nulls) implements GatheredStatistics {}

    /** Of a text column. */
    record OfStrings(long maxLength, double averageLength, long distinct, long nulls) implements GatheredStatistics {}
}
