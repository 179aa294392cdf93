package dev.skep.jobs.store;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.StoredForm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The process that has claimed a lease.
 *
 * @param host for messages only
 * @param machine the same only for processes that can see each other by their ids; empty where that cannot be told
 */
@JsonAutoDetect(isGetterVisibility = JsonAutoDetect.Visibility.NONE)
record LeaseHolder(
        @JsonProperty("host") String host,
        @JsonProperty("machine") String machine,
        @JsonProperty("pid") long pid) {
    static final StoredForm<LeaseHolder> FORM = new StoredForm<>("the claim of a lease", LeaseHolder.class, 1);
    static final LeaseHolder THIS_PROCESS = ofThisProcess();

    private static LeaseHolder ofThisProcess() {
        long pid = ProcessHandle.current().pid();
        try {
            // A container has process ids of its own, and a system may hide each user's processes from the others.
            String machine = String.join(
                    " ",
                    kernelValue("hostname"),
                    kernelValue("random/boot_id"),
                    Files.readSymbolicLink(Path.of("/proc/self/ns/pid")).toString(),
                    System.getProperty("user.name"));
            return new LeaseHolder(kernelValue("hostname"), machine, pid);
        } catch (IOException notLinux) {
            return new LeaseHolder("an unknown host", "", pid);
        }
    }

    private static String kernelValue(String name) throws IOException {
        return Files.readString(Path.of("/proc/sys/kernel", name)).strip();
    }

    boolean isOnMachineOf(LeaseHolder other) {
        return !machine.isEmpty() && machine.equals(other.machine);
    }

    @Override
    public String toString() {
        return "process " + pid + " on " + host;
    }
}
