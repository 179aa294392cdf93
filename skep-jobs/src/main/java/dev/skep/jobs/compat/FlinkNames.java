package dev.skep.jobs.compat;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** The names that Flink gives to vertices, operators and metrics. {@code JobMetricsTest} checks each on a running job. */
public final class FlinkNames {
    /** How the metrics of a source's own operator begin. */
    public static final String SOURCE_SCOPE = "Source_";

    public static final String RECORDS_IN = "numRecordsIn";
    public static final String RECORDS_OUT = "numRecordsOut";
    public static final String SOURCE_IDLE_TIME = "sourceIdleTime";
    public static final String LATE_RECORDS = "numLateRecordsDropped";

    public static final String PENDING_RECORDS = "pendingRecords";
    public static final String BUSY_TIME = "accumulateBusyTimeMs";
    public static final String BACK_PRESSURED_TIME = "accumulateBackPressuredTimeMs";
    public static final String IDLE_TIME = "accumulateIdleTimeMs";

    private static final String SOURCE = "Source: ";
    private static final Pattern SCAN = Pattern.compile("table=\\[\\[[^,\\]]+, ([^,\\]]+), ([^,\\]]+)");

    /** Flink cuts an operator's name to this length in its metrics. */
    private static final int SCOPE_LENGTH = 80;

    private FlinkNames() {}

    public static boolean beginsWithSource(JobDetails.Vertex vertex) {
        return vertex.name().startsWith(SOURCE);
    }

    public static boolean hasSource(JobDetails.Vertex vertex) {
        return vertex.name().contains(SOURCE);
    }

    /** A source has one such metric for each partition that it reads. */
    public static boolean isOffsetOfKafkaPartition(String metric) {
        return metric.contains(".KafkaSourceReader.topic.") && metric.endsWith(".currentOffset");
    }

    public static boolean hasWindow(JobDetails.Vertex vertex) {
        return vertex.name().contains("Window");
    }

    /** The {@code database.table} that the vertex scans, or else the name of its source's operator. */
    public static String sourceOf(JobDetails.Vertex vertex) {
        Matcher scan = SCAN.matcher(vertex.description());
        return scan.find()
                ? scan.group(1) + "." + scan.group(2)
                : vertex.name().replaceFirst(SOURCE + "(.*?)(\\[\\d+].*| -> .*|$)", "$1");
    }

    /** How the metrics of the operator with this name begin. */
    public static String scopeOf(String operator) {
        return StringUtils.left(operator, SCOPE_LENGTH).replaceAll("[ .:,]", "_") + ".";
    }
}
