package dev.skep.jobs.store;

import dev.skep.core.HiveSettings;
import dev.skep.core.Login;
import dev.skep.core.storage.Storage;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** A directory that all the machines of an environment share: its runs, the lease of its server, and its revoked jobs. */
public final class SharedStore {
    /**
     * What it takes to reach a store.
     *
     * @param uri with the values of any secrets in it
     */
    public record Connection(String uri, HiveSettings hadoop) {}

    private record Opened(String uri, Folder runs, Folder server, Folder revoked) {}

    private static final String REVOKED = "revoked";

    private final String location;
    private final Supplier<Connection> connection;
    private final LeaseTerms terms;
    private final Map<String, SharedRunFiles> runs = new ConcurrentHashMap<>();
    private @Nullable Opened opened;

    /** Asks for the connection only when it is first needed, since that may take a login. The location holds no secret. */
    public SharedStore(String location, Supplier<Connection> connection) {
        this(location, connection, LeaseTerms.USUAL);
    }

    SharedStore(String location, Supplier<Connection> connection, LeaseTerms terms) {
        this.location = location;
        this.connection = connection;
        this.terms = terms;
    }

    private synchronized Opened opened() {
        if (opened == null) {
            Connection given = connection.get();
            Storage storage = new Storage(given.hadoop());
            Supplier<Storage> loggedIn = () -> {
                Login.ensure(given.hadoop());
                return storage;
            };
            Path root = new Path(given.uri());
            Folder kept = folder(loggedIn, root, Visibility.PRIVATE);
            opened = new Opened(
                    given.uri(),
                    kept.child("runs"),
                    kept.child("server"),
                    folder(loggedIn, root, Visibility.SEARCHABLE).child(REVOKED));
        }
        return opened;
    }

    private static Folder folder(Supplier<Storage> storage, Path root, Visibility visibility) {
        if ("file".equals(root.toUri().getScheme())) {
            java.nio.file.Path local = java.nio.file.Path.of(root.toUri().getPath());
            return new LocalFolder(local, local, visibility);
        }
        return new HadoopFolder(storage, root, root, visibility);
    }

    /** Any text as a part of a path. Hadoop takes no colon there. */
    public static String escape(String name) {
        return name.replace("%", "%25").replace(":", "%3A").replace("/", "%2F");
    }

    public String location() {
        return location;
    }

    /** In no order. Some may never have got a file. */
    public List<String> runNames() throws IOException {
        return opened().runs().names().stream()
                .map(name -> name.replace("%3A", ":").replace("%25", "%"))
                .toList();
    }

    public SharedRunFiles run(String name) {
        Folder all = opened().runs();
        return runs.computeIfAbsent(
                escape(name), escaped -> new SharedRunFiles(all.child(escaped), terms, location + "/runs/" + escaped));
    }

    /** Empty if another server is alive and has it. That can take some seconds to learn. */
    public Optional<Lease> tryServerLease() throws IOException {
        return Lease.tryAcquire(opened().server(), terms, "the runs in " + location);
    }

    /** Names the server that has claimed the lease, and is not known to have ended. */
    public Optional<String> activeServer() throws IOException {
        return Lease.holder(opened().server(), terms).map(LeaseHolder::toString);
    }

    /** The file whose presence keeps the job from starting. */
    public String revocationOf(String jobId) {
        return opened().uri() + "/" + REVOKED + "/" + jobId;
    }

    /** Only the holder of the run's lock may call this. */
    public void setRevoked(String jobId, boolean revoked) throws IOException {
        Folder all = opened().revoked();
        if (!revoked) {
            all.delete(jobId);
        } else if (all.read(jobId).isEmpty()) {
            all.create(jobId, new byte[0]);
        }
    }
}
