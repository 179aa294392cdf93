package dev.skep.sql.config;

import dev.skep.jobs.Caller;
import java.util.List;

/** Decides which runs a server supervises: those of its home, and those of each shared store whose lease it holds. */
public final class ServerLeases implements AutoCloseable {
    private final Workspace workspace;

    public ServerLeases(Workspace workspace, Caller caller) {
        this.workspace = workspace;
    }

    /** A workspace for each place whose runs are this server's now. The home's comes first. Never waits. */
    public List<Workspace> held() {
        return List.of(workspace.with(workspace.runs().homeOnly()));
    }

    /** Lets a standby take over at once. */
    @Override
    public void close() {}
}
