/** Commits to tables that have no transactions. */
@NullMarked
@API(status = API.Status.INTERNAL)
package dev.skep.core.plain;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
