package dev.skep.ops.survey;

import dev.skep.ops.history.Shelf;
import java.util.List;
import java.util.stream.Stream;

/** That a table gets rows from another. */
public record Flow(String from, String to) {
    public static final Shelf<Flow> KEPT = new Shelf<>("flows", Flow.class);

    public static List<Flow> of(JobReading job) {
        return Stream.ofNullable(job.activity())
                .flatMap(activity -> activity.sinks().stream())
                .flatMap(sink -> sink.from().stream()
                        .map(source -> new Flow(source, sink.table().qualified())))
                .toList();
    }
}
