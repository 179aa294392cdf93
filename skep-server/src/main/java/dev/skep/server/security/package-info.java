/** Who may reach the server, and how: tokens and TLS. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.server.security;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
