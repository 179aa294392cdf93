package dev.skep.jobs.store;

import dev.skep.core.ErrorCode;
import dev.skep.core.SkepException;
import dev.skep.core.concurrent.Pause;
import dev.skep.core.concurrent.SharedThreads;
import dev.skep.jobs.store.NumberedFile.Kind;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A lock in shared storage, which passes on when its holder falls silent. It holds to these:
 *
 * <ul>
 *   <li>A contender writes a claim to the next generation and then lists. It wins only if it sees no other claim to that
 *       generation or a later one. Of two contenders, at least one sees the other, so a generation has at most one winner.
 *   <li>A winner's claim stays until a later generation has been won. So whoever has lost the lease can always learn that.
 *   <li>No time is stored or compared. A contender measures the holder's silence on its own monotonic clock.
 *   <li>A silent holder may only be paused. So it must {@link #confirm} the lease after each write that matters: if that
 *       passes, every later holder reads what it has written.
 * </ul>
 */
public final class Lease implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Lease.class);
    private static final byte[] NOTHING = new byte[0];

    /** The tokens of this process's claims that a thread still stands behind. */
    private static final Set<String> IN_USE = ConcurrentHashMap.newKeySet();

    private final Folder folder;
    private final LeaseTerms terms;
    private final String subject;
    private final NumberedFile claim;
    private final AtomicBoolean closed = new AtomicBoolean();
    private final SharedThreads.Timer heartbeat;
    private long beats;
    private volatile long confirmedAt = System.nanoTime();
    private volatile boolean lost;
    private volatile boolean stopRequested;

    private Lease(Folder folder, LeaseTerms terms, String subject, NumberedFile claim) {
        this.folder = folder;
        this.terms = terms;
        this.subject = subject;
        this.claim = claim;
        this.heartbeat = SharedThreads.every("skep-lease", terms.heartbeat(), this::beat);
    }

    /** Empty if the holder is alive. Learning that takes up to a heartbeat, and learning the opposite up to the expiry. */
    static Optional<Lease> tryAcquire(Folder folder, LeaseTerms terms, String subject) throws IOException {
        while (true) {
            Optional<Long> last = awaitVacancy(folder, terms);
            if (last.isEmpty()) {
                return Optional.empty();
            }
            NumberedFile claim = new NumberedFile(Kind.CLAIM, last.get() + 1, NumberedFile.newToken(), 0);
            if (wins(folder, terms, claim)) {
                return Optional.of(new Lease(folder, terms, subject, claim));
            }
            // Both contenders may have withdrawn.
            Pause.of(Duration.ofNanos(
                    ThreadLocalRandom.current().nextLong(terms.poll().toNanos())));
        }
    }

    /** The last generation, once all its claims are free, dead or expired. Empty at a sign of life. */
    private static Optional<Long> awaitVacancy(Folder folder, LeaseTerms terms) throws IOException {
        List<NumberedFile> first = List.of();
        Duration silence = Duration.ZERO;
        while (true) {
            long lookedAt = System.nanoTime();
            List<NumberedFile> last = lastGeneration(folder);
            List<NumberedFile> open = openClaims(folder, terms, last);
            if (open.isEmpty()) {
                return Optional.of(last.isEmpty() ? 0 : last.get(0).generation());
            }
            first = first.isEmpty() ? last : first;
            if (!first.containsAll(last) || isHeldHere(folder, terms, open)) {
                return Optional.empty();
            }
            if (silence.compareTo(terms.expiry()) >= 0) {
                return Optional.of(last.get(0).generation());
            }
            Pause.of(terms.poll());
            // While this process was paused, or the storage did not answer, the holder may not have been able to beat.
            silence = silence.plusNanos(
                    Math.min(System.nanoTime() - lookedAt, terms.heartbeat().toNanos()));
        }
    }

    /** The claims, beats and releases of the newest generation that has a claim. */
    private static List<NumberedFile> lastGeneration(Folder folder) throws IOException {
        List<NumberedFile> all = NumberedFile.among(folder.names());
        long last = all.stream()
                .filter(file -> file.kind() == Kind.CLAIM)
                .mapToLong(NumberedFile::generation)
                .max()
                .orElse(-1);
        return all.stream()
                .filter(file -> file.generation() == last && file.kind() != Kind.STOP && file.kind() != Kind.FILES)
                .toList();
    }

    private static List<NumberedFile> openClaims(Folder folder, LeaseTerms terms, List<NumberedFile> generation)
            throws IOException {
        List<NumberedFile> open = new ArrayList<>();
        for (NumberedFile file : generation) {
            if (file.kind() == Kind.CLAIM
                    && !generation.contains(file.sibling(Kind.FREE, 0))
                    && holderOf(folder, file)
                            .filter(holder -> hasEnded(holder, file, terms.holder()))
                            .isEmpty()) {
                open.add(file);
            }
        }
        return open;
    }

    private static boolean hasEnded(LeaseHolder holder, NumberedFile claim, LeaseHolder self) {
        if (!holder.isOnMachineOf(self)) {
            return false;
        }
        return holder.pid() == self.pid()
                ? !IN_USE.contains(claim.token())
                : ProcessHandle.of(holder.pid()).isEmpty();
    }

    private static boolean isHeldHere(Folder folder, LeaseTerms terms, List<NumberedFile> claims) throws IOException {
        for (NumberedFile claim : claims) {
            if (IN_USE.contains(claim.token()) && holderOf(folder, claim).equals(Optional.of(terms.holder()))) {
                return true;
            }
        }
        return false;
    }

    private static Optional<LeaseHolder> holderOf(Folder folder, NumberedFile claim) throws IOException {
        Optional<byte[]> bytes = folder.read(claim.name());
        return bytes.isEmpty() ? Optional.empty() : Optional.of(LeaseHolder.FORM.read(bytes.get()));
    }

    private static boolean wins(Folder folder, LeaseTerms terms, NumberedFile claim) throws IOException {
        boolean won = false;
        IN_USE.add(claim.token());
        try {
            folder.create(claim.name(), LeaseHolder.FORM.write(terms.holder()));
            List<NumberedFile> all = NumberedFile.among(folder.names());
            if (all.stream()
                    .anyMatch(other -> other.kind() == Kind.CLAIM
                            && other.generation() >= claim.generation()
                            && !other.equals(claim))) {
                folder.delete(claim.name());
                return false;
            }
            if (!all.contains(claim)) {
                throw new IOException("The storage does not list " + claim.name() + ", which has just been written.");
            }
            // The generation before stays, so that a listing which is no snapshot cannot miss both it and this one.
            for (NumberedFile old : all) {
                if (old.generation() < claim.generation() - 1 && old.kind() != Kind.FILES) {
                    folder.delete(old.name());
                }
            }
            won = true;
            return true;
        } finally {
            if (!won) {
                IN_USE.remove(claim.token());
            }
        }
    }

    /** Who has claimed the lease, and is not known to have ended. Does not wait for a sign of life. */
    static Optional<LeaseHolder> holder(Folder folder, LeaseTerms terms) throws IOException {
        List<NumberedFile> open = openClaims(folder, terms, lastGeneration(folder));
        return open.isEmpty() ? Optional.empty() : holderOf(folder, open.get(0));
    }

    /** The holder learns of it at its next heartbeat. */
    static void requestStop(Folder folder) throws IOException {
        for (NumberedFile file : lastGeneration(folder)) {
            if (file.kind() == Kind.CLAIM) {
                folder.create(
                        new NumberedFile(Kind.STOP, file.generation(), NumberedFile.newToken(), 0).name(), NOTHING);
            }
        }
    }

    private void beat() {
        try {
            var unused = confirm();
            folder.create(claim.sibling(Kind.BEAT, ++beats).name(), NOTHING);
            folder.delete(claim.sibling(Kind.BEAT, beats - 1).name());
        } catch (IOException | RuntimeException e) {
            if (!closed.get()) {
                LOG.warn("Cannot renew the lease on {}: {}", subject, e.toString());
            }
            if (lost) {
                close();
            }
        }
    }

    /** Fails with {@code LOCK_LOST} if another has claimed a later generation. Returns the listing that has shown otherwise. */
    List<NumberedFile> confirm() throws IOException {
        long askedAt = System.nanoTime();
        List<NumberedFile> all = NumberedFile.among(folder.names());
        if (!all.contains(claim)
                || all.stream().anyMatch(file -> file.kind() == Kind.CLAIM && file.generation() > claim.generation())) {
            lost = true;
        }
        requireNotLost();
        confirmedAt = askedAt;
        if (all.stream().anyMatch(file -> file.kind() == Kind.STOP && file.generation() == claim.generation())) {
            stopRequested = true;
        }
        return all;
    }

    /** Goes by what the last heartbeat has seen. */
    void requireNotLost() {
        if (lost) {
            throw new SkepException(
                            ErrorCode.LOCK_LOST,
                            "another process has taken over " + subject,
                            "This one was paused, or could not reach the storage, for more than "
                                    + terms.expiry().toSeconds() + " s. It leaves the jobs as they are.")
                    .withAdvice("'skep jobs' shows how they stand.");
        }
    }

    /** False once another has taken over, and while the last confirmation is so old that another may have. */
    public boolean isHeld() {
        return !lost
                && !closed.get()
                && System.nanoTime() - confirmedAt < terms.expiry().toNanos();
    }

    public boolean isLost() {
        return lost;
    }

    boolean isStopRequested() {
        return stopRequested;
    }

    /** The name of a file that only this holder writes. */
    NumberedFile own(Kind kind, long number) {
        return claim.sibling(kind, number);
    }

    /** If the storage does not answer, the lease expires instead. */
    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        heartbeat.cancel();
        // An interrupt would close the file that is being written.
        boolean interrupted = Thread.interrupted();
        try {
            if (!lost) {
                folder.create(claim.sibling(Kind.FREE, 0).name(), NOTHING);
            }
        } catch (IOException | RuntimeException e) {
            LOG.warn("Cannot release the lease on {}: {}", subject, e.toString());
        } finally {
            IN_USE.remove(claim.token());
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
