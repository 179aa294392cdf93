/** What a job does about records that it cannot read, or that its source has lost. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.ingest.dirty;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
