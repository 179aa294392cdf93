package dev.skep.jobs.run;

import dev.skep.jobs.run.RunJournal.Request;
import dev.skep.jobs.run.RunJournal.StartMode;
import java.util.Optional;

/**
 * Remembers a {@code --fresh} whose command ends before its first statement, so that a retry with {@code --resume}
 * does not complete the run that was to be dropped.
 *
 * <p>The marker drops nothing itself. It names the run that it is meant for, so the record of a new run makes it void.
 */
public record FreshRequest(RunDirectory directory, Request request) {
    /** To be called before anything that can fail. A run that another command has is left alone. */
    public void note() {
        if (request.start() != StartMode.FRESH) {
            return;
        }
        marker().ifPresent(marker -> directory.tryLock().ifPresent(lock -> {
            try (lock) {
                directory.setFreshMarker(Optional.of(marker));
            }
        }));
    }

    /** The request as it is to be carried out. One without either option takes the {@code --fresh} back. */
    Request resolve() {
        Optional<String> noted = directory.freshMarker();
        if (noted.isEmpty() || !noted.equals(marker())) {
            return request;
        }
        if (request.start() == StartMode.CHECKED) {
            directory.setFreshMarker(Optional.empty());
            return request;
        }
        return new Request(
                request.environment(),
                request.file(),
                request.workingDirectory(),
                request.named(),
                request.hasVariables(),
                StartMode.FRESH,
                request.detach());
    }

    /** It says who has asked, since the request may yet be refused as that of another script or environment. */
    private Optional<String> marker() {
        String script = request.named()
                ? ""
                : request.file().toAbsolutePath().normalize().toString();
        return directory.read().map(run -> String.join("\n", run.id(), request.environment(), script));
    }
}
