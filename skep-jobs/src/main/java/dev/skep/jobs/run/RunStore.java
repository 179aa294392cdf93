package dev.skep.jobs.run;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.jobs.store.HomeRunFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The runs that a command or a server can see. */
public final class RunStore {
    private final Path home;

    private RunStore(Path home) {
        this.home = home;
    }

    public static RunStore inHome(Path runs) {
        return new RunStore(runs);
    }

    /** The home's directory of runs. */
    public Path home() {
        return home;
    }

    /** Leaves out the runs that machines share. */
    public RunStore homeOnly() {
        return this;
    }

    /** Whether all its runs are in shared storage. */
    public boolean isShared() {
        return false;
    }

    /** In order of name. */
    public List<RunDirectory> list() {
        try (Stream<Path> children = Files.list(home)) {
            return children.map(child -> child.getFileName().toString())
                    .filter(RunDirectory::isName)
                    .sorted()
                    .map(this::run)
                    .toList();
        } catch (IOException e) {
            throw new SkepException(ErrorCode.STORAGE_FAILED, e, "cannot list " + home, e.toString());
        }
    }

    /** The run of that name, wherever it is kept. It need not exist. */
    public RunDirectory run(String name) {
        if (!RunDirectory.isName(name)) {
            throw new IllegalArgumentException("Not the name of a run: " + name);
        }
        HomeRunFiles files = new HomeRunFiles(home.resolve(name));
        return new RunDirectory(name, files, files.state());
    }
}
