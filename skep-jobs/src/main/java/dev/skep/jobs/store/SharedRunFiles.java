package dev.skep.jobs.store;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.skep.core.StoredForm;
import dev.skep.jobs.store.NumberedFile.Kind;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A run's files in shared storage, all in one document. Each change writes a new version of it, and the newest counts.
 *
 * <p>A version is named by its writer's generation, and each holder of the lock begins by writing one. So nobody reads what
 * an earlier holder writes after that, however late it arrives.
 */
public final class SharedRunFiles implements RunFiles {
    private static final StoredForm<Document> FORM = new StoredForm<>("the files of a shared run", Document.class, 1);
    private static final int MOST_LOOKS = 100;

    private record Document(@JsonProperty("files") Map<String, StoredFile> files) {}

    private record StoredFile(
            @JsonProperty("text") String text,
            @JsonProperty("written") long written) {}

    private record Version(NumberedFile file, Map<String, Content> files) {}

    private final Folder folder;
    private final LeaseTerms terms;
    private final String location;
    private final SharedLog log;
    private volatile @Nullable Version lastRead;

    SharedRunFiles(Folder folder, LeaseTerms terms, String location) {
        this.folder = folder;
        this.terms = terms;
        this.location = location;
        this.log = new SharedLog(folder.child("log"));
    }

    @Override
    public String location() {
        return location;
    }

    @Override
    public boolean exists() throws IOException {
        return !readAll().isEmpty();
    }

    @Override
    public Optional<Content> read(String name) throws IOException {
        return Optional.ofNullable(readAll().get(name));
    }

    @Override
    public Map<String, Content> readAll() throws IOException {
        for (int look = 0; look < MOST_LOOKS; look++) {
            List<NumberedFile> versions = versionsAmong(NumberedFile.among(folder.names()));
            if (versions.isEmpty()) {
                return Map.of();
            }
            NumberedFile newest = versions.get(versions.size() - 1);
            Version known = lastRead;
            if (known != null && known.file().equals(newest)) {
                return known.files();
            }
            // It is gone if two newer ones have been written since the listing.
            Optional<byte[]> bytes = folder.read(newest.name());
            if (bytes.isPresent()) {
                Map<String, Content> files = parse(bytes.get(), newest);
                lastRead = new Version(newest, files);
                return files;
            }
        }
        throw new IOException("The storage keeps listing files in " + location + " that are not there.");
    }

    private static List<NumberedFile> versionsAmong(List<NumberedFile> all) {
        return all.stream().filter(file -> file.kind() == Kind.FILES).toList();
    }

    private Map<String, Content> parse(byte[] bytes, NumberedFile version) throws IOException {
        Map<String, Content> files = new TreeMap<>();
        try {
            FORM.read(bytes)
                    .files()
                    .forEach((name, file) ->
                            files.put(name, new Content(file.text(), Instant.ofEpochMilli(file.written()))));
        } catch (IOException | IllegalArgumentException e) {
            throw new IOException(location + "/" + version.name() + " is damaged", e);
        }
        return Map.copyOf(files);
    }

    @Override
    public Optional<Writer> tryLock() throws IOException {
        return tryLockWhole().map(Writer.class::cast);
    }

    /** As {@link #tryLock}, for one who changes several files in one step. */
    public Optional<Holder> tryLockWhole() throws IOException {
        Optional<Lease> lease = Lease.tryAcquire(folder, terms, location);
        if (lease.isEmpty()) {
            return Optional.empty();
        }
        try {
            Holder holder = new Holder(lease.get());
            holder.replaceAll(readAll());
            return Optional.of(holder);
        } catch (IOException | RuntimeException e) {
            lease.get().close();
            throw e;
        }
    }

    /** The holder of the lock. */
    public final class Holder implements Writer {
        private final Lease lease;
        private Map<String, Content> files = Map.of();
        private long versions;

        private Holder(Lease lease) {
            this.lease = lease;
        }

        @Override
        public synchronized void put(String name, Content content) throws IOException {
            Map<String, Content> changed = new TreeMap<>(files);
            changed.put(name, content);
            replaceAll(changed);
        }

        @Override
        public synchronized void delete(String name) throws IOException {
            Map<String, Content> changed = new TreeMap<>(files);
            if (changed.remove(name) != null) {
                replaceAll(changed);
            }
        }

        /** Replaces all of the run's files in one step. */
        public synchronized void replaceAll(Map<String, Content> all) throws IOException {
            lease.requireNotLost();
            Map<String, StoredFile> stored = new TreeMap<>();
            all.forEach((name, file) ->
                    stored.put(name, new StoredFile(file.text(), file.written().toEpochMilli())));
            NumberedFile version = lease.own(Kind.FILES, versions++);
            folder.create(version.name(), FORM.write(new Document(stored)));
            List<NumberedFile> listed = versionsAmong(lease.confirm());
            files = Map.copyOf(all);
            // The version before stays, so that a listing which is no snapshot cannot miss both it and this one.
            for (NumberedFile old : listed.subList(0, Math.max(0, listed.indexOf(version) - 1))) {
                folder.delete(old.name());
            }
        }

        @Override
        public boolean isStopRequested() {
            lease.requireNotLost();
            return lease.isStopRequested();
        }

        @Override
        public void confirm() throws IOException {
            var unused = lease.confirm();
        }

        @Override
        public void close() {
            lease.close();
        }
    }

    @Override
    public void requestStop() throws IOException {
        Lease.requestStop(folder);
    }

    @Override
    public void appendLog(String text) throws IOException {
        log.append(text);
    }

    @Override
    public String readLog() throws IOException {
        return log.read();
    }
}
