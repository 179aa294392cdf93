package dev.skep.ops.survey;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.ops.history.RecordType;
import java.util.List;
import java.util.stream.Stream;

/** An edge of the lineage graph: rows flow from one table to another. */
public record LineageEdge(
        @JsonProperty("from") String from,
        @JsonProperty("to") String to) {
    public static final RecordType<LineageEdge> KEPT = new RecordType<>("flows", LineageEdge.class);

    public static List<LineageEdge> of(JobReading job) {
        return Stream.ofNullable(job.activity())
                .flatMap(activity -> activity.sinks().stream())
                .flatMap(sink -> sink.from().stream()
                        .map(source -> new LineageEdge(source, sink.table().qualified())))
                .toList();
    }
}
