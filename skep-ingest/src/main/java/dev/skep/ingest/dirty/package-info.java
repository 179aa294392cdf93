/** Strict readers of JSON and CSV, and what becomes of the records that they reject. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.ingest.dirty;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
