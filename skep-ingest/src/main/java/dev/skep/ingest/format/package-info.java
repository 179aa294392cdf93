/** Exact decoders of JSON, CSV and the JSON changelog formats, for messages and for whole files. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.ingest.format;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
