package dev.skep.sql.compat;

import dev.skep.ingest.Input;
import dev.skep.jobs.run.JobPlan;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamGraphHasherV2;
import org.apache.flink.streaming.api.graph.StreamNode;

/**
 * Gives each operator an id made from what its state means. Flink's own ids follow the shape of the
 * graph, so they would hand one topic's offsets to another, and lose them over an added filter.
 *
 * <ul>
 *   <li>A source is named by where its rows come from.
 *   <li>An aggregation, join or other keyed step is named by all that leads to it.
 *   <li>Any other operator keeps its name, which for a sink holds the table's.
 * </ul>
 *
 * <p>Checkpoints hold these ids, so a change here is a change of the run records' format.
 */
final class OperatorNames {
    /** The planner numbers its operators afresh for every statement. */
    private static final Pattern NUMBER = Pattern.compile("\\[\\d+]:?");

    private final StreamGraph graph;
    private final List<Input> inputs;
    private final Map<Integer, String> meanings = new HashMap<>();

    private OperatorNames(StreamGraph graph, List<Input> inputs) {
        this.graph = graph;
        this.inputs = inputs;
    }

    /** @param boundedSources the nodes of the sources that say that they end */
    static JobPlan assign(StreamGraph graph, List<Input> inputs, Set<Integer> boundedSources) {
        OperatorNames names = new OperatorNames(graph, inputs);
        Map<String, Integer> occurrences = new HashMap<>();
        List<JobPlan.Operator> operators = new ArrayList<>();
        boolean bounded = true;
        for (StreamNode node : graph.getStreamNodes().stream()
                .sorted(Comparator.comparing(StreamNode::getId))
                .toList()) {
            String name = names.nameOf(node);
            if (node.getTransformationUID() == null) {
                graph.setTransformationUID(node.getId(), name + " #" + occurrences.merge(name, 1, Integer::sum));
            }
            boolean needsPosition = false;
            if (node.getInEdges().isEmpty()) {
                List<Input> read = names.inputsOf(node);
                boolean ends = boundedSources.contains(node.getId());
                bounded &= ends || read.stream().anyMatch(Input::endsUndeclared);
                needsPosition = ends && read.stream().noneMatch(Input::generated);
            }
            OperatorID id = new OperatorID(StreamGraphHasherV2.generateUserSpecifiedHash(node.getTransformationUID()));
            operators.add(new JobPlan.Operator(id.toHexString(), name, needsPosition));
        }
        return new JobPlan(bounded, operators);
    }

    private String nameOf(StreamNode node) {
        List<Input> read = inputsOf(node);
        if (!read.isEmpty()) {
            return read.stream()
                    .map(Input::origin)
                    .distinct()
                    .sorted()
                    .collect(Collectors.joining(" and ", JobPlan.POSITION_IN, ""));
        }
        String name = NUMBER.matcher(node.getOperatorName()).replaceAll("");
        boolean plannedAndKeyed = node.getStateKeySerializer() != null
                && NUMBER.matcher(node.getOperatorDescription()).lookingAt();
        return plannedAndKeyed ? name + " " + meaningOf(node) : name;
    }

    /** A digest of the operator's description and of those upstream. */
    private String meaningOf(StreamNode node) {
        String known = meanings.get(node.getId());
        if (known != null) {
            return known;
        }
        String own = inputsOf(node).isEmpty()
                ? NUMBER.matcher(node.getOperatorDescription()).replaceFirst("")
                : nameOf(node);
        String all = node.getInEdges().stream()
                .map(edge -> meaningOf(graph.getSourceVertex(edge)))
                .collect(Collectors.joining(",", own + "<", ">"));
        String digest =
                UUID.nameUUIDFromBytes(all.getBytes(StandardCharsets.UTF_8)).toString();
        meanings.put(node.getId(), digest);
        return digest;
    }

    /** More than one if hints read the same table in different ways. */
    private List<Input> inputsOf(StreamNode node) {
        String description = node.getOperatorDescription();
        return !node.getInEdges().isEmpty()
                ? List.of()
                : inputs.stream()
                        .filter(input -> {
                            String scan =
                                    "table=[[" + String.join(", ", input.table().toList());
                            return description.contains(scan + ",") || description.contains(scan + "]");
                        })
                        .toList();
    }
}
