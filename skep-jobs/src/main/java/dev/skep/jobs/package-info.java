/** What all work on jobs shares: where they run, who waits for them, and what must stay secret. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.jobs;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
