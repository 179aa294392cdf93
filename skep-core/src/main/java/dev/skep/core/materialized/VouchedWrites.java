package dev.skep.core.materialized;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The writes of refreshes whose deletions the tables above may follow, by the partition that they changed. */
public record VouchedWrites(@JsonProperty("partitions") Map<String, List<Span>> partitions) {
    public static final VouchedWrites NONE = new VouchedWrites(Map.of());

    /** The write ids after the first, up to the second. */
    public record Span(
            @JsonProperty("after") long after,
            @JsonProperty("upTo") long upTo) {}

    public static VouchedWrites of(Collection<String> partitions, Span span) {
        Map<String, List<Span>> spans = new TreeMap<>();
        partitions.forEach(name -> spans.put(name, List.of(span)));
        return new VouchedWrites(spans);
    }

    public boolean covers(String partition, long writeId) {
        return partitions.getOrDefault(partition, List.of()).stream()
                .anyMatch(span -> span.after() < writeId && writeId <= span.upTo());
    }

    public boolean hasAnyAfter(String partition, long writeId) {
        return partitions.getOrDefault(partition, List.of()).stream().anyMatch(span -> span.upTo() > writeId);
    }

    public VouchedWrites and(VouchedWrites other) {
        Map<String, List<Span>> all = new TreeMap<>(partitions);
        other.partitions.forEach((name, spans) -> all.merge(
                name,
                spans,
                (one, more) -> Stream.concat(one.stream(), more.stream()).toList()));
        return new VouchedWrites(all);
    }
}
