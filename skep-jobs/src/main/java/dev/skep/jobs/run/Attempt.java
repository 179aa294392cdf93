package dev.skep.jobs.run;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.jobs.Target;
import java.util.List;
import org.apache.flink.api.common.JobID;

/**
 * One job submitted for a statement.
 *
 * @param bounded whether the job ends by itself
 * @param stateDirectories where its checkpoints and, last, its savepoints go. Empty for a batch job.
 */
public record Attempt(
        @JsonProperty("jobId") String jobId,
        @JsonProperty("target") Target target,
        @JsonProperty("bounded") boolean bounded,
        @JsonProperty("stateDirectories") List<String> stateDirectories) {
    public JobID job() {
        return JobID.fromHexString(jobId);
    }

    public boolean checkpointed() {
        return !stateDirectories.isEmpty();
    }

    String savepointDirectory() {
        return stateDirectories.get(stateDirectories.size() - 1);
    }
}
