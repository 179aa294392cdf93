package dev.skep.mysqlcdc.flink;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.streaming.api.lineage.DatasetConfigFacet;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.lineage.LineageDatasetFacet;
import org.apache.flink.streaming.api.lineage.SourceLineageVertex;

/**
 * What the source tells of itself. Skep's sink for Hive reads the facet.
 *
 * @param originFields those that tell the tables apart
 */
public record Lineage(
        String server,
        String tables,
        Boundedness boundedness,
        boolean updates,
        boolean beginsWithSnapshot,
        List<Integer> originFields)
        implements SourceLineageVertex, Serializable {

    private record Dataset(String name, String namespace, Map<String, LineageDatasetFacet> facets)
            implements LineageDataset {}

    private record Facet(String name, Map<String, String> config) implements DatasetConfigFacet {}

    @Override
    public List<LineageDataset> datasets() {
        Facet facet = new Facet(
                "skep",
                Map.of(
                        "name",
                        "MySQL's " + tables,
                        "updates",
                        String.valueOf(updates),
                        "begins-with-snapshot",
                        String.valueOf(beginsWithSnapshot),
                        "origin-fields",
                        originFields.stream().map(String::valueOf).collect(Collectors.joining(","))));
        return List.of(new Dataset(tables, server, Map.of(facet.name(), facet)));
    }
}
