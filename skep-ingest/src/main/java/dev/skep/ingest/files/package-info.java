/** Tables of Flink's file connector: their paths, their readers, and directories that are watched. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.ingest.files;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
