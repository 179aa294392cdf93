package dev.skep.local;

/** A service that answers at this address. */
public record RunningService(Service service, String address, long pid) {}
