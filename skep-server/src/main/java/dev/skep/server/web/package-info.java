/** The console's server. Its routes under /api belong to its own pages, and may change with them. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.server.web;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
