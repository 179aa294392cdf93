package dev.skep.server.security;

/** What a token allows. */
public enum Permission {
    READ,
    WRITE
}
