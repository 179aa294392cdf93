package dev.skep.server.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skep.server.security.TokenFile;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;

/** Secrets that may stand in an address, and so in a browser's history, because they soon end. */
final class Passes {
    private static final Duration LIFETIME = Duration.ofHours(8);

    /** A page asks for its links every few seconds, and gets the same pass for this long. */
    private static final Duration REISSUED_FOR = Duration.ofHours(1);

    private record Pass(String secret, Instant issued) {}

    private final InstantSource clock;
    private final Deque<Pass> valid = new ArrayDeque<>();

    Passes(InstantSource clock) {
        this.clock = clock;
    }

    synchronized String issue() {
        dropExpired();
        if (valid.isEmpty() || isOlder(valid.getLast(), REISSUED_FOR)) {
            valid.add(new Pass(TokenFile.random(), clock.instant()));
        }
        return valid.getLast().secret();
    }

    synchronized boolean accept(String given) {
        dropExpired();
        return valid.stream()
                .anyMatch(pass -> MessageDigest.isEqual(
                        given.getBytes(UTF_8), pass.secret().getBytes(UTF_8)));
    }

    private void dropExpired() {
        valid.removeIf(pass -> isOlder(pass, LIFETIME));
    }

    private boolean isOlder(Pass pass, Duration age) {
        return pass.issued().plus(age).isBefore(clock.instant());
    }
}
