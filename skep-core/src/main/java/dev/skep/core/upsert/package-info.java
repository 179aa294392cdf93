/** Works out which rows an upsert, UPDATE, DELETE or MERGE inserts and deletes. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.core.upsert;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
